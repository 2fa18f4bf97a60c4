// dispatch 1024 1
// A short loop that nobody has proved to end. It keeps its counter.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) g: vec3u) {
    var value = u32(src[g.x]) + 1u;
    var steps = 0u;
    while value != 1u {
        value = select(value >> 1u, 3u * value + 1u, (value & 1u) == 1u);
        steps++;
    }
    dst[g.x] = f32(steps);
}
