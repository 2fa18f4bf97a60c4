//! Broken and oversized SPIR-V is an error.

use naga_pipeline::{ErrorKind, Shader, SingleStage, limits::MAX_BLOCK_DEPTH};
use proptest::prelude::*;

use crate::{
    glsl,
    input_support::{assert_says, fragment_assembly},
};

const BUSY: &str = "
    layout(constant_id = 0) const int N = 2;
    layout(binding = 0, row_major) uniform U { mat3x2 m[N]; float w[3]; };
    layout(binding = 1) uniform sampler2DArray maps[2];
    layout(binding = 2) buffer B { uint count; vec3 rest[]; };
    layout(location = 0) in Data { vec3 v[2]; flat int k; } data;
    layout(location = 0) out vec4 c;
    vec4 tap(sampler2DArray t) { return texture(t, interpolateAtSample(data.v[data.k], 1)); }
    void main() {
        for (int i = 0; i < N; i++) switch (i % 3) { case 0: c.xy += m[i] * rest[i]; default: c += tap(maps[i]); }
        if (atomicAdd(count, 1) > w[data.k]) discard;
    }";

fn msl(module: &[u8]) -> String {
    let shader = Shader::from_spirv(module).unwrap();
    SingleStage::new(shader.entry("main").unwrap()).to_msl(&Default::default()).unwrap().stage.code
}

#[test]
fn either_byte_order_gives_the_same() {
    let module = glsl::compile("frag", BUSY);
    let swapped: Vec<u8> = module.chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
    assert_eq!(msl(&swapped), msl(&module));
}

#[test]
fn debug_information_changes_nothing() {
    assert_eq!(msl(&glsl::compile_with("frag", BUSY, &["-g"])), msl(&glsl::compile("frag", BUSY)));
}

#[test]
fn text_is_told_how_to_become_spirv() {
    let error = Shader::from_spirv(b"#version 450\nvoid main() {}\n").unwrap_err();
    assert_says(&error, ErrorKind::InvalidShader, "magic number");
    assert!(error.notes()[0].contains("glslangValidator -V"));
}

#[test]
fn a_module_that_is_cut_short_has_no_entry_point() {
    let module = glsl::compile("frag", BUSY);
    for length in (0..module.len()).step_by(6) {
        let entries =
            Shader::from_spirv(&module[..length]).map_or(0, |shader| shader.entries().len());
        assert_eq!(entries, 0, "at {length}");
    }
}

#[test]
fn corrupt_words_give_an_error_or_a_valid_module() {
    let module = glsl::compile("frag", BUSY);
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&module);
    let value = prop_oneof![4 => 0..words[3], 1 => any::<u32>()];
    let config = ProptestConfig {
        cases: 1000,
        rng_seed: prop::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(at in 5..words.len(), value in value)| {
        let mut corrupt = words.clone();
        corrupt[at] = value;
        match Shader::from_spirv(bytemuck::cast_slice(&corrupt)) {
            Ok(shader) => drop(naga_pipeline::ir::validate(shader.module()).unwrap()),
            Err(error) => prop_assert!(!error.message().contains("could not be read"), "{error}"),
        }
    });
}

#[test]
fn unstructured_and_circular_code_is_refused() {
    let endless = "OpBranch %again\n%again = OpLabel\nOpBranch %again\n%never = OpLabel";
    let recursive = "%call = OpFunctionCall %void %main";
    let own_operand = "%sum = OpIAdd %uint %sum %sum";
    for (body, words) in
        [(endless, "unstructured"), (recursive, "recursive"), (own_operand, "invalid id")]
    {
        let error = Shader::from_spirv(&fragment_assembly("", "", body)).unwrap_err();
        assert_says(&error, ErrorKind::InvalidShader, words);
    }
}

#[test]
fn what_naga_rejects_is_reported_by_its_instruction() {
    let module = fragment_assembly(
        "",
        "%one = OpConstant %float 1\n%two = OpConstant %uint 2
        %pointer = OpTypePointer Private %float\n%product = OpVariable %pointer Private",
        "%value = OpFMul %float %one %two\nOpStore %product %value",
    );
    let error = Shader::from_spirv(&module).unwrap_err();
    assert_says(&error, ErrorKind::Unsupported, "this use of `OpFMul` in `main`");
    assert!(!error.to_string().contains('['), "{error}");
}

#[track_caller]
fn assert_too_large(module: &[u8], what: &str) {
    assert_says(&Shader::from_spirv(module).unwrap_err(), ErrorKind::Limit, what);
}

#[test]
fn huge_types_are_refused() {
    let array = |length: u32, class| {
        let globals = format!(
            "%length = OpConstant %uint {length}\n%array = OpTypeArray %float %length
            %pointer = OpTypePointer {class} %array\n%v = OpVariable %pointer {class}"
        );
        fragment_assembly(
            "OpDecorate %v Location 0",
            &globals,
            "%whole = OpLoad %array %v\n%one = OpCompositeExtract %float %whole 0",
        )
    };
    assert_too_large(&array(16_000_000, "Input"), "inputs or outputs");
    assert_too_large(&array(2_000_000_000, "Private"), "scalars in one type");

    let nested: String =
        (0..1000).map(|depth| format!("%t{} = OpTypeStruct %t{depth}\n", depth + 1)).collect();
    assert_too_large(
        &fragment_assembly("", &format!("%t0 = OpTypeStruct %float\n{nested}"), ""),
        "nested types",
    );
}

/// Each level doubles the ways in which textures are passed down.
#[test]
fn copies_of_functions_are_bounded() {
    let parameters: Vec<String> = (0..16).map(|at| format!("t{at}")).collect();
    let declared =
        parameters.iter().map(|name| format!("texture2D {name}")).collect::<Vec<_>>().join(", ");
    let mut source = format!(
        "#extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) uniform texture2D a; layout(binding = 1) uniform texture2D b;
        layout(location = 0) out vec4 c;
        void f0({declared}) {{ c += texelFetch(t0, ivec2(0), 0); }}"
    );
    let shifted = parameters[1..].join(", ");
    for level in 0..16 {
        source += &format!(
            "void f{}({declared}) {{ f{level}({shifted}, a); f{level}({shifted}, b); }}",
            level + 1
        );
    }
    source += &format!("void main() {{ f16({}); }}", ["a"; 16].join(", "));
    assert_too_large(&glsl::compile("frag", &source), "functions");
}

fn nested_ifs(depth: usize) -> Vec<u8> {
    let open = (0..depth).map(|at| format!("OpSelectionMerge %end{at} None\nOpBranchConditional %true %in{at} %end{at}\n%in{at} = OpLabel\n"));
    let close = (0..depth).rev().map(|at| format!("OpBranch %end{at}\n%end{at} = OpLabel\n"));
    fragment_assembly("", "%true = OpConstantTrue %bool", &open.chain(close).collect::<String>())
}

/// A test's thread has a stack of 2 MiB.
#[test]
fn control_flow_nests_up_to_its_limit() {
    let shader = Shader::from_spirv(&nested_ifs(MAX_BLOCK_DEPTH - 1)).unwrap();
    let pipeline = SingleStage::new(shader.entry("main").unwrap());
    crate::spirv::validate(&pipeline.to_spirv(&Default::default()).unwrap().stage.code);
    assert_too_large(&nested_ifs(MAX_BLOCK_DEPTH), "nested control flow");
}
