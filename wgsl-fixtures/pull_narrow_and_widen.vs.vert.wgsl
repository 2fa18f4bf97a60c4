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

    let _e2 = arrayLength((&vertex_buffer_0_words));
    if (_e2 >= 5u) {
        let _e14 = (min(vertex_index, ((_e2 - 5u) / 7u)) * 7u);
        let _e16 = vertex_buffer_0_words[_e14];
        let _e21 = vertex_buffer_0_words[(_e14 + 1u)];
        let _e27 = vertex_buffer_0_words[(_e14 + 3u)];
        let _e46 = vertex_buffer_0_words[(_e14 + 4u)];
        a = vec2<f32>(bitcast<f32>(_e16), bitcast<f32>(_e21));
        b = vec4<f32>(unpack2x16snorm(_e27).x, 0f, 0f, 1f);
        c = vec4<u32>(((_e27 >> 16u) & 255u), (_e27 >> 24u), 0u, 1u);
        d = unpack4x8unorm(_e46).z;
    } else {
        b.w = 1f;
        c.w = 1u;
    }
    let _e53 = a;
    let _e54 = b;
    let _e55 = c;
    let _e56 = d;
    let _e57 = vs_inner(_e53, _e54, _e55, _e56);
    return vs_outputs(_e57);
}
