//! One shader through this crate, and through naga alone.

use naga_pipeline::{
    Compiled, Shader, SingleStage, SpirvTarget,
    naga::{Module, back::spv},
};

use crate::spirv;

pub fn version(minor: u8) -> SpirvTarget {
    SpirvTarget { version: Some((1, minor)), ..SpirvTarget::default() }
}

/// The module's only entry point, compiled and found valid.
#[track_caller]
pub fn ours(module: &Module, target: &SpirvTarget) -> Compiled<Vec<u32>> {
    let shader = Shader::from_module(module.clone()).unwrap();
    let entry = shader.find_entry(None, None).unwrap();
    let compiled = SingleStage::new(entry).to_spirv(target).unwrap();
    spirv::validate(&compiled.stage.code);
    compiled
}

/// What naga's writer makes of the module, as SPIR-V 1.3.
pub fn stock(module: &Module) -> Vec<u32> {
    stock_with(module, spv::Options { lang_version: (1, 3), ..spv::Options::default() })
}

pub fn stock_with(module: &Module, options: spv::Options<'_>) -> Vec<u32> {
    let info = naga_pipeline::ir::validate(module).unwrap();
    spv::write_vec(module, &info, &options, None).unwrap()
}

/// Asserts that a fix is still needed: `spirv-val` refuses `words`, and mentions `fault`.
#[track_caller]
pub fn assert_faulty(words: &[u32], fault: &str) {
    let complaint = spirv::complaint(words).expect("naga has fixed this: delete the workaround");
    assert!(complaint.contains(fault), "{complaint}");
}
