//! Values arrive where they belong, whatever shape the source gave the interface.

use naga_pipeline::{
    RenderPipeline, Shader, VertexBuffer,
    wgpu_types::{VertexAttribute, VertexFormat, VertexStepMode},
};

use crate::{
    host::{Bindings, Stage, bytes, quad},
    metal::Values,
};

fn pipeline(shader: &Shader) -> RenderPipeline<'_> {
    RenderPipeline::new(shader.entry("vs").unwrap()).fragment(shader.entry("fs").unwrap())
}

const COMPOSITES: &str = "
    struct Varyings {
        @builtin(position) position: vec4f,
        @location(0) bands: array<vec2f, 10>,
        @location(10) frame: mat3x3f,
        @location(13) @interpolate(flat) pick: u32,
    }
    @vertex fn vs(@location(0) corner: vec4f, @location(1) place: mat4x4f) -> Varyings {
        var out: Varyings;
        out.position = place * corner;
        for (var i = 0; i < 10; i++) { out.bands[i] = corner.xy * f32(i); }
        out.frame = mat3x3f(place[0].xyz, place[1].xyz, place[2].xyz);
        out.pick = u32(corner.w);
        return out;
    }
    @fragment fn fs(in: Varyings) -> @location(0) vec4f {
        return vec4f(in.frame * vec3f(in.bands[in.pick], 1.0), 1.0);
    }";

/// The corner, and the four columns of its place.
const ATTRIBUTES: [[f32; 4]; 5] = [
    [1.0, 2.0, 0.0, 7.0],
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 10.0, 0.0, 0.0],
    [0.5, 0.5, 100.0, 0.0],
    [0.0, 0.0, 0.0, 1.0],
];

fn check_composites(outputs: Values, fragment: &Stage) {
    assert_eq!(outputs.get::<[f32; 4]>("position"), [1.0, 20.0, 0.0, 7.0]);
    assert_eq!(outputs.get::<[f32; 2]>("user(loc9)"), [9.0, 18.0]);
    assert_eq!(outputs.get::<[f32; 3]>("user(loc12)"), [0.5, 0.5, 100.0]);
    let inputs = quad(&vec![outputs; 3], 8.0, [0.5, 0.5]);
    let finished = fragment.run(&Bindings::default(), &[inputs]).unwrap();
    assert_eq!(finished.lanes[0].outputs.get::<[f32; 4]>("color(0)"), [7.5, 140.5, 100.0, 1.0]);
}

#[test]
fn arrays_and_matrices_take_a_location_for_each_vector() {
    let (vertex, fragment) = Stage::both(pipeline(&Shader::from_wgsl(COMPOSITES).unwrap()));
    let inputs = (0..).zip(ATTRIBUTES).fold(Values::default(), |inputs, (location, value)| {
        inputs.with(&format!("attribute({location})"), value)
    });
    let mut finished = vertex.run(&Bindings::default(), &[vec![inputs]]).unwrap();
    check_composites(finished.lanes.remove(0).outputs, &fragment);
}

#[test]
fn a_matrix_is_pulled_column_by_column() {
    let attribute = |shader_location: u32| VertexAttribute {
        format: VertexFormat::Float32x4,
        offset: 16 * u64::from(shader_location),
        shader_location,
    };
    let attributes = (0..5).map(attribute).collect();
    let buffer = VertexBuffer { array_stride: 80, step_mode: VertexStepMode::Vertex, attributes };
    let shader = Shader::from_wgsl(COMPOSITES).unwrap();
    let (vertex, fragment) = Stage::both(pipeline(&shader).vertex_buffers([buffer]));
    let drawn = vertex.draw(&Bindings::vertex_buffers([bytes(ATTRIBUTES)]), [(0, 0)]);
    check_composites(drawn.unwrap().remove(0), &fragment);
}

#[test]
fn builtins_blend_sources_and_colliding_names_survive() {
    let shader = Shader::from_wgsl(
        "enable dual_source_blending;
         struct Between {
             @builtin(position) @invariant position: vec4f, @location(2) varyings: f32,
         }
         struct Blend {
             @location(0) @blend_src(1) factor: vec4f, @location(0) @blend_src(0) member: vec4f,
         }
         fn vs_inner(vertex: u32) -> f32 { return f32(vertex); }
         @vertex fn vs(@builtin(instance_index) vertex_index: u32) -> Between {
             return Between(vec4f(), vs_inner(vertex_index));
         }
         @fragment fn fs(@builtin(front_facing) position: bool, in: Between) -> Blend {
             return Blend(vec4f(in.varyings), select(vec4f(), in.position, position));
         }",
    )
    .unwrap();
    let (vertex, fragment) = Stage::both(pipeline(&shader));
    assert!(vertex.program.signature.outputs.iter().any(|output| output.has("invariant")));
    let drawn = vertex.draw(&Bindings::default(), [(0, 5), (1, 5), (2, 5)]).unwrap();
    let inputs = quad(&drawn, 8.0, [0.5, 1.5]).remove(0).with("front_facing", 1_u8);
    let finished = fragment.run(&Bindings::default(), &[vec![inputs]]).unwrap();
    let expected = Values::default()
        .with("color(0)", [0.5_f32, 1.5, 0.5, 1.0])
        .with("color(0)index(1)", [5_f32; 4]);
    assert_eq!(finished.lanes[0].outputs, expected);
}
