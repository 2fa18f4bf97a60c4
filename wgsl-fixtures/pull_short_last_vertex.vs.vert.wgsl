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

    let _e2 = arrayLength((&vertex_buffer_0_words));
    if (_e2 >= 3u) {
        let _e11 = (min(vertex_index, ((_e2 - 3u) >> 3u)) * 8u);
        let _e13 = vertex_buffer_0_words[_e11];
        let _e18 = vertex_buffer_0_words[(_e11 + 1u)];
        let _e23 = vertex_buffer_0_words[(_e11 + 2u)];
        corner = vec3<f32>(bitcast<f32>(_e13), bitcast<f32>(_e18), bitcast<f32>(_e23));
    }
    let _e26 = corner;
    let _e27 = vs_inner(_e26);
    return vs_outputs(_e27);
}
