struct vs_outputs {
    @builtin(position) position: vec4<f32>,
}

fn vs_inner(corner_1: vec3<f32>) -> vec4<f32> {
    return vec4<f32>(corner_1, 1f);
}

@vertex
fn vs(@location(0) corner: vec3<f32>) -> vs_outputs {
    let _e1 = vs_inner(corner);
    return vs_outputs(_e1);
}
