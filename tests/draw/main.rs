//! Runs what the crate emits on a Vulkan device. `support/gpu` says how to choose it.

#[path = "../support/glsl.rs"]
mod glsl;
#[path = "../support/gpu/mod.rs"]
mod gpu;
#[path = "../support/indices.rs"]
mod indices;
#[path = "../support/modules.rs"]
mod modules;
#[path = "../support/seeded.rs"]
mod seeded;
#[path = "../support/vertex_formats.rs"]
mod vertex_formats;

// What several tests share.
mod attributes;
mod planes;
mod routes;

mod binding;
mod clip_emulation;
mod clip_neighbours;
mod clip_planes;
mod content;
mod cull_distances;
mod demotion;
mod drop_in;
mod harness;
mod input_arithmetic;
mod input_buffers;
mod input_constants;
mod input_control_flow;
mod input_interfaces;
mod input_interpolation;
mod input_support;
mod input_textures;
mod meshes;
mod output_meaning;
mod pulling;
mod rasterizer_state;
mod refusals;
mod robustness;
mod safety;
mod sample_mask;
mod saved;
mod wgpu_hal_source;
