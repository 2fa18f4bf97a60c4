struct Lamp {
    gain: f32,
    id: u32,
}

struct Varyings {
    position: vec4<f32>,
    lamps: array<Lamp, 2>,
}

struct vs_outputs {
    @location(1) @interpolate(flat) lamps_0_gain: f32,
    @location(2) @interpolate(flat) lamps_0_id: u32,
    @location(3) @interpolate(flat) lamps_1_gain: f32,
    @location(4) @interpolate(flat) lamps_1_id: u32,
    @builtin(position) position: vec4<f32>,
}

@group(0) @binding(0)
var<storage> vertex_buffer_0_words: array<u32>;

fn vs_inner(turn: mat2x2<f32>) -> Varyings {
    return Varyings(vec4<f32>(turn[0], turn[1]), array<Lamp, 2>(Lamp(1f, 1u), Lamp(0.5f, 0u)));
}

@vertex
fn vs(@builtin(instance_index) instance_index: u32) -> vs_outputs {
    let _e3 = (instance_index * 2u);
    let _e5 = vertex_buffer_0_words[_e3];
    let _e6 = unpack2x16float(_e5);
    let _e13 = vertex_buffer_0_words[(_e3 + 1u)];
    let _e14 = unpack2x16float(_e13);
    let _e19 = vs_inner(mat2x2<f32>(vec2<f32>(_e6.x, _e6.y), vec2<f32>(_e14.x, _e14.y)));
    return vs_outputs(_e19.lamps[0].gain, _e19.lamps[0].id, _e19.lamps[1].gain, _e19.lamps[1].id, _e19.position);
}
