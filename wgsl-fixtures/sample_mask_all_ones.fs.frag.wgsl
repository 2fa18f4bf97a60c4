struct fs_outputs {
    @location(0) color: vec4<f32>,
}

fn fs_inner() -> vec4<f32> {
    return vec4(1f);
}

@fragment
fn fs() -> fs_outputs {
    let _e0 = fs_inner();
    return fs_outputs(_e0);
}
