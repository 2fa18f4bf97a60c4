struct Lamp {
    gain: f32,
    id: u32,
}

struct Varyings {
    position: vec4<f32>,
    lamps: array<Lamp, 2>,
}

struct fs_outputs {
    @location(0) color_0_: f32,
    @location(1) color_1_: f32,
}

fn fs_inner(in: Varyings) -> array<f32, 2> {
    return array<f32, 2>(in.lamps[in.lamps[0].id].gain, 0f);
}

@fragment
fn fs(@location(1) @interpolate(flat) lamps_0_gain: f32, @location(2) @interpolate(flat) lamps_0_id: u32, @location(3) @interpolate(flat) lamps_1_gain: f32, @location(4) @interpolate(flat) lamps_1_id: u32, @builtin(position) position: vec4<f32>) -> fs_outputs {
    let _e9 = fs_inner(Varyings(vec4<f32>(), array<Lamp, 2>(Lamp(lamps_0_gain, lamps_0_id), Lamp(lamps_1_gain, lamps_1_id))));
    return fs_outputs(_e9[0], _e9[1]);
}
