// dispatch 2048 1
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) g: vec3u) {
    if g.x >= arrayLength(&dst) { return; }
    var window: array<f32, 9>;
    let at = vec2(g.x % p.width, g.x / p.width);
    for (var i = 0u; i < 9u; i++) { window[i] = src[(at.y + i / 3u) * p.width + at.x + i % 3u]; }
    for (var i = 0u; i < 5u; i++) {
        for (var j = i + 1u; j < 9u; j++) {
            let low = min(window[i], window[j]);
            window[j] = max(window[i], window[j]);
            window[i] = low;
        }
    }
    dst[g.x] = window[4];
}
