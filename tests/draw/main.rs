//! Runs what the crate emits on a Vulkan device. `support/gpu` says how to choose it.

#[path = "../support/gpu/mod.rs"]
mod gpu;

mod harness;
