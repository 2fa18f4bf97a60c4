struct fs_outputs {
    @location(0) color: f32,
}

fn fs_inner(d: array<f32, 2>, at_1: vec4<f32>) -> f32 {
    return d[min(u32(at_1.x), 1u)];
}

@fragment
fn fs(@location(0) clip_0_: vec4<f32>, @builtin(position) at: vec4<f32>) -> fs_outputs {
    let _e5 = fs_inner(array<f32, 2>(clip_0_.x, clip_0_.y), at);
    return fs_outputs(_e5);
}
