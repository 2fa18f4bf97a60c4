struct Out {
    position: vec4<f32>,
    d: array<f32, 2>,
}

struct vs_outputs {
    @location(0) clip_0_: vec4<f32>,
    @builtin(position) position: vec4<f32>,
}

fn vs_inner(p_1: vec4<f32>) -> Out {
    return Out(p_1, array<f32, 2>(p_1.x, p_1.y));
}

@vertex
fn vs(@location(0) p: vec4<f32>) -> vs_outputs {
    let _e1 = vs_inner(p);
    return vs_outputs(vec4<f32>(_e1.d[0], 1f, 1f, 1f), _e1.position);
}
