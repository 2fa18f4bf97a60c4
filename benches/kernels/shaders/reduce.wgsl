// dispatch 512 1
// A tree of sums, with a halving stride.
var<workgroup> sums: array<f32, 256>;
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) w: vec3u, @builtin(local_invocation_index) lane: u32) {
    sums[lane] = src[w.x * 512u + lane] + src[w.x * 512u + 256u + lane];
    workgroupBarrier();
    for (var stride = 128u; stride > 0u; stride >>= 1u) {
        if lane < stride { sums[lane] += sums[lane + stride]; }
        workgroupBarrier();
    }
    if lane == 0u { dst[w.x] = sums[0]; }
}
