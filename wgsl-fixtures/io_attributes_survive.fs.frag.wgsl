enable dual_source_blending;

struct Blend {
    weight: vec4<f32>,
    color: vec4<f32>,
}

struct fs_outputs {
    @location(0) @blend_src(0) color: vec4<f32>,
    @location(0) @blend_src(1) weight: vec4<f32>,
}

fn fs_inner() -> Blend {
    return Blend(vec4(0.5f), vec4(1f));
}

@fragment @early_depth_test(force)
fn fs() -> fs_outputs {
    let _e0 = fs_inner();
    return fs_outputs(_e0.color, _e0.weight);
}
