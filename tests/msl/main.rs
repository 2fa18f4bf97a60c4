//! Runs the emitted MSL on the CPU, compiled by clang against a stand-in for Metal's library.

#[path = "../support/glsl.rs"]
mod glslang;
#[path = "../support/metal_host.rs"]
mod host;
#[path = "../support/indices.rs"]
mod indices;
#[path = "../support/metal/mod.rs"]
mod metal;
#[path = "../support/modules.rs"]
mod modules;
#[path = "../support/seeded.rs"]
mod seeded;
#[path = "../support/vertex_formats.rs"]
mod vertex_formats;

mod address_spaces;
mod argument_buffers;
mod content;
mod defaults;
mod distances;
mod fixtures;
mod framebuffer_fetch;
mod function_constants;
mod generated_indices;
mod glsl;
mod interfaces;
mod inverse;
mod pipeline_state;
mod pulling;
mod refusals;
mod robustness;
mod safety;
mod short_buffers;
mod signatures;
mod spirv_input;
mod textures;
mod unwrapped;
mod writer_faults;
