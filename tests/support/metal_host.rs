//! Plays the Metal application: binds and runs compiled stages by nothing but their reflection.

use std::collections::BTreeMap;

use naga_pipeline::{
    CompiledStage, ComputePipeline, MslTarget, Reflection, RenderPipeline, Robustness, Shader,
    SingleStage,
    naga::ResourceBinding,
    passes::parameters::{self, Placement},
    reflection::{Parameters, Residency, Resource, ResourceKind, Role, Slot, StageReflection},
};

use crate::{
    metal::{Fault, Finished, Program, Resources, TextureSize, Values, check_link},
    modules::validate_after,
};

/// What the application has, by `@binding`. No two of the tests' groups share one.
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

/// The harness knows what is in argument buffers by numbers from this on.
pub const FIRST_ELEMENT: u32 = 200;

impl Bindings {
    pub fn words(mut self, binding: u32, words: impl IntoIterator<Item = u32>) -> Self {
        self.buffers.insert(binding, bytes(words));
        self
    }

    pub fn vertex_buffers(buffers: impl IntoIterator<Item = Vec<u8>>) -> Self {
        Self { vertex_buffers: buffers.into_iter().collect(), ..Self::default() }
    }

    /// Writes `resource` into the argument buffer at `slot`. For a single buffer, gives its key.
    fn encode(
        &self,
        resource: &Resource,
        bound: &mut Resources,
        slot: u32,
        offset: u32,
    ) -> Option<u32> {
        fn add<T>(all: &mut BTreeMap<u32, T>, new: T) -> u32 {
            let key = all.keys().next_back().map_or(0, |last| last + 1).max(FIRST_ELEMENT);
            all.insert(key, new);
            key
        }
        let binding = &resource.binding;
        let is_buffer =
            matches!(resource.kind, ResourceKind::UniformBuffer | ResourceKind::StorageBuffer(_));
        let keys: Vec<u32> = match (resource.kind, resource.count) {
            (ResourceKind::Sampler, count) => (0..count.unwrap_or(1)).collect(),
            (_, None) if is_buffer => vec![add(&mut bound.buffers, self.buffers[binding].clone())],
            _ if is_buffer => self.buffer_arrays[binding]
                .iter()
                .map(|each| add(&mut bound.buffers, each.clone()))
                .collect(),
            _ => {
                self.textures[binding].iter().map(|&each| add(&mut bound.textures, each)).collect()
            }
        };
        let (table, ids) =
            (bound.buffers.entry(slot).or_default(), bytes(keys.iter().map(|&key| u64::from(key))));
        let range = offset as usize..offset as usize + ids.len();
        table.resize(table.len().max(range.end), 0);
        table[range].copy_from_slice(&ids);
        let offsets = (offset..).step_by(8).map(|offset| (slot, offset));
        bound.addresses.extend(offsets.zip(keys.iter().copied()).filter(|_| is_buffer));
        (is_buffer && resource.count.is_none()).then(|| keys[0])
    }

    fn parameter_bytes(&self, layout: &parameters::Layout, resources: &[Resource]) -> Vec<u8> {
        let at = |&binding| {
            let own =
                resources.iter().find(|each| each.role == Role::Shader && each.binding == binding);
            ResourceBinding { group: own.map_or(0, |resource| resource.group), binding }
        };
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

    pub fn alone(stage: SingleStage<'_>, target: &MslTarget) -> Self {
        let msl = stage.inspect(&validate_after).to_msl(target).unwrap();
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
        let (resources, keys) = self.bind(bindings);
        let mut finished = self.program.run(&resources, groups)?;
        let by_binding =
            keys.into_iter().map(|(binding, key)| (binding, finished.buffers[&key].clone()));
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

    /// Also gives, by `@binding`, where each of the shader's own buffers is among the bound ones.
    fn bind(&self, bindings: &Bindings) -> (Resources, BTreeMap<u32, u32>) {
        let (mut bound, mut keys) = (Resources::default(), BTreeMap::new());
        let metal = self.reflection.metal.as_ref().unwrap();
        for buffer in &metal.argument_buffers {
            bound.buffers.insert(buffer.slot.into(), vec![0; buffer.size as usize]);
        }
        let parameters = || {
            bindings.parameter_bytes(
                &self.parameters.as_ref().unwrap().layout,
                &self.reflection.resources,
            )
        };
        for resource in self.reflection.resources.iter().filter(|each| each.used) {
            let binding = &resource.binding;
            let mut encode = |slot: u8, offset| {
                let is_listed =
                    |each: &Residency| (each.group, each.binding) == (resource.group, *binding);
                let is_resident = metal.resident.iter().any(is_listed);
                assert_eq!(is_resident, resource.kind != ResourceKind::Sampler, "{resource:?}");
                let key = bindings.encode(resource, &mut bound, slot.into(), offset);
                keys.extend(key.map(|key| (*binding, key)));
            };
            let (slot, bytes) = match (resource.role, resource.kind, resource.slot) {
                (_, _, Slot::Sampler(_)) => continue,
                (_, _, Slot::Texture(slot)) => {
                    let count = resource.count.unwrap_or(1) as usize;
                    let textures = bindings.textures[binding][..count].iter().copied();
                    bound.textures.extend((slot.into()..).zip(textures));
                    continue;
                }
                (_, _, Slot::Argument { buffer, offset, .. }) => {
                    encode(buffer, offset);
                    continue;
                }
                (_, _, Slot::Buffer(slot)) if resource.count.is_some() => {
                    encode(slot, 0);
                    continue;
                }
                (Role::Shader, _, Slot::Buffer(slot)) => {
                    keys.insert(*binding, slot.into());
                    (slot, bindings.buffers[binding].clone())
                }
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
        (bound, keys)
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
