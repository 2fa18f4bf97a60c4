diagnostic(off, derivative_uniformity);

struct depth_only_outputs {
    @builtin(sample_mask) sample_mask: u32,
}

@fragment
fn depth_only(@location(0) clip_0_: vec4<f32>, @builtin(position) position: vec4<f32>, @builtin(sample_mask) sample_mask: u32) -> depth_only_outputs {
    let _e3 = (clip_0_ * position.w);
    let _e4 = dpdx(_e3);
    let _e5 = dpdy(_e3);
    let samples_in_front = (select(0u, 1u, all(((_e3 + ((_e4 * 0.25f) + (_e5 * 0.25f))) >= vec4(0f)))) | select(0u, 2u, all(((_e3 + ((_e4 * -0.25f) + (_e5 * -0.25f))) >= vec4(0f)))));
    let dropped = ((sample_mask & samples_in_front) == 0u);
    if dropped {
        discard;
    }
    return depth_only_outputs(samples_in_front);
}
