//! Tests that need SPIRV-Tools or glslang.

#[path = "../support/fixtures.rs"]
mod fixtures;
#[path = "../support/spirv.rs"]
mod spirv;

mod fixture_validity;
mod output_builtins;
mod output_support;
