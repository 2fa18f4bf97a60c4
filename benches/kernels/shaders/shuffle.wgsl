// dispatch 256 1
// Which invocation writes which element depends on a uniform, so the memory has to be zeroed.
var<workgroup> deck: array<f32, 1024>;
@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) w: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var row = 0u; row < 8u; row++) {
        let card = row * 128u + lane;
        deck[(card * p.taps) & 1023u] = src[w.x * 1024u + card];
    }
    workgroupBarrier();
    for (var row = 0u; row < 8u; row++) {
        let card = row * 128u + lane;
        dst[w.x * 1024u + card] = deck[card] - deck[card ^ 1u];
    }
}
