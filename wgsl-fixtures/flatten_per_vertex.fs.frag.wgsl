enable wgpu_per_vertex;

struct fs_outputs {
    @location(0) color: f32,
}

fn fs_inner(pairs: array<array<f32, 2>, 3>) -> f32 {
    return pairs[2][1];
}

@fragment
fn fs(@location(0) @interpolate(per_vertex) pairs_0_: array<f32, 3>, @location(1) @interpolate(per_vertex) pairs_1_: array<f32, 3>) -> fs_outputs {
    let _e12 = fs_inner(array<array<f32, 2>, 3>(array<f32, 2>(pairs_0_[0], pairs_1_[0]), array<f32, 2>(pairs_0_[1], pairs_1_[1]), array<f32, 2>(pairs_0_[2], pairs_1_[2])));
    return fs_outputs(_e12);
}
