// dispatch 16 16
var<workgroup> left: array<array<f32, 16>, 16>;
var<workgroup> right: array<array<f32, 16>, 16>;
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) g: vec3u, @builtin(local_invocation_id) l: vec3u) {
    var sum = 0.0;
    for (var tile = 0u; tile < p.width / 64u; tile++) {
        left[l.y][l.x] = src[g.y * p.width + tile * 16u + l.x];
        right[l.y][l.x] = src[(tile * 16u + l.y) * p.width + g.x];
        workgroupBarrier();
        for (var k = 0u; k < 16u; k++) { sum += left[l.y][k] * right[k][l.x]; }
        workgroupBarrier();
    }
    dst[g.y * p.width + g.x] = sum;
}
