struct vs_outputs {
    @builtin(position) position: vec4<f32>,
}

@group(0) @binding(0)
var<storage> vertex_buffer_0_words: array<u32>;

fn vs_inner(corner_1: vec3<f32>) -> vec4<f32> {
    return vec4<f32>(corner_1, 1f);
}

@vertex
fn vs(@builtin(vertex_index) vertex_index: u32) -> vs_outputs {
    var corner: vec3<f32>;

    if (vertex_index < ((arrayLength((&vertex_buffer_0_words)) + 5u) >> 3u)) {
        let _e10 = (vertex_index * 8u);
        let _e12 = vertex_buffer_0_words[_e10];
        let _e17 = vertex_buffer_0_words[(_e10 + 1u)];
        let _e22 = vertex_buffer_0_words[(_e10 + 2u)];
        corner = vec3<f32>(bitcast<f32>(_e12), bitcast<f32>(_e17), bitcast<f32>(_e22));
    }
    let _e25 = corner;
    let _e26 = vs_inner(_e25);
    return vs_outputs(_e26);
}
