//! Runs what the crate emits on a Vulkan device. `support/gpu` says how to choose it.

#[path = "../support/glsl.rs"]
mod glsl;
#[path = "../support/gpu/mod.rs"]
mod gpu;

mod harness;
mod input_arithmetic;
mod input_buffers;
mod input_constants;
mod input_control_flow;
mod input_interfaces;
mod input_interpolation;
mod input_support;
mod input_textures;
mod output_meaning;
