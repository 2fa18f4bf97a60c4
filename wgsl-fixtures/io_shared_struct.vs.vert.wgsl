struct Data {
    position: vec4<f32>,
    uv: vec2<f32>,
    id: u32,
}

struct vs_outputs {
    @location(0) @interpolate(flat, either) id: u32,
    @builtin(position) position: vec4<f32>,
}

@group(0) @binding(0)
var<uniform> stored: Data;

fn vs_inner() -> Data {
    let _e1 = stored;
    return _e1;
}

@vertex
fn vs() -> vs_outputs {
    let _e0 = vs_inner();
    return vs_outputs(_e0.id, _e0.position);
}
