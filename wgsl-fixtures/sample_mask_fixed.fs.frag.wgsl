struct O {
    c: vec4<f32>,
    keep: u32,
}

struct fs_outputs {
    @location(0) c: vec4<f32>,
    @builtin(sample_mask) keep: u32,
}

fn fs_inner(covered_1: u32) -> O {
    return O(vec4(1f), (covered_1 & 5u));
}

@fragment
fn fs(@builtin(sample_mask) covered: u32) -> fs_outputs {
    let _e3 = fs_inner((covered & 6u));
    return fs_outputs(_e3.c, (_e3.keep & 6u));
}
