// dispatch 256 1
// Workgroup atomics, which the kernel clears itself.
var<workgroup> bins: array<atomic<u32>, 256>;
@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) w: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var bin = lane; bin < 256u; bin += 64u) { atomicStore(&bins[bin], 0u); }
    workgroupBarrier();
    for (var i = 0u; i < 32u; i++) { atomicAdd(&bins[u32(src[(w.x * 32u + i) * 64u + lane])], 1u); }
    workgroupBarrier();
    for (var bin = lane; bin < 256u; bin += 64u) { dst[w.x * 256u + bin] = f32(atomicLoad(&bins[bin])); }
}
