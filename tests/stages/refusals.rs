//! What cannot be emulated, or does not match, is an error that says why.

use naga_pipeline::{
    Domain, GeometryOutput, PrimitiveState, RenderPipeline, Result, Shader,
    reflection::Steps,
    stage::PrimitiveKind::{Control, Evaluation, Geometry},
    wgpu_types::PrimitiveTopology,
};

use crate::modules::says;

const SHADER: &str = "
    struct Vertex { @builtin(position) at: vec4f, @location(0) uv: vec2f }
    struct Other { @builtin(position) at: vec4f, @location(1) uv: vec2f }
    struct Whole { @builtin(position) at: vec4f, @location(0) uv: vec2i }
    struct Levels { point: Vertex, outer: vec4f }
    struct Emitted { vertices: array<Vertex, 3> }
    @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;

    @vertex fn vs() -> Vertex { return Vertex(); }
    @vertex fn fetches(@location(3) at: vec4f) -> Vertex { return Vertex(at, at.xy); }
    fn control(points: array<Vertex, 3>) -> Levels { return Levels(points[0], vec4f(1)); }
    fn other(points: array<Other, 3>) -> Levels { return Levels(Vertex(), points[0].uv.xyxy); }
    fn evaluate(points: array<Vertex, 3>) -> Vertex { return points[0]; }
    fn whole(points: array<Whole, 3>) -> Vertex { return Vertex(vec4f(points[0].uv.xyxy), vec2f()); }
    fn moves(points: array<Vertex, 3>) -> Other { return Other(); }
    fn copy(vertices: array<Vertex, 3>) -> Emitted { return Emitted(vertices); }
    fn counts(vertices: array<Vertex, 3>) -> Emitted { atomicAdd(&count, 1); return Emitted(vertices); }
    @fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f { return uv.xyxy; }";

const STATE: PrimitiveState = PrimitiveState {
    patch_control_points: None,
    output_control_points: None,
    domain: Some(Domain::Triangles),
    spacing: None,
    winding: None,
    point_mode: false,
    domain_origin: naga_pipeline::DomainOrigin::UpperLeft,
    geometry_output: Some(GeometryOutput::TriangleStrip),
    geometry_invocations: None,
};

/// An empty name leaves a stage out.
fn compile(
    [vertex, control, evaluation, geometry]: [&str; 4],
    state: PrimitiveState,
) -> Result<Steps> {
    let shader = Shader::from_wgsl(SHADER)?;
    let mut pipeline =
        RenderPipeline::new(shader.entry(vertex)?).fragment(shader.entry("fs")?).primitives(state);
    if control.is_empty() {
        pipeline = pipeline.topology(PrimitiveTopology::LineStrip);
    } else {
        pipeline = pipeline.tessellation(
            shader.primitive_entry(Control, control)?,
            shader.primitive_entry(Evaluation, evaluation)?,
        );
    }
    if !geometry.is_empty() {
        pipeline = pipeline.geometry(shader.primitive_entry(Geometry, geometry)?);
    }
    Ok(pipeline.to_wgsl()?.reflection.steps.unwrap())
}

#[test]
fn a_mismatch_names_both_stages() {
    for (stages, words) in [
        (
            ["vs", "other", "evaluate", ""],
            "the tessellation control stage `other` reads `@location(1)`, which the vertex stage `vs` does not write",
        ),
        (
            ["vs", "control", "whole", ""],
            "the tessellation control stage `control` writes `@location(0)` as `vec2<f32>`, and the tessellation evaluation stage `whole`",
        ),
        (
            ["vs", "control", "moves", "copy"],
            "the geometry stage `copy` reads `@location(0)`, which the tessellation evaluation stage `moves`",
        ),
        (
            ["vs", "control", "moves", ""],
            "the fragment stage `fs` reads `@location(0)`, which the tessellation evaluation stage `moves`",
        ),
        (["vs", "", "", "copy"], "the geometry stage `copy` takes triangles, but is fed lines"),
        (["fetches", "control", "evaluate", ""], "`@location(3)` has no vertex buffer"),
        (["vs", "control", "evaluate", "counts"], "`counts` writes to memory"),
    ] {
        says(compile(stages, STATE), words);
    }
}

#[test]
fn state_that_is_missing_or_out_of_range() {
    for (state, words) in [
        (PrimitiveState { domain: None, ..STATE }, "need a value for `domain`"),
        (PrimitiveState { geometry_output: None, ..STATE }, "need a value for `output`"),
        (PrimitiveState { patch_control_points: Some(0), ..STATE }, "1 to 32 are possible"),
        (PrimitiveState { patch_control_points: Some(u32::MAX), ..STATE }, "takes 3 points"),
        (PrimitiveState { output_control_points: Some(4), ..STATE }, "takes 3 points"),
        (PrimitiveState { geometry_invocations: Some(33), ..STATE }, "1 to 32 are possible"),
        (PrimitiveState { point_mode: true, ..STATE }, "takes triangles, but is fed points"),
    ] {
        says(compile(["vs", "control", "evaluate", "copy"], state), words);
    }
}

#[test]
fn a_draw_whose_vertices_could_not_be_counted() {
    let steps = compile(["vs", "control", "evaluate", ""], STATE).unwrap();
    // A patch can have 6,144 triangles.
    assert_eq!(steps.max_capacity, u32::MAX / (6144 * 3) * 3);
    steps.scratch_bytes(steps.max_capacity).unwrap();
    says(steps.scratch_bytes(steps.max_capacity + 1), "split it");
}
