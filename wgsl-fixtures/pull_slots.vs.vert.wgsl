enable f16;

struct parameters_block {
    vertex_buffer_1_offset: u32,
    vertex_buffer_3_offset: u32,
}

struct vs_outputs {
    @builtin(position) position: vec4<f32>,
}

@group(2) @binding(14)
var<uniform> parameters: parameters_block;
@group(2) @binding(11)
var<storage> vertex_buffer_1_words: array<u32>;
@group(2) @binding(13)
var<storage> vertex_buffer_3_words: array<u32>;

fn vs_inner(normal_1: vec3<f16>, cell_1: vec2<i32>) -> vec4<f32> {
    return vec4<f32>(vec3<f32>(normal_1), f32(cell_1.y));
}

@vertex
fn vs(@builtin(instance_index) instance_index: u32) -> vs_outputs {
    var normal: vec3<f16>;
    var cell: vec2<i32>;

    let _e3 = parameters.vertex_buffer_1_offset;
    let _e6 = (_e3 >> 2u);
    if ((max(arrayLength((&vertex_buffer_1_words)), _e6) - _e6) >= 2u) {
        let _e17 = vertex_buffer_1_words[((_e3 >> 2u) + 1u)];
        normal = vec3<f16>(f16(max((f32((bitcast<i32>((_e17 << 22u)) >> 22u)) / 511f), -1f)), f16(max((f32((bitcast<i32>((_e17 << 12u)) >> 22u)) / 511f), -1f)), f16(max((f32((bitcast<i32>((_e17 << 2u)) >> 22u)) / 511f), -1f)));
    }
    let _e52 = normal;
    let _e57 = parameters.vertex_buffer_3_offset;
    let _e60 = (_e57 >> 2u);
    let _e62 = (max(arrayLength((&vertex_buffer_3_words)), _e60) - _e60);
    if (_e62 >= 1u) {
        let _e76 = vertex_buffer_3_words[((min(instance_index, ((_e62 - 1u) >> 1u)) * 2u) + (_e57 >> 2u))];
        cell = vec2<i32>((bitcast<i32>((_e76 << 8u)) >> 24u), (bitcast<i32>(_e76) >> 24u));
    }
    let _e86 = cell;
    let _e87 = vs_inner(_e52, _e86);
    return vs_outputs(_e87);
}
