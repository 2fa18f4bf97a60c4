//! A barrier waits for the invocations that it waited for in the input.

use naga_pipeline::{ErrorKind, Result, Shader, SingleStage};

use crate::{glsl, input_support::assert_says, spirv};

fn kernel(qualifier: &str, body: &str) -> Result<Shader> {
    let source = format!(
        "#extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_x = 64) in;
        layout(binding = 0) {qualifier} buffer Out {{ uint seen; }};
        shared uint passed;
        void main() {{ if (gl_SubgroupID == 0) {{ passed = 1; {body} seen = passed; }} }}"
    );
    Shader::from_spirv(&glsl::compile_with("comp", &source, &["--target-env", "vulkan1.1"]))
}

#[test]
fn a_subgroup_barrier_waits_for_its_subgroup_only() {
    let shader = kernel("", "subgroupMemoryBarrierShared(); subgroupBarrier();").unwrap();
    let stage = SingleStage::new(shader.entry("main").unwrap());

    let msl = stage.to_msl(&Default::default()).unwrap().stage.code;
    let (_, branch) = msl.split_once("passed = 1u;").unwrap();
    let (between, _) = branch.split_once("seen =").unwrap();
    assert!(between.contains("simdgroup_barrier") && !between.contains("threadgroup_barrier"));

    let words = stage.to_spirv(&Default::default()).unwrap().stage.code;
    spirv::validate(&words);
    assert!(spirv::disassemble(&words).contains("OpControlBarrier %uint_3 %uint_3"));
}

#[test]
fn a_subgroup_barrier_cannot_order_a_buffer() {
    let error = kernel("coherent", "subgroupBarrier();").unwrap_err();
    assert_says(&error, ErrorKind::Unsupported, "subgroup barrier for the coherent buffer `Out`");
}

#[test]
fn a_memory_barrier_is_not_made_to_wait() {
    let shader = kernel("", "memoryBarrierShared(); subgroupBarrier();").unwrap();
    let stage = SingleStage::new(shader.entry("main").unwrap());
    spirv::validate(&stage.to_spirv(&Default::default()).unwrap().stage.code);
    for error in [stage.to_msl(&Default::default()).unwrap_err(), stage.to_wgsl().unwrap_err()] {
        assert_says(&error, ErrorKind::Unsupported, "a memory barrier that does not wait");
    }
}
