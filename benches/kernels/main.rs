//! What the safety checks cost in compute kernels.

fn main() {}
