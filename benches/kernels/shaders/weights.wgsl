// dispatch 2048 1
// A table of constants in a loop.
const WEIGHTS = array(1.0, 10.0, 45.0, 120.0, 210.0, 252.0, 210.0, 120.0, 45.0, 10.0, 1.0);
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) g: vec3u) {
    var sum = 0.0;
    for (var tap = 0u; tap < p.taps; tap++) { sum += WEIGHTS[tap] * src[g.x + tap]; }
    dst[g.x] = sum;
}
