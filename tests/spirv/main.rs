//! Tests that need SPIRV-Tools or glslang.

#[path = "../support/fixtures.rs"]
mod fixtures;
#[path = "../support/glsl.rs"]
mod glsl;
#[path = "../support/modules.rs"]
mod modules;
#[path = "../support/spirv.rs"]
mod spirv;

mod fixture_validity;
mod input_barriers;
mod input_bindings;
mod input_broken;
mod input_content;
mod input_entry_points;
mod input_growth;
mod input_refusals;
mod input_support;
mod output_builtins;
mod output_capabilities;
mod output_code;
mod output_layouts;
mod output_non_uniform;
mod output_requirements;
mod output_support;
mod primitive_input;
