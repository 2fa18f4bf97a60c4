//! Tests that need SPIRV-Tools or glslang.

#[path = "../support/spirv.rs"]
mod spirv;

mod output_builtins;
mod output_support;
