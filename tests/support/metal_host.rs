//! Plays the Metal application: binds and runs compiled stages by nothing but their reflection.

use std::collections::BTreeMap;

use naga_pipeline::{
    CompiledStage, ComputePipeline, MslTarget, Reflection, RenderPipeline, Robustness, Shader,
    naga::ResourceBinding,
    passes::parameters::{self, Placement},
    reflection::{Parameters, ResourceKind, Role, Slot, StageReflection},
};

use crate::{
    metal::{Fault, Finished, Program, Resources, TextureSize, Values, check_link},
    modules::validate_after,
};

/// What the application has, by `@binding`. The tests' shaders use one group.
#[derive(Clone, Default)]
pub struct Bindings {
    pub buffers: BTreeMap<u32, Vec<u8>>,
    pub buffer_arrays: BTreeMap<u32, Vec<Vec<u8>>>,
    /// One texture, or those of a binding array.
    pub textures: BTreeMap<u32, Vec<TextureSize>>,
    pub vertex_buffers: Vec<Vec<u8>>,
    pub immediates: Vec<u8>,
    /// The runtime parameters other than sizes.
    pub parameters: parameters::Values,
}

/// The harness knows the elements of a binding array by numbers from this on.
pub const FIRST_ELEMENT: u32 = 200;

impl Bindings {
    pub fn words(mut self, binding: u32, words: impl IntoIterator<Item = u32>) -> Self {
        self.buffers.insert(binding, bytes(words));
        self
    }

    pub fn vertex_buffers(buffers: impl IntoIterator<Item = Vec<u8>>) -> Self {
        Self { vertex_buffers: buffers.into_iter().collect(), ..Self::default() }
    }

    fn parameter_bytes(&self, layout: &parameters::Layout) -> Vec<u8> {
        let at = |&binding| ResourceBinding { group: 0, binding };
        let mut values = self.parameters.clone();
        for (binding, bytes) in &self.buffers {
            values = values.buffer_size(at(binding), bytes.len() as u32);
        }
        for (binding, buffers) in &self.buffer_arrays {
            let sizes: Vec<_> = buffers.iter().map(|bytes| bytes.len() as u32).collect();
            values = values.buffer_array_sizes(at(binding), &sizes);
        }
        for (index, bytes) in (0..).zip(&self.vertex_buffers) {
            values = values.vertex_buffer_size(index, bytes.len() as u32);
        }
        layout.bytes(&values).unwrap()
    }
}

pub fn bytes<T: bytemuck::Pod>(values: impl IntoIterator<Item = T>) -> Vec<u8> {
    bytemuck::cast_slice(&values.into_iter().collect::<Vec<T>>()).to_vec()
}

impl Finished {
    pub fn words(&self, binding: u32) -> Vec<u32> {
        self.buffers[&binding].chunks(4).map(bytemuck::pod_read_unaligned).collect()
    }
}

pub struct Stage {
    pub program: Program,
    pub reflection: StageReflection,
    parameters: Option<Parameters>,
}

impl Stage {
    pub fn new(compiled: &CompiledStage<String>, pipeline: &Reflection) -> Self {
        let program = Program::compile(&compiled.code);
        let reflection = pipeline.stage(compiled.stage).unwrap().clone();
        assert_eq!(program.signature.name, reflection.entry_point);
        assert_eq!(Some(program.signature.version), reflection.language_version);
        Self { program, reflection, parameters: pipeline.parameters.clone() }
    }

    /// The entry point `main` of `wgsl`.
    pub fn kernel(wgsl: &str, robustness: Robustness) -> Self {
        Self::kernel_of(&Shader::from_wgsl(wgsl).unwrap(), robustness)
    }

    pub fn kernel_of(shader: &Shader, robustness: Robustness) -> Self {
        let pipeline = ComputePipeline::new(shader.entry("main").unwrap()).robustness(robustness);
        let msl = pipeline.inspect(&validate_after).to_msl(&MslTarget::default()).unwrap();
        Self::new(&msl.stage, &msl.reflection)
    }

    pub fn vertex(pipeline: RenderPipeline<'_>) -> Self {
        let msl = pipeline.inspect(&validate_after).to_msl(&MslTarget::default()).unwrap();
        Self::new(&msl.vertex, &msl.reflection)
    }

    /// The vertex and the fragment stage.
    pub fn both(pipeline: RenderPipeline<'_>) -> (Self, Self) {
        let msl = pipeline.inspect(&validate_after).to_msl(&MslTarget::default()).unwrap();
        let vertex = Self::new(&msl.vertex, &msl.reflection);
        let fragment = Self::new(&msl.fragment.unwrap(), &msl.reflection);
        check_link(&vertex.program.signature, &fragment.program.signature).unwrap();
        (vertex, fragment)
    }

    /// Runs `groups` of lanes. The buffers come back by `@binding`.
    pub fn run(&self, bindings: &Bindings, groups: &[Vec<Values>]) -> Result<Finished, Fault> {
        let mut finished = self.program.run(&self.bind(bindings), groups)?;
        let own = self.reflection.resources.iter().filter(|each| each.role == Role::Shader);
        let by_binding = own.filter_map(|resource| match resource.slot {
            Slot::Buffer(slot) => Some((resource.binding, finished.buffers.remove(&slot.into())?)),
            _ => None,
        });
        finished.buffers = by_binding.collect();
        Ok(finished)
    }

    /// Runs `count` workgroups along x.
    pub fn dispatch(&self, bindings: &Bindings, count: u32) -> Result<Finished, Fault> {
        let [width, 1, 1] = self.reflection.workgroup_size.unwrap() else { panic!("not along x") };
        let lane = |group: u32, lane: u32| {
            Values::default()
                .with("thread_index_in_threadgroup", lane)
                .with("thread_position_in_threadgroup", [lane, 0, 0])
                .with("threadgroup_position_in_grid", [group, 0, 0])
                .with("thread_position_in_grid", [group * width + lane, 0, 0])
        };
        let group = |group| (0..width).map(|index| lane(group, index)).collect();
        self.run(bindings, &(0..count).map(group).collect::<Vec<_>>())
    }

    /// The outputs for each pair of vertex and instance index.
    pub fn draw(
        &self,
        bindings: &Bindings,
        indices: impl IntoIterator<Item = (u32, u32)>,
    ) -> Result<Vec<Values>, Fault> {
        let lane = |(vertex, instance): (u32, u32)| {
            vec![Values::default().with("vertex_id", vertex).with("instance_id", instance)]
        };
        let finished = self.run(bindings, &indices.into_iter().map(lane).collect::<Vec<_>>())?;
        Ok(finished.lanes.into_iter().map(|lane| lane.outputs).collect())
    }

    fn bind(&self, bindings: &Bindings) -> Resources {
        let mut bound = Resources::default();
        let parameters = || bindings.parameter_bytes(&self.parameters.as_ref().unwrap().layout);
        for resource in &self.reflection.resources {
            let binding = &resource.binding;
            let (slot, bytes) = match (resource.role, resource.kind, resource.slot) {
                (_, _, Slot::Sampler(_)) => continue,
                (_, _, Slot::Texture(slot)) => {
                    bound.textures.insert(slot.into(), bindings.textures[binding][0]);
                    continue;
                }
                (
                    _,
                    ResourceKind::Texture | ResourceKind::StorageTexture(_),
                    Slot::Buffer(slot),
                ) => {
                    let textures = &bindings.textures[binding];
                    bound.textures.extend((FIRST_ELEMENT..).zip(textures.iter().copied()));
                    (slot, bytes((u64::from(FIRST_ELEMENT)..).take(textures.len())))
                }
                (_, ResourceKind::Sampler, Slot::Buffer(slot)) => {
                    (slot, bytes(0..u64::from(resource.count.unwrap())))
                }
                (_, _, Slot::Buffer(slot)) if resource.count.is_some() => {
                    let buffers = &bindings.buffer_arrays[binding];
                    bound.buffers.extend((FIRST_ELEMENT..).zip(buffers.iter().cloned()));
                    let end = FIRST_ELEMENT + buffers.len() as u32;
                    bound.buffer_arrays.insert(slot.into(), FIRST_ELEMENT..end);
                    continue;
                }
                (Role::Shader, _, Slot::Buffer(slot)) => (slot, bindings.buffers[binding].clone()),
                (Role::Parameters, _, Slot::Buffer(slot)) => (slot, parameters()),
                (Role::VertexBuffer(index), _, Slot::Buffer(slot)) => {
                    (slot, bindings.vertex_buffers[index as usize].clone())
                }
                (Role::VertexBufferSizes, _, Slot::Buffer(slot)) => {
                    (slot, bytes(bindings.vertex_buffers.iter().map(|each| each.len() as u32)))
                }
                _ => panic!("cannot bind {resource:?}"),
            };
            bound.buffers.insert(slot.into(), bytes);
        }
        if let Some(immediates) = self.reflection.immediates {
            let mut bytes = bindings.immediates.clone();
            bytes.resize(immediates.size as usize, 0);
            if let Some(Placement::Immediates { offset }) =
                self.parameters.as_ref().map(|p| p.placement)
            {
                let parameters = parameters();
                bytes[offset as usize..][..parameters.len()].copy_from_slice(&parameters);
            }
            bound.buffers.insert(immediates.slot.unwrap().into(), bytes);
        }
        bound.threadgroup_lengths.extend(self.reflection.workgroup_memory.iter().map(|v| v.size));
        bound
    }
}

/// The inputs of a quad in the triangle of `vertices`, whose w is 1, with four samples covered.
///
/// Vertex 0 is at (0, 0), and the other two are `legs` pixels along x and along y. The quad's first
/// pixel has its centre at `at`.
pub fn quad(vertices: &[Values], legs: f32, at: [f32; 2]) -> Vec<Values> {
    let pixel = |[dx, dy]: [f32; 2]| {
        let [x, y] = [at[0] + dx, at[1] + dy];
        let mut inputs = Values::default();
        for varying in vertices[0].attributes().filter(|name| name.starts_with("user")) {
            let component = |vertex: usize, index: usize| -> f32 {
                bytemuck::pod_read_unaligned(&vertices[vertex].0[varying][4 * index..][..4])
            };
            let interpolated = (0..vertices[0].0[varying].len() / 4).map(|index| {
                match [0, 1, 2].map(|vertex| component(vertex, index)) {
                    // This keeps the bits of an integer.
                    [a, b, c] if a.to_bits() == b.to_bits() && b.to_bits() == c.to_bits() => a,
                    [a, b, c] => a + (b - a) * x / legs + (c - a) * y / legs,
                }
            });
            inputs.0.insert(varying.to_owned(), bytes(interpolated));
        }
        inputs.with("position", [x, y, 0.5, 1.0]).with("sample_mask", 0b1111_u32)
    };
    [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(pixel).into()
}
