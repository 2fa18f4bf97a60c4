struct fs_outputs {
    @location(0) color: vec4<f32>,
}

fn fs_inner(uv_1: vec2<f32>) -> vec4<f32> {
    return vec4<f32>(uv_1, 0f, 1f);
}

@fragment
fn fs(@location(0) uv: vec2<f32>) -> fs_outputs {
    let _e1 = fs_inner(uv);
    return fs_outputs(_e1);
}
