//! The MSL of every step runs on the CPU, with each buffer ending at a guard page.

use naga_pipeline::{
    CompiledRender, CompiledStage, MslTarget, SpirvTarget,
    naga::ResourceBinding,
    reflection::{Reflection, Role, Steps},
    wgpu_types::IndexFormat,
};

use crate::{
    geometry::{shrunk, sprites, table, with_restarts},
    host::{Bindings, Stage, bytes},
    metal::Values,
    native::vk::PrimitiveTopology,
    scene::Scene,
    tessellation::shared_work,
};

/// The harness knows one group, so the added bindings go behind the shaders' own.
const ADDED: ResourceBinding = ResourceBinding { group: 0, binding: 1 };

struct Programs {
    steps: Steps,
    compute: Vec<Stage>,
    vertex: Stage,
}

impl Programs {
    fn new(scene: &Scene) -> Self {
        let msl =
            scene.with_pipeline(|pipeline| pipeline.pull_from(ADDED).to_msl(&MslTarget::default()));
        let CompiledRender { compute, vertex, reflection, .. } = msl.unwrap();
        let stage = |(index, code): (usize, &CompiledStage<String>)| {
            let mut own: Reflection = reflection.clone();
            own.stages = vec![own.stages.swap_remove(index)];
            // The harness binds the steps' buffers by their bindings, as it does the shader's own.
            let of_steps =
                own.stages[0].resources.iter_mut().filter(|each| each.role == Role::Steps);
            of_steps.for_each(|resource| resource.role = Role::Shader);
            Stage::new(code, &own)
        };
        Self {
            steps: reflection.steps.clone().unwrap(),
            vertex: stage((compute.len(), &vertex)),
            compute: compute.iter().enumerate().map(stage).collect(),
        }
    }

    /// Runs the steps on a scratch buffer of `words`, and then the first vertices of the draw.
    fn run(&self, scene: &Scene, words: usize) -> (Vec<u32>, Vec<Values>) {
        let mut scratch = vec![0xdead_beef; words];
        scratch[..8].copy_from_slice(&scene.header(scene.capacity()));
        let at = self.steps.scratch_binding;
        let mut bindings = Bindings::vertex_buffers([bytes(scene.positions.clone())])
            .words(0, [0; 4])
            .words(self.steps.index_binding, scene.index_words())
            .words(at, scratch);
        for (stage, [count, ..]) in self.compute.iter().zip(self.steps.workgroups(scene.capacity()))
        {
            let finished = stage.dispatch(&bindings, count).unwrap();
            bindings.buffers.extend(finished.buffers);
        }
        let scratch: Vec<u32> = bytemuck::pod_collect_to_vec(&bindings.buffers[&at]);
        let [vertices, instances] =
            [0, 1].map(|word| scratch[Steps::DRAW_OFFSET as usize / 4 + word]);
        let indices =
            (0..instances).flat_map(|instance| (0..vertices).map(move |vertex| (vertex, instance)));
        (scratch, self.vertex.draw(&bindings, indices.take(300)).unwrap())
    }
}

/// Gives the outputs of the first vertices.
fn assert_runs_as_on_vulkan(scene: &Scene) -> Vec<Values> {
    let spirv = scene.with_pipeline(|pipeline| pipeline.to_spirv(&SpirvTarget::default())).unwrap();
    let expected = scene.run(spirv, scene.capacity()).1;
    let programs = Programs::new(scene);
    let (scratch, vertices) = programs.run(scene, expected.len());
    for (word, (&ours, &theirs)) in scratch.iter().zip(&expected).enumerate() {
        let is_rounding =
            ours > 1 << 24 && (f32::from_bits(ours) - f32::from_bits(theirs)).abs() < 1e-5;
        assert!(ours == theirs || is_rounding, "word {word}: {ours:#x} for {theirs:#x}");
    }
    // A host that binds too little gets a wrong picture, and no stray access.
    programs.run(scene, expected.len() / 3);
    vertices
}

#[test]
fn a_geometry_step() {
    let vertices = assert_runs_as_on_vulkan(&sprites());
    // The first triangle is that of point 1 and invocation 1.
    let [x, y, ..] = vertices[2].get::<[f32; 4]>("position");
    assert!(
        (x - (0.21 - 0.66 + 0.05)).abs() < 1e-5 && (y - (-0.61 + 0.31)).abs() < 1e-5,
        "{x}, {y}"
    );
}

#[test]
fn a_control_step_with_a_barrier() {
    let vertices = assert_runs_as_on_vulkan(&shared_work());
    for vertex in vertices {
        let [x, y, z, w] = vertex.get::<[f32; 4]>("position");
        assert!(
            (-0.55..0.0).contains(&x) && (-0.6..-0.1).contains(&y) && [z, w] == [0.5, 1.0],
            "{x}, {y}"
        );
    }
}

#[test]
fn strips_with_restarts() {
    let scene = table(PrimitiveTopology::TRIANGLE_STRIP, "triangles");
    let vertices = assert_runs_as_on_vulkan(&with_restarts(scene, IndexFormat::Uint16));
    // The first strip that is long enough has the vertices 3, 5 and 7, and each gets two triangles.
    let ids: Vec<_> =
        vertices.iter().step_by(6).take(3).map(|each| each.get::<f32>("user(loc0)")).collect();
    assert_eq!(ids, [3.0, 5.0, 7.0]);
}

#[test]
fn a_geometry_stage_behind_tessellation() {
    let vertices = assert_runs_as_on_vulkan(&shrunk());
    // Each invocation has room for three triangles, and emits one.
    let is_drawn = |vertex: &Values| vertex.get::<[f32; 4]>("position")[2] < 1.0;
    assert!(vertices.iter().enumerate().all(|(index, vertex)| is_drawn(vertex) == (index % 9 < 3)));
}

#[test]
fn indices_past_either_buffer_reach_no_other_memory() {
    let mut scene = shared_work();
    let indices = scene.indices.as_mut().unwrap();
    indices.values.truncate(40);
    indices.values[3..6].copy_from_slice(&[0xffff, 0x8000, 0]);
    indices.base_vertex = -1;
    let programs = Programs::new(&scene);
    let words = programs.steps.scratch_bytes(scene.capacity()).unwrap() as usize / 4;
    for first in [3, u32::MAX - 69] {
        scene.vertices = first..first + 69;
        // Each of the six patches has a ring of 140 triangles around 6.
        assert_eq!(programs.run(&scene, words).0[Steps::DRAW_OFFSET as usize / 4], 6 * 146 * 3);
    }
}
