enable wgpu_per_vertex;

struct fs_outputs {
    @location(0) color: f32,
}

fn fs_inner(pairs: array<array<f32, 2>, 3>) -> f32 {
    return pairs[2][1];
}

@fragment
fn fs(@location(0) @interpolate(per_vertex) pairs_0_: array<f32, 3>, @location(1) @interpolate(per_vertex) pairs_1_: array<f32, 3>) -> fs_outputs {
    let _e5 = array<f32, 3>(pairs_0_[0], pairs_0_[1], pairs_0_[2]);
    let _e9 = array<f32, 3>(pairs_1_[0], pairs_1_[1], pairs_1_[2]);
    let _e20 = fs_inner(array<array<f32, 2>, 3>(array<f32, 2>(_e5[0], _e9[0]), array<f32, 2>(_e5[1], _e9[1]), array<f32, 2>(_e5[2], _e9[2])));
    return fs_outputs(_e20);
}
