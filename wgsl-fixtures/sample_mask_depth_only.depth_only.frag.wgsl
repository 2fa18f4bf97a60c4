struct depth_only_outputs {
    @builtin(sample_mask) sample_mask: u32,
}

@fragment
fn depth_only() -> depth_only_outputs {
    return depth_only_outputs(5u);
}
