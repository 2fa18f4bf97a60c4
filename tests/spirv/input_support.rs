//! Reading GLSL through glslang, for the tests of SPIR-V input.

use naga_pipeline::{
    Error, ErrorKind, Shader, SingleStage, SpirvTarget, naga::ShaderStage, reflection::Reflection,
};

use crate::{glsl, spirv};

pub fn shader(stage: &str, source: &str) -> Shader {
    Shader::from_spirv(&glsl::compile(stage, source)).unwrap()
}

/// Compiles every entry point to MSL and to valid SPIR-V, and gives the first one's reflection.
#[track_caller]
pub fn assert_compiles(shader: &Shader) -> Reflection {
    naga_pipeline::ir::validate(shader.module()).unwrap();
    let reflections = shader.entries().map(|entry| {
        SingleStage::new(entry).to_msl(&Default::default()).unwrap();
        // SPIR-V needs the count for the positions of samples.
        let stage = match entry.stage() {
            ShaderStage::Fragment => SingleStage::new(entry).multisample(Default::default()),
            _ => SingleStage::new(entry),
        };
        let compiled = stage.to_spirv(&SpirvTarget::default()).unwrap();
        spirv::validate(&compiled.stage.code);
        compiled.reflection
    });
    reflections.collect::<Vec<_>>().swap_remove(0)
}

#[track_caller]
pub fn assert_says(error: &Error, kind: ErrorKind, words: &str) {
    assert!(
        error.kind() == kind && error.message().contains(words),
        "not {kind:?} `{words}`: {error}"
    );
}

/// A fragment shader in SPIR-V assembly, with the usual types.
pub fn fragment_assembly(annotations: &str, globals: &str, body: &str) -> Vec<u8> {
    glsl::assemble(&format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main"
        {annotations}
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %action = OpTypeFunction %void
        {globals}
        %main = OpFunction %void None %action
        %entry = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"#
    ))
}
