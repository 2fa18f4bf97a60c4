// dispatch 128 1
// A sort in workgroup memory, with a doubling and a halving loop.
var<workgroup> keys: array<f32, 256>;
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) g: vec3u, @builtin(local_invocation_index) lane: u32) {
    keys[lane] = src[g.x];
    workgroupBarrier();
    for (var run = 2u; run <= 256u; run *= 2u) {
        for (var distance = run / 2u; distance > 0u; distance /= 2u) {
            let other = lane ^ distance;
            if other > lane {
                let pair = vec2(keys[lane], keys[other]);
                if (pair.x > pair.y) == ((lane & run) == 0u) {
                    keys[lane] = pair.y;
                    keys[other] = pair.x;
                }
            }
            workgroupBarrier();
        }
    }
    dst[g.x] = keys[lane];
}
