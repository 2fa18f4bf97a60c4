enable clip_distances;

struct Out {
    position: vec4<f32>,
    d: array<f32, 2>,
}

struct Scene {
    planes_on: i32,
}

struct vs_outputs {
    @location(0) clip_0_: vec4<f32>,
    @builtin(position) position: vec4<f32>,
    @builtin(clip_distances) d: array<f32, 2>,
}

@group(0) @binding(0)
var<uniform> scene: Scene;

fn vs_inner(p_1: vec4<f32>) -> Out {
    return Out(p_1, array<f32, 2>(p_1.x, p_1.y));
}

@vertex
fn vs(@location(0) p: vec4<f32>) -> vs_outputs {
    let _e1 = vs_inner(p);
    let _e8 = scene.planes_on;
    let _e9 = u32(_e8);
    let _e15 = select(1f, _e1.d[0], ((_e9 & 1u) != 0u));
    let _e21 = select(1f, _e1.d[1], ((_e9 & 2u) != 0u));
    return vs_outputs(vec4<f32>(_e15, _e21, 1f, 1f), _e1.position, array<f32, 2>(_e15, _e21));
}
