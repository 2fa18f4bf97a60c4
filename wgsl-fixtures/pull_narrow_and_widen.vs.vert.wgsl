struct vs_outputs {
    @builtin(position) position: vec4<f32>,
}

@group(0) @binding(0)
var<storage> vertex_buffer_0_words: array<u32>;

fn vs_inner(a_1: vec2<f32>, b_1: vec4<f32>, c_1: vec4<u32>, d_1: f32) -> vec4<f32> {
    return ((b_1 + vec4<f32>(c_1)) + vec4<f32>(a_1, d_1, 0f));
}

@vertex
fn vs(@builtin(vertex_index) vertex_index: u32) -> vs_outputs {
    var a: vec2<f32>;
    var b: vec4<f32>;
    var c: vec4<u32>;
    var d: f32;

    if (vertex_index < ((arrayLength((&vertex_buffer_0_words)) + 2u) / 7u)) {
        let _e13 = (vertex_index * 7u);
        let _e15 = vertex_buffer_0_words[_e13];
        let _e20 = vertex_buffer_0_words[(_e13 + 1u)];
        let _e26 = vertex_buffer_0_words[(_e13 + 3u)];
        let _e45 = vertex_buffer_0_words[(_e13 + 4u)];
        a = vec2<f32>(bitcast<f32>(_e15), bitcast<f32>(_e20));
        b = vec4<f32>(unpack2x16snorm(_e26).x, 0f, 0f, 1f);
        c = vec4<u32>(((_e26 >> 16u) & 255u), (_e26 >> 24u), 0u, 1u);
        d = unpack4x8unorm(_e45).z;
    } else {
        b.w = 1f;
        c.w = 1u;
    }
    let _e52 = a;
    let _e53 = b;
    let _e54 = c;
    let _e55 = d;
    let _e56 = vs_inner(_e52, _e53, _e54, _e55);
    return vs_outputs(_e56);
}
