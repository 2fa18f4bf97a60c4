struct depth_only_outputs {
    @builtin(sample_mask) sample_mask: u32,
}

fn depth_only_inner() {
}

@fragment
fn depth_only() -> depth_only_outputs {
    depth_only_inner();
    return depth_only_outputs(5u);
}
