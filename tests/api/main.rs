//! Tests of the library and the command line that need nothing but Rust.

#[path = "../support/interpreter.rs"]
mod interpreter;
#[path = "../support/modules.rs"]
mod modules;
#[path = "../support/seeded.rs"]
mod seeded;

mod across_stages;
mod ahead_of_time;
mod canonical_io;
mod clip_passes;
mod command_line;
mod cooperative_bounds;
mod generated_pipelines;
mod hand_built_modules;
mod ir_tools;
mod limits;
mod naga_output;
mod nested_alignment;
mod optimize;
mod output_refusals;
mod output_wgsl;
mod overrides;
mod primitive_input;
mod range_analysis;
mod reused_writer;
mod runtime_parameters;
mod safety;
mod simplify;
mod stage_matching;
mod user_passes;
mod vertex_layouts;
#[cfg(feature = "wgpu")]
mod wgpu_metal;
mod wgpu_slots;
mod wgsl_input;
