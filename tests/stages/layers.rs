//! `Layer` and `ViewportIndex` from a geometry stage reach the targets that have them.

use naga_pipeline::{
    CompiledRender, GeometryOutput, MslTarget, PrimitiveState, RenderPipeline, Shader, SpirvTarget,
    reflection::{Reflection, Role, Steps},
    stage::PrimitiveKind,
    wgpu::{Layout, Target},
    wgpu_types::PrimitiveTopology,
};

use crate::{
    gpu::Gpu,
    host::{Bindings, Stage},
    modules::says,
    native::vk,
    scene::{Input, Scene},
    spirv,
};

const POINTS: u32 = 2;

/// The layer and viewport of each point that either shader emits.
const EXPECTED: [[u32; 2]; 6] = [[0, 1], [1, 1], [2, 1], [3, 2], [4, 2], [5, 2]];

const GEOMETRY: &str = "
    layout(points) in;
    layout(points, max_vertices = 3) out;
    void main() {
        for (int i = 0; i < 3; i++) {
            gl_Position = gl_in[0].gl_Position;
            gl_Layer = 3 * gl_PrimitiveIDIn + i;
            gl_ViewportIndex = gl_PrimitiveIDIn + 1;
            EmitVertex();
        }
    }";

const WGSL: &str = "
    struct Vertex { @builtin(position) at: vec4f }
    struct Emitted { vertices: array<Vertex, 1>, layer: u32, viewport_index: u32 }
    @vertex fn vs() -> Vertex { return Vertex(vec4f(0, 0, 0, 1)); }
    fn gs(vertices: array<Vertex, 1>, primitive_id: u32, invocation_id: u32) -> Emitted {
        return Emitted(vertices, 3 * primitive_id + invocation_id, primitive_id + 1);
    }";

fn for_each_language(check: impl Fn(RenderPipeline<'_>)) {
    let sources = [
        ("vert", "void main() { gl_Position = vec4(0, 0, 0, 1); }"),
        ("geom", GEOMETRY),
        ("frag", "layout(location = 0) out vec4 color; void main() { color = vec4(1); }"),
    ];
    Scene::new(&sources, Input::Primitives(vk::PrimitiveTopology::POINT_LIST), POINTS)
        .with_pipeline(&check);

    let shader = Shader::from_wgsl(WGSL).unwrap();
    check(
        RenderPipeline::new(shader.entry("vs").unwrap())
            .geometry(shader.primitive_entry(PrimitiveKind::Geometry, "gs").unwrap())
            .topology(PrimitiveTopology::PointList)
            .primitives(PrimitiveState {
                geometry_output: Some(GeometryOutput::Points),
                geometry_invocations: Some(3),
                ..Default::default()
            }),
    );
}

/// Stage `index`, whose scratch buffer the harness binds as if it were the shader's own.
fn metal_stage(compiled: &CompiledRender<String>, index: usize) -> Stage {
    let mut own: Reflection = compiled.reflection.clone();
    own.stages = vec![own.stages.swap_remove(index)];
    let of_steps = own.stages[0].resources.iter_mut().filter(|each| each.role == Role::Steps);
    of_steps.for_each(|resource| resource.role = Role::Shader);
    Stage::new(compiled.compute.get(index).unwrap_or(&compiled.vertex), &own)
}

#[test]
fn metal_gets_their_values() {
    for_each_language(|pipeline| {
        let compiled = pipeline.to_msl(&MslTarget::default()).unwrap();
        let steps = compiled.reflection.steps.as_ref().unwrap();
        let mut scratch = Steps::header([POINTS, 1, 0, 0, 0], None, POINTS).to_vec();
        scratch.resize(steps.scratch_bytes(POINTS).unwrap() as usize / 4, 0xdead_beef);
        let mut bindings = Bindings::default()
            .words(steps.index_binding, [0])
            .words(steps.scratch_binding, scratch);
        for (index, [count, ..]) in steps.workgroups(POINTS).enumerate() {
            let finished = metal_stage(&compiled, index).dispatch(&bindings, count).unwrap();
            bindings.buffers.extend(finished.buffers);
        }

        let scratch: Vec<u32> =
            bytemuck::pod_collect_to_vec(&bindings.buffers[&steps.scratch_binding]);
        let drawn = scratch[Steps::DRAW_OFFSET as usize / 4];
        let vertex = metal_stage(&compiled, compiled.compute.len());
        let outputs = vertex.draw(&bindings, (0..drawn).map(|index| (index, 0))).unwrap();
        let names = ["render_target_array_index", "viewport_array_index"];
        let found: Vec<_> =
            outputs.iter().map(|each| names.map(|name| each.get::<u32>(name))).collect();
        assert_eq!(found, EXPECTED);
    });
}

#[test]
fn in_spirv_they_are_builtins_of_the_final_vertex_stage() {
    for_each_language(|pipeline| {
        let compiled = pipeline.to_spirv(&SpirvTarget::default()).unwrap();
        compiled.compute.iter().for_each(|stage| spirv::validate(&stage.code));
        spirv::validate(&compiled.vertex.code);
        let text = spirv::disassemble(&compiled.vertex.code);
        for builtin in ["BuiltIn Layer", "BuiltIn ViewportIndex"] {
            let decoration = text.lines().find(|line| line.ends_with(builtin));
            let variable = decoration.expect(builtin).split_whitespace().nth(1).unwrap();
            assert!(text.contains(&format!("OpStore {variable} ")), "{builtin} in:\n{text}");
        }
    });
}

#[test]
fn wgsl_and_wgpu_refuse_them_by_name() {
    let target = Target::new(Gpu::get().device, Layout::default());
    for_each_language(|pipeline| {
        says(pipeline.to_wgsl(), "the builtin `layer`");
        says(target.naga(&pipeline), "layer");
        says(target.spirv(&pipeline), "layer");
    });
}
