//! WGSL functions as stages.

use naga::{Binding, Interpolation};

use super::{Output, assert_signature, signature};
use crate::{
    ErrorKind, Result, Shader,
    passes::overrides::Values,
    stage::primitive::{
        ExecutionModes,
        PrimitiveKind::{self, Control, Evaluation, Geometry},
        PrimitiveStage,
    },
};

const POSITION: &str = "@builtin(position) vec4<f32>";

fn extract(source: &str, kind: PrimitiveKind, patch: Option<u32>) -> Result<PrimitiveStage> {
    let source = format!("{source} struct V {{ @builtin(position) at: vec4f }}");
    Shader::from_wgsl(&source)?.primitive_entry(kind, "f")?.extract(&Values::new(), patch)
}

#[test]
fn a_control_function_is_flattened() {
    let source = "
        enable clip_distances;
        struct In { @location(1) basis: mat2x2f, @builtin(clip_distances) d: array<f32, 2> }
        @fragment fn is_legalized(in: In) {}
        struct Shared { @location(0) ids: array<u32, 2> }
        struct Out { per_patch: Shared, inner: vec2f, point: V, outer: vec4f }
        var<workgroup> seen: array<u32, 4>;
        fn f(invocation_id: u32, points: array<In, 4>, patch_vertices: u32) -> Out {
            seen[invocation_id] = patch_vertices;
            workgroupBarrier();
            return Out(Shared(array(seen[0], seen[1])), points[0].basis[1], V(), vec4f(1));
        }";
    let stage = extract(source, Control, Some(3)).unwrap();
    assert_signature(
        &stage,
        &[
            "InvocationId",
            "4 x @location(1) vec2<f32>",
            "4 x @location(2) vec2<f32>",
            "4 x @builtin(clip_distances) array<f32, 2>",
            "PatchVertices",
        ],
        &[
            "patch @location(0) u32",
            "patch @location(1) u32",
            "InnerLevels",
            POSITION,
            "OuterLevels",
        ],
    );
    assert_eq!(stage.modes, ExecutionModes::default());

    let error = extract(source, Control, Some(5)).unwrap_err();
    assert_eq!(
        error.message(),
        "the tessellation control stage `f` takes 4 points, but a patch has 5"
    );
}

#[test]
fn an_evaluation_function_keeps_its_qualifiers() {
    let source = "
        struct Shared { @location(0) height: f32 }
        struct Out { @location(0) id: u32, @location(1) @interpolate(linear) shade: f32 }
        fn f(per_patch: Shared, outer: vec4f, inner: vec2f, tess_coord: vec3f, primitive_id: u32) -> Out {
            return Out(primitive_id, per_patch.height);
        }";
    let stage = extract(source, Evaluation, None).unwrap();
    assert_signature(
        &stage,
        &["patch @location(0) f32", "OuterLevels", "InnerLevels", "TessCoord", "PrimitiveId"],
        &["@location(0) u32", "@location(1) f32"],
    );
    let interpolations = stage.outputs.iter().filter_map(|output| match output {
        Output::Vertex(super::Leaf {
            binding: Binding::Location { interpolation, .. }, ..
        }) => *interpolation,
        _ => None,
    });
    assert!(interpolations.eq([Interpolation::Flat, Interpolation::Linear]));
}

#[test]
fn a_geometry_function_declares_its_counts() {
    let source = "
        struct Out { vertices: array<V, 5>, ends: array<bool, 5>, layer: u32 }
        fn f(vertices: array<V, 6>) -> Out { return Out(); }";
    let stage = extract(source, Geometry, Some(32)).unwrap();
    assert_signature(
        &stage,
        &[&format!("6 x {POSITION}")],
        &[&format!("5 x {POSITION}"), "StripEnds", "5 x @builtin(layer) u32", "EmittedCount"],
    );
    assert_eq!((stage.modes.input_vertices, stage.modes.output_vertices), (Some(6), Some(5)));
}

#[test]
fn overrides_become_constants() {
    let source = "
        override height: f32;
        struct V { @builtin(position) at: vec4f }
        fn f() -> V { return V(vec4f(height)); }";
    let shader = Shader::from_named_wgsl("hills.wgsl", source).unwrap();
    let entry = shader.primitive_entry(Evaluation, "f").unwrap();
    let stage = entry.extract(&Values::from([("height".to_owned(), 2.5)]), None).unwrap();
    signature(&stage);
    assert!(format!("{:?}", stage.module).contains("F32(2.5)"));

    let error = entry.extract(&Values::new(), None).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Override);
    assert!(error.to_string().contains("hills.wgsl:2"), "{error}");
}

#[test]
fn operations_of_other_stages_are_refused() {
    let globals = "
        var<workgroup> total: f32;
        @group(0) @binding(0) var map: texture_2d<f32>;
        @group(0) @binding(1) var taps: sampler;";
    for (code, reason) in [
        ("total = 1.0;", "uses workgroup memory"),
        ("workgroupBarrier();", "has a barrier"),
        ("discard;", "discards"),
        ("_ = dpdx(1.0);", "takes a derivative"),
        ("_ = textureSample(map, taps, vec2f());", "samples a texture at an implicit level"),
    ] {
        let source = format!("{globals} fn g() {{ {code} }} fn f() -> V {{ g(); return V(); }}");
        let error = extract(&source, Evaluation, None).unwrap_err();
        assert_eq!(error.message(), format!("the tessellation evaluation stage `f` {reason}"));
    }
}
