struct parameters_block {
    own: f32,
    min_depth: f32,
    max_depth: f32,
}

struct fs_outputs {
    @builtin(frag_depth) frag_depth: f32,
}

var<immediate> bias: parameters_block;

fn fs_inner(at_1: vec4<f32>) -> f32 {
    let _e4 = bias.own;
    return (at_1.z + _e4);
}

@fragment
fn fs(@builtin(position) at: vec4<f32>) -> fs_outputs {
    let _e1 = fs_inner(at);
    let _e4 = bias.min_depth;
    let _e8 = bias.max_depth;
    return fs_outputs(min(max(_e1, _e4), _e8));
}
