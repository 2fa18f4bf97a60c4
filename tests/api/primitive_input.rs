//! WGSL functions as tessellation and geometry stages: which fit, and what is said of the others.

use naga_pipeline::{
    ErrorKind, Shader, naga,
    stage::PrimitiveKind::{self, Control, Evaluation, Geometry},
};

#[test]
fn the_documented_examples_are_plain_wgsl_and_fit() {
    let page = include_str!("../../docs/tessellation.md");
    let blocks = page.split("```wgsl").skip(1).map(|rest| rest.split("```").next().unwrap());
    let source: String = blocks.collect();
    naga_pipeline::ir::validate(&naga::front::wgsl::parse_str(&source).unwrap()).unwrap();

    let shader = Shader::from_wgsl(&source).unwrap();
    for (kind, name) in [(Control, "control"), (Evaluation, "evaluate"), (Geometry, "outline")] {
        let entry = shader.primitive_entry(kind, name).unwrap();
        assert_eq!((entry.kind(), entry.name()), (kind, name));
    }
    assert_eq!(shader.primitive_entries().count(), 0);
}

#[test]
fn reading_keeps_a_function_that_nothing_calls() {
    // A pointer to workgroup memory and a matrix at a location each have the module rewritten.
    let source = "
        struct V { @builtin(position) at: vec4f, @location(0) basis: mat2x2f }
        struct Levels { outer: vec4f }
        var<workgroup> level: f32;
        fn raise(p: ptr<workgroup, f32>) { *p += 1.0; }
        fn control(points: array<V, 3>) -> Levels { raise(&level); return Levels(vec4f(level)); }
        @vertex fn vs() -> V { return V(); }";
    let shader = Shader::from_wgsl(source).unwrap();
    assert_eq!(shader.primitive_entry(Control, "control").unwrap().name(), "control");
}

#[test]
fn a_name_must_be_that_of_an_ordinary_function() {
    let shader = Shader::from_wgsl("@compute @workgroup_size(1) fn main() {}").unwrap();
    for (name, message) in [
        ("main", "`main` is a compute entry point"),
        ("other", "the shader has no function called `other`"),
    ] {
        let error = shader.primitive_entry(Geometry, name).unwrap_err();
        assert_eq!((error.kind(), error.message()), (ErrorKind::EntryPoint, message));
    }
}

#[test]
fn a_function_that_does_not_fit_is_pointed_at() {
    let with_result = |parameters: &str, members: &str| {
        format!("struct R {{ {members} }} fn f({parameters}) -> R {{ return R(); }}")
    };
    let taking = |parameters| with_result(parameters, "@location(0) x: f32");
    let control = |members| with_result("", members);
    let geometry = |members| with_result("vertices: array<V, 3>", members);
    let cases: [(PrimitiveKind, String, &str); _] = [
        (Evaluation, taking("coord: vec3f"), "nothing supplies the parameter `coord`"),
        (Evaluation, taking("invocation_id: u32"), "nothing supplies the parameter"),
        (Evaluation, taking("tess_coord: vec2f"), "`tess_coord` must be of the type `vec3<f32>`"),
        (Evaluation, taking("points: V"), "`points` must be an `array<V, N>`"),
        (Evaluation, taking("points: array<vec4f, 3>"), "`points` must be an `array<V, N>`"),
        (Evaluation, taking("points: array<V, 33>"), "`points` must be at most 32 long"),
        (Evaluation, taking("per_patch: f32"), "`per_patch` must be a struct"),
        (Evaluation, taking("per_patch: V"), "`at` cannot pass between these stages"),
        (Evaluation, "fn f() {}".to_owned(), "it does not return a struct"),
        (Evaluation, control("x: f32"), "`x` has no `@location` or `@builtin`"),
        (Evaluation, control("@builtin(position) x: vec2f"), "`x` must be of the type `vec4<f32>`"),
        (Evaluation, control("@builtin(frag_depth) x: f32"), "`x` cannot pass"),
        (Evaluation, control("@location(0) a: mat2x2f, @location(1) b: f32"), "overlap"),
        (Control, control("point: V"), "its result has no member `outer`"),
        (Control, control("outer: vec3f"), "`outer` must be of the type `vec4<f32>`"),
        (Control, control("outer: vec4f, uv: V"), "nothing takes the member `uv`"),
        (Geometry, control("vertices: array<V, 3>"), "it has no parameter `vertices`"),
        (Geometry, taking("vertices: array<V, 5>"), "or with adjacency of 4 or 6"),
        (Geometry, geometry("count: u32"), "its result has no member `vertices`"),
        (Geometry, geometry("vertices: array<V, 1025>"), "at most 1024 long"),
        (Geometry, geometry("ends: array<bool, 2>, vertices: array<V, 3>"), "`array<bool, 3>`"),
    ];
    for (kind, code, words) in cases {
        let source = format!("struct V {{ @builtin(position) at: vec4f }}\n{code}");
        let shader = Shader::from_named_wgsl("stage.wgsl", &source).unwrap();
        let error = shader.primitive_entry(kind, "f").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Interface, "{code}");
        assert!(error.message().contains(words), "{code}: {error}");
        assert!(error.to_string().contains("stage.wgsl:"), "{code}: {error}");
    }
}
