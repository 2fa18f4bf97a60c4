// dispatch 32 32
// Signed loops whose bound is a uniform.
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) g: vec3u) {
    let last = vec2i(vec2(p.width, p.height)) - 1;
    let radius = i32(p.taps / 2u);
    var sum = 0.0;
    for (var y = -radius; y <= radius; y++) {
        for (var x = -radius; x <= radius; x++) {
            let at = clamp(vec2i(g.xy) + vec2(x, y), vec2(0), last);
            sum += src[u32(at.y) * p.width + u32(at.x)];
        }
    }
    dst[g.y * p.width + g.x] = sum;
}
