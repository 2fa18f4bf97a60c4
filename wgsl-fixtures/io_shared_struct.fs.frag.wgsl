struct Data {
    position: vec4<f32>,
    uv: vec2<f32>,
    id: u32,
}

struct fs_outputs {
    @location(0) color: u32,
}

fn id_of(data: Data) -> u32 {
    return data.id;
}

fn fs_inner(data_1: Data) -> u32 {
    let _e1 = id_of(data_1);
    return _e1;
}

@fragment
fn fs(@location(0) @interpolate(flat, either) id: u32, @builtin(position) position: vec4<f32>) -> fs_outputs {
    let _e4 = fs_inner(Data(vec4<f32>(), vec2<f32>(), id));
    return fs_outputs(_e4);
}
