struct fs_outputs {
    @location(0) color: f32,
}

var<private> clip_distances: array<f32, 2>;

fn fs_inner(d: array<f32, 2>, at_1: vec4<f32>) -> f32 {
    return d[min(u32(at_1.x), 1u)];
}

@fragment
fn fs(@location(0) clip_0_: vec4<f32>, @builtin(position) at: vec4<f32>) -> fs_outputs {
    clip_distances = array<f32, 2>(clip_0_.x, clip_0_.y);
    let _e7 = clip_distances;
    let _e8 = fs_inner(_e7, at);
    return fs_outputs(_e8);
}
