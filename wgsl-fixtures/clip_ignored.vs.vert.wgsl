struct Out {
    position: vec4<f32>,
    d: array<f32, 2>,
}

struct vs_outputs {
    @builtin(position) position: vec4<f32>,
}

var<private> clip_distances: array<f32, 2>;

fn vs_inner(p_1: vec4<f32>) -> Out {
    return Out(p_1, array<f32, 2>(p_1.x, p_1.y));
}

@vertex
fn vs(@location(0) p: vec4<f32>) -> vs_outputs {
    let _e1 = vs_inner(p);
    clip_distances = _e1.d;
    return vs_outputs(_e1.position);
}
