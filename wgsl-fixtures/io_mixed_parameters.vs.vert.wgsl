struct Extra {
    instance: u32,
    shift: vec2<f32>,
}

struct vs_outputs {
    @builtin(position) @invariant position: vec4<f32>,
}

fn vs_inner(n_1: u32, extra: Extra, corner_1: vec2<f32>) -> vec4<f32> {
    if (n_1 == extra.instance) {
        return vec4<f32>();
    }
    return vec4<f32>((corner_1 + extra.shift), 0f, 1f);
}

@vertex
fn vs(@location(0) corner: vec2<f32>, @location(1) shift: vec2<f32>, @builtin(instance_index) instance: u32, @builtin(vertex_index) n: u32) -> vs_outputs {
    let _e5 = vs_inner(n, Extra(instance, shift), corner);
    return vs_outputs(_e5);
}
