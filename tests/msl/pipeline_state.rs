//! The fixed sample mask, the point size and the depth clamp, by what the stages give.

use naga_pipeline::{
    ClipSpace, DepthClamp, MslTarget, RenderPipeline, Shader, SingleStage,
    wgpu_types::{MultisampleState, PrimitiveTopology},
};

use crate::{
    argument_buffers::assert_says,
    host::{Bindings, Stage},
    metal::{Finished, Values},
};

fn shader() -> Shader {
    let wgsl = "
        @vertex fn vs() -> @builtin(position) vec4f { return vec4f(1, 2, 3, 4); }

        @fragment fn plain() -> @location(0) vec4f { return vec4f(0.5); }

        struct Masked { @location(0) seen: u32, @builtin(sample_mask) keep: u32 }
        @fragment fn masking(@builtin(sample_mask) covered: u32) -> Masked {
            return Masked(covered, 0xc);
        }

        @group(0) @binding(3) var<storage, read_write> count: atomic<u32>;
        @fragment fn counting() { atomicAdd(&count, 1u); }

        @fragment fn deep(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 { return at.z; }
    ";
    Shader::from_wgsl(wgsl).unwrap()
}

/// Runs `fragment` under the mask 0b0101, once for each of `coverages`.
fn masked(fragment: Option<&str>, coverages: &[u32]) -> Finished {
    let shader = shader();
    let pipeline = RenderPipeline::new(shader.entry("vs").unwrap())
        .fragment(fragment.map(|name| shader.entry(name).unwrap()))
        .multisample(MultisampleState { count: 4, mask: 0b0101, ..MultisampleState::default() });
    let lane = |&coverage: &u32| vec![Values::default().with("sample_mask", coverage)];
    let lanes: Vec<_> = coverages.iter().map(lane).collect();
    Stage::both(pipeline).1.run(&Bindings::default().words(3, [0]), &lanes).unwrap()
}

#[test]
fn the_fixed_mask_is_added_as_an_output() {
    let outputs = &masked(Some("plain"), &[0b1111]).lanes[0].outputs;
    assert_eq!(outputs.get::<u32>("sample_mask"), 0b0101);
    assert_eq!(outputs.get::<[f32; 4]>("color(0)"), [0.5; 4]);
}

#[test]
fn the_fixed_mask_narrows_the_shaders_own_mask_and_its_input() {
    let outputs = &masked(Some("masking"), &[0b0011]).lanes[0].outputs;
    assert_eq!(outputs.get::<u32>("color(0)"), 0b0001);
    assert_eq!(outputs.get::<u32>("sample_mask"), 0b0100);
}

#[test]
fn a_depth_only_pipeline_gets_a_stage_for_its_mask() {
    let outputs = &masked(None, &[0b1111]).lanes[0].outputs;
    assert_eq!(*outputs, Values::default().with("sample_mask", 0b0101_u32));
}

#[test]
fn a_fragment_with_no_sample_left_writes_nothing() {
    assert_eq!(masked(Some("counting"), &[0b1111, 0b1010, 0b0100, 0b0010]).words(3), [2]);
}

#[test]
fn only_points_have_a_size() {
    let shader = shader();
    let outputs = |topology| {
        let pipeline = RenderPipeline::new(shader.entry("vs").unwrap()).topology(topology);
        Stage::vertex(pipeline).draw(&Bindings::default(), [(0, 0)]).unwrap().remove(0)
    };
    let position = Values::default().with("position", [1_f32, 2.0, 3.0, 4.0]);
    assert_eq!(outputs(PrimitiveTopology::TriangleList), position);
    assert_eq!(outputs(PrimitiveTopology::PointList), position.with("point_size", 1_f32));
}

#[test]
fn depth_is_clamped_to_the_range_of_the_draw() {
    let shader = shader();
    let depths = |clamp| {
        let pipeline = RenderPipeline::new(shader.entry("vs").unwrap())
            .fragment(shader.entry("deep").unwrap())
            .depth_clamp(clamp);
        let mut bindings = Bindings::default();
        bindings.parameters = bindings.parameters.depth_range(0.75, 0.25);
        let lane = |z: f32| vec![Values::default().with("position", [0.0, 0.0, z, 1.0])];
        let finished = Stage::both(pipeline).1.run(&bindings, &[-1.0, 0.5, 2.0].map(lane)).unwrap();
        finished.lanes.iter().map(|lane| lane.outputs.get("depth(any)")).collect::<Vec<f32>>()
    };
    assert_eq!(depths(DepthClamp::Runtime), [0.25, 0.5, 0.75]);
    assert_eq!(depths(DepthClamp::Off), [-1.0, 0.5, 2.0]);
}

#[test]
fn a_mesh_stage_refuses_another_clip_space() {
    let shader = Shader::from_wgsl(
        "enable wgpu_mesh_shader;
         struct Vertex { @builtin(position) position: vec4f }
         struct Triangle { @builtin(triangle_indices) indices: vec3u }
         struct Mesh {
             @builtin(vertices) vertices: array<Vertex, 3>,
             @builtin(primitives) triangles: array<Triangle, 1>,
             @builtin(vertex_count) vertex_count: u32,
             @builtin(primitive_count) triangle_count: u32,
         }
         var<workgroup> built: Mesh;
         @mesh(built) @workgroup_size(1) fn ms() { built.vertex_count = 3; }",
    )
    .unwrap();
    let compile = |flip_y| {
        SingleStage::new(shader.entry("ms").unwrap())
            .clip_space(ClipSpace { flip_y, ..ClipSpace::default() })
            .to_msl(&MslTarget::default())
    };
    compile(false).unwrap();
    assert_says(&compile(true).unwrap_err(), "the clip space of a mesh stage");
}
