struct Out {
    position: vec4<f32>,
    d: array<f32, 2>,
}

struct parameters_block {
    clip_planes: u32,
}

struct vs_outputs {
    @location(15) clip_0_: vec4<f32>,
    @builtin(position) position: vec4<f32>,
}

@group(0) @binding(0)
var<uniform> parameters: parameters_block;

fn vs_inner(p_1: vec4<f32>) -> Out {
    return Out(p_1, array<f32, 2>(p_1.x, p_1.y));
}

@vertex
fn vs(@location(0) p: vec4<f32>) -> vs_outputs {
    let _e1 = vs_inner(p);
    let _e8 = parameters.clip_planes;
    return vs_outputs(vec4<f32>(select(1f, _e1.d[0], ((_e8 & 1u) != 0u)), select(1f, _e1.d[1], ((_e8 & 2u) != 0u)), 1f, 1f), _e1.position);
}
