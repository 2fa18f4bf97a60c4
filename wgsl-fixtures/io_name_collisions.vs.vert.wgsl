struct vs_outputs {
    value: f32,
}

struct vs_outputs_1 {
    @builtin(position) position: vec4<f32>,
}

var<private> vertex_index_1: u32;
@group(0) @binding(0)
var<storage> vertex_buffer_0_words: array<u32>;

fn vs_inner() -> vs_outputs {
    let _e1 = vertex_index_1;
    return vs_outputs(f32(_e1));
}

fn vs_inner_1(position: f32) -> vec4<f32> {
    if (position < 0f) {
        return vec4<f32>();
    }
    let _e4 = vs_inner();
    return vec4(_e4.value);
}

@vertex
fn vs(@builtin(vertex_index) vertex_index: u32) -> vs_outputs_1 {
    let _e3 = vertex_buffer_0_words[vertex_index];
    let _e5 = vs_inner_1(bitcast<f32>(_e3));
    return vs_outputs_1(_e5);
}
