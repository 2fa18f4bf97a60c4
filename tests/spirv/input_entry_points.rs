//! The entry points that SPIR-V input gets, and what they take and give.

use naga::{Binding, BuiltIn, ConservativeDepth, EarlyDepthTest, Interpolation};
use naga_pipeline::{ErrorKind, Shader, SingleStage, reflection::Varying};

use crate::{
    glsl,
    input_support::{assert_compiles, assert_says, fragment_assembly, shader},
};

fn bindings(varyings: &[Varying]) -> Vec<Binding> {
    varyings.iter().map(|each| each.binding.clone()).collect()
}

#[test]
fn every_case_compiles() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let mut compiled = 0;
    for path in folder.map(|entry| entry.unwrap().path()) {
        let Some(stage @ ("vert" | "frag")) = path.extension().and_then(|it| it.to_str()) else {
            continue;
        };
        assert_compiles(&shader(stage, &std::fs::read_to_string(&path).unwrap()));
        compiled += 1;
    }
    assert!(compiled >= 17);
}

#[test]
fn only_written_builtins_are_outputs() {
    let outputs = |source| bindings(&assert_compiles(&shader("vert", source)).stages[0].outputs);
    let position = |invariant| Binding::BuiltIn(BuiltIn::Position { invariant });
    assert_eq!(outputs("void main() { gl_Position = vec4(1); }"), [position(false)]);
    assert_eq!(
        outputs("invariant gl_Position; void main() { gl_Position = vec4(1); }"),
        [position(true)]
    );
    assert_eq!(
        outputs("void main() { gl_PointSize = 2; }"),
        [position(false), Binding::BuiltIn(BuiltIn::PointSize)]
    );
}

#[test]
fn a_stage_has_one_wrapper_and_is_not_flipped() {
    let shader = shader("vert", "layout(location = 0) in vec4 p; void main() { gl_Position = p; }");
    let compiled = SingleStage::new(shader.entry("main").unwrap()).to_wgsl().unwrap().stage.code;
    assert_eq!(compiled.matches("fn ").count(), 2, "{compiled}");
    assert!(!compiled.contains(".y") && !compiled.contains("-("), "{compiled}");
}

#[test]
fn an_index_is_a_blend_source() {
    let source = "layout(location = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b; void main() { a = b = vec4(1); }";
    let sources = bindings(&assert_compiles(&shader("frag", source)).stages[0].outputs);
    let is = |binding: &Binding, source| matches!(*binding, Binding::Location { location: 0, blend_src, .. } if blend_src == Some(source));
    assert!(sources.len() == 2 && is(&sources[0], 0) && is(&sources[1], 1));
}

#[test]
fn a_per_vertex_input_is_an_array_of_three() {
    let source = "#extension GL_EXT_fragment_shader_barycentric : require
        layout(location = 0) pervertexEXT in mat2 m[3]; layout(location = 0) out vec4 c;
        void main() { c = vec4(m[2]); }";
    let shader = shader("frag", source);
    let compiled =
        SingleStage::new(shader.entry("main").unwrap()).to_spirv(&Default::default()).unwrap();
    crate::spirv::validate(&compiled.stage.code);
    let inputs = &compiled.reflection.stages[0].inputs;
    assert_eq!(
        inputs.iter().map(|each| each.ty.to_string()).collect::<Vec<_>>(),
        ["array<vec2<f32>, 3>"; 2]
    );
    assert!(matches!(
        inputs[1].binding,
        Binding::Location { location: 1, interpolation: Some(Interpolation::PerVertex), .. }
    ));
}

#[test]
fn a_flat_sample_input_still_runs_per_sample() {
    let annotations = "OpDecorate %v Location 0\nOpDecorate %v Flat\nOpDecorate %v Sample";
    let globals = "%pointer = OpTypePointer Input %uint\n%v = OpVariable %pointer Input";
    let shader =
        Shader::from_spirv(&fragment_assembly(annotations, globals, "%x = OpLoad %uint %v"))
            .unwrap();
    assert!(assert_compiles(&shader).stages[0].has_builtin(BuiltIn::SampleIndex));
}

#[test]
fn depth_tests_survive() {
    let test = |source| shader("frag", source).module().entry_points[0].early_depth_test;
    assert_eq!(
        test("layout(early_fragment_tests) in; void main() {}"),
        Some(EarlyDepthTest::Force)
    );
    let conservative = ConservativeDepth::LessEqual;
    assert_eq!(
        test("layout(depth_less) out float gl_FragDepth; void main() { gl_FragDepth = 0; }"),
        Some(EarlyDepthTest::Allow { conservative })
    );
}

#[test]
fn two_entry_points_share_a_function() {
    let shader =
        Shader::from_spirv(&fragment_assembly(r#"OpEntryPoint Fragment %main "again""#, "", ""))
            .unwrap();
    assert_eq!(shader.entries().map(|entry| entry.name()).collect::<Vec<_>>(), ["main", "again"]);
    assert_compiles(&shader);
}

#[test]
fn an_overlap_names_both() {
    let annotations = r#"OpName %a "a"
        OpName %b "b"
        OpDecorate %a Location 0
        OpDecorate %b Location 0
        OpDecorate %b Component 1"#;
    let globals = "%vec2 = OpTypeVector %float 2\n%pointer = OpTypePointer Input %vec2
        %a = OpVariable %pointer Input\n%b = OpVariable %pointer Input";
    let module =
        fragment_assembly(annotations, globals, "%x = OpLoad %vec2 %a\n%y = OpLoad %vec2 %b");
    assert_says(
        &Shader::from_spirv(&module).unwrap_err(),
        ErrorKind::Interface,
        "`a` and `b` overlap at `@location(0)`",
    );
}

#[test]
fn an_override_must_fit_what_it_sizes() {
    let source = "layout(constant_id = 0) const int N = 2;
        layout(binding = 0) buffer B { float first[N]; float after; };
        void main() { after = first[N - 1]; }";
    let shader = Shader::from_spirv(&glsl::compile("comp", source)).unwrap();
    let with = |value| {
        SingleStage::new(shader.entry("main").unwrap()).constant("N", value).to_wgsl().unwrap_err()
    };
    assert_says(&with(0.0), ErrorKind::Override, "`N` is 0, and must be positive");
    assert_says(&with(1e10), ErrorKind::Override, "out of range");
    assert_says(
        &with(3.0),
        ErrorKind::Unsupported,
        "`first` of `B`, which overlaps the next member",
    );
}

#[test]
fn blend_sources_may_differ_in_size_and_the_first_may_be_missing() {
    for first in ["", "layout(location = 0, index = 0) out vec2 first;"] {
        let source = format!(
            "{first} layout(location = 0, index = 1) out vec4 second; void main() {{ second = vec4(1); }}"
        );
        assert_compiles(&shader("frag", &source));
    }
}
