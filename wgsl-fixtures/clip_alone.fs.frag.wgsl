struct fs_outputs {
    @location(0) color: vec4<f32>,
}

fn fs_inner() -> vec4<f32> {
    return vec4(1f);
}

@fragment
fn fs(@location(15) clip_0_: vec4<f32>) -> fs_outputs {
    let dropped = !(all((clip_0_ >= vec4(0f))));
    let _e6 = fs_inner();
    if dropped {
        discard;
    }
    return fs_outputs(_e6);
}
