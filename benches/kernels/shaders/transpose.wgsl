// dispatch 32 32
var<workgroup> tile: array<array<f32, 33>, 32>;
@compute @workgroup_size(32, 8)
fn main(@builtin(workgroup_id) w: vec3u, @builtin(local_invocation_id) l: vec3u) {
    for (var j = 0u; j < 32u; j += 8u) {
        tile[l.y + j][l.x] = src[(w.y * 32u + l.y + j) * p.width + w.x * 32u + l.x];
    }
    workgroupBarrier();
    for (var j = 0u; j < 32u; j += 8u) {
        dst[(w.x * 32u + l.y + j) * p.width + w.y * 32u + l.x] = tile[l.x][l.y + j];
    }
}
