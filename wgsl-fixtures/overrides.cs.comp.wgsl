const gain: f32 = 0.5f;

var<workgroup> tile: array<f32, 16>;

fn cs_inner(i_1: u32) {
    tile[(i_1 * 2u)] = gain;
    return;
}

@compute @workgroup_size(8, 1, 1)
fn cs(@builtin(local_invocation_index) i: u32) {
    cs_inner(i);
    return;
}
