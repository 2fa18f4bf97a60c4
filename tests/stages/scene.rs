//! Draws the same GLSL with the driver's own stages and with emulated ones.
//!
//! The emulated draw follows nothing but the reflection, as an engine would.

use std::{collections::BTreeMap, fs, ops::Range, path::Path};

use naga_pipeline::{
    CompiledRender, CompiledStage, DomainOrigin, PrimitiveState, RenderPipeline, Shader,
    SpirvTarget, VertexBuffer,
    naga::ShaderStage,
    reflection::{IndexData, Steps},
    stage::PrimitiveKind,
    wgpu_types::{IndexFormat, PrimitiveTopology, VertexAttribute, VertexFormat},
};

use crate::{
    glsl,
    gpu::{self, Binding, Gpu},
    modules::validate_after,
    native::{self, Native, vk},
    spirv,
};

const SIZE: u32 = 128;

/// The words of the buffer at set 0 and binding 0, which any stage may count in.
const COUNTERS: usize = 4;

pub type Picture = Vec<[f32; 4]>;

#[derive(Clone)]
pub struct Scene {
    /// By file extension.
    stages: BTreeMap<&'static str, Vec<u8>>,
    pub input: Input,
    pub origin: DomainOrigin,
    /// One `vec2` for each vertex, at location 0.
    pub positions: Vec<[f32; 2]>,
    pub indices: Option<Indices>,
    pub vertices: Range<u32>,
    pub instances: Range<u32>,
}

#[derive(Clone, Copy)]
pub enum Input {
    Patches(u32),
    Primitives(vk::PrimitiveTopology),
}

#[derive(Clone)]
pub struct Indices {
    pub format: IndexFormat,
    pub values: Vec<u32>,
    pub base_vertex: i32,
}

impl Indices {
    pub fn words(&self) -> Vec<u32> {
        let pair =
            |pair: &[u32]| pair.iter().rev().fold(0, |word, &index| word << 16 | index & 0xffff);
        match self.format {
            IndexFormat::Uint32 => self.values.clone(),
            IndexFormat::Uint16 => self.values.chunks(2).map(pair).collect(),
        }
    }
}

/// What a draw leaves behind.
pub struct Drawn {
    pub picture: Picture,
    pub counters: Vec<u32>,
}

impl Scene {
    pub fn new(sources: &[(&'static str, &str)], input: Input, vertices: u32) -> Self {
        let compile = |&(stage, source)| {
            (stage, glsl::compile_with(stage, source, &["--target-env", "vulkan1.1"]))
        };
        Self {
            stages: sources.iter().map(compile).collect(),
            input,
            origin: DomainOrigin::UpperLeft,
            positions: Vec::new(),
            indices: None,
            vertices: 0..vertices,
            instances: 0..1,
        }
    }

    /// A folder of `tests/cases`.
    pub fn case(name: &str, input: Input, vertices: u32) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name);
        let read =
            |stage| Some((stage, fs::read_to_string(folder.join(format!("main.{stage}"))).ok()?));
        let sources: Vec<_> =
            ["vert", "tesc", "tese", "geom", "frag"].into_iter().filter_map(read).collect();
        let sources: Vec<_> = sources.iter().map(|(stage, text)| (*stage, text.as_str())).collect();
        Self { instances: 0..2, ..Self::new(&sources, input, vertices) }
    }

    /// Replaces a stage by SPIR-V from elsewhere.
    pub fn with_stage(mut self, stage: &'static str, module: Vec<u8>) -> Self {
        self.stages.insert(stage, module);
        self
    }

    pub fn optimized(mut self) -> Self {
        self.stages.values_mut().for_each(|module| *module = glsl::optimize(module));
        self
    }

    pub fn with_pipeline<T>(&self, action: impl FnOnce(RenderPipeline<'_>) -> T) -> T {
        let shaders: BTreeMap<_, _> = self
            .stages
            .iter()
            .map(|(&stage, bytes)| (stage, Shader::from_spirv(bytes).unwrap()))
            .collect();
        let between =
            |stage, kind| Some(shaders.get(stage)?.primitive_entry(kind, "main").unwrap());
        let mut pipeline = RenderPipeline::new(shaders["vert"].entry("main").unwrap())
            .fragment(shaders["frag"].entry("main").unwrap())
            .inspect(&validate_after);
        if let Some(control) = between("tesc", PrimitiveKind::Control) {
            pipeline =
                pipeline.tessellation(control, between("tese", PrimitiveKind::Evaluation).unwrap());
        }
        if let Some(geometry) = between("geom", PrimitiveKind::Geometry) {
            pipeline = pipeline.geometry(geometry);
        }
        if !self.positions.is_empty() {
            let attribute =
                VertexAttribute { format: VertexFormat::Float32x2, offset: 0, shader_location: 0 };
            let layout =
                VertexBuffer { array_stride: 8, attributes: vec![attribute], ..Default::default() };
            pipeline = pipeline.vertex_buffers([layout]);
        }
        use vk::PrimitiveTopology as Vk;
        action(match self.input {
            Input::Patches(points) => pipeline.primitives(PrimitiveState {
                patch_control_points: Some(points),
                domain_origin: self.origin,
                ..Default::default()
            }),
            Input::Primitives(topology) => pipeline.topology(match topology {
                Vk::POINT_LIST => PrimitiveTopology::PointList,
                Vk::LINE_LIST | Vk::LINE_LIST_WITH_ADJACENCY => PrimitiveTopology::LineList,
                Vk::LINE_STRIP | Vk::LINE_STRIP_WITH_ADJACENCY => PrimitiveTopology::LineStrip,
                Vk::TRIANGLE_LIST | Vk::TRIANGLE_LIST_WITH_ADJACENCY => {
                    PrimitiveTopology::TriangleList
                }
                _ => PrimitiveTopology::TriangleStrip,
            }),
        })
    }

    pub fn capacity(&self) -> u32 {
        (self.vertices.len() * self.instances.len()) as u32
    }

    pub fn header(&self, capacity: u32) -> [u32; 8] {
        let (count, instances) = (self.vertices.len() as u32, self.instances.len() as u32);
        let (first, first_instance) = (self.vertices.start, self.instances.start);
        match &self.indices {
            None => Steps::header([count, instances, first, first_instance, 0], None, capacity),
            Some(Indices { format, base_vertex, .. }) => Steps::header(
                [count, instances, first, *base_vertex as u32, first_instance],
                Some(IndexData { format: *format, offset: 0 }),
                capacity,
            ),
        }
    }

    pub fn index_words(&self) -> Vec<u32> {
        self.indices.as_ref().map_or(vec![0], Indices::words)
    }

    pub fn native(&self) -> Drawn {
        let driver = Native::get();
        let stages = self.stages.iter().map(|(&stage, module)| match stage {
            "vert" => native::Stage::vertex(module),
            "tesc" => native::Stage::control(module),
            "tese" => native::Stage::evaluation(module),
            "geom" => native::Stage::geometry(module),
            _ => native::Stage::fragment(module),
        });
        let counters = driver.buffer(&[0_u32; COUNTERS]);
        let positions = (!self.positions.is_empty()).then(|| native::VertexBuffer {
            buffer: driver.buffer(&self.positions),
            stride: 8,
            rate: vk::VertexInputRate::VERTEX,
            attributes: vec![(0, vk::Format::R32G32_SFLOAT, 0)],
        });
        let restarts = |indices: &Indices| indices.values.contains(&u32::MAX);
        let drawn = driver.draw(&native::Draw {
            topology: match self.input {
                Input::Patches(points) => native::Topology::Patches(points),
                Input::Primitives(topology) => native::Topology::Primitives(topology),
            },
            primitive_restart: self.indices.as_ref().is_some_and(restarts),
            domain_origin: match self.origin {
                DomainOrigin::UpperLeft => vk::TessellationDomainOrigin::UPPER_LEFT,
                DomainOrigin::LowerLeft => vk::TessellationDomainOrigin::LOWER_LEFT,
            },
            vertex_buffers: positions.into_iter().collect(),
            indices: self.indices.as_ref().map(|indices| native::Indices {
                buffer: driver.buffer(&indices.words()),
                ty: if indices.format == IndexFormat::Uint16 {
                    vk::IndexType::UINT16
                } else {
                    vk::IndexType::UINT32
                },
                base_vertex: indices.base_vertex,
            }),
            bindings: vec![native::Binding::storage(0, 0, &counters)],
            target: native::Target {
                format: vk::Format::R32G32B32A32_SFLOAT,
                size: [SIZE; 2],
                ..Default::default()
            },
            vertices: self.vertices.clone(),
            instances: self.instances.clone(),
            ..native::Draw::new(stages.collect::<Vec<_>>())
        });
        Drawn { picture: drawn.pixels(), counters: counters.read() }
    }

    pub fn emulated(&self) -> Drawn {
        let compiled =
            self.with_pipeline(|pipeline| pipeline.to_spirv(&SpirvTarget::default())).unwrap();
        compiled
            .compute
            .iter()
            .chain([&compiled.vertex])
            .for_each(|stage| spirv::validate(&stage.code));
        self.run(compiled, self.capacity()).0
    }

    /// Also gives the scratch buffer.
    pub fn run<T>(&self, compiled: CompiledRender<T>, capacity: u32) -> (Drawn, Vec<u32>)
    where
        gpu::Stage: From<CompiledStage<T>>,
    {
        let (gpu, reflection) = (Gpu::get(), compiled.reflection);
        let steps = reflection.steps.as_ref().unwrap();
        // What an earlier frame has left must not matter.
        let mut words = vec![0xdead_beef; steps.scratch_bytes(capacity).unwrap() as usize / 4];
        words[..8].copy_from_slice(&self.header(capacity));
        let (scratch, counters) = (gpu.buffer(&words), gpu.buffer(&[0_u32; COUNTERS]));
        let mut shared = vec![Binding::read_only(
            steps.group,
            steps.index_binding,
            &gpu.buffer(&self.index_words()),
        )];
        shared.extend((steps.group > 0).then(|| Binding::storage(0, 0, &counters)));
        for pulled in &reflection.vertex_buffers {
            shared.push(Binding::read_only(
                pulled.group,
                pulled.binding,
                &gpu.buffer(&self.positions),
            ));
        }
        let with = |scratch| [&shared[..], &[scratch]].concat();

        assert_eq!(compiled.compute.len(), steps.dispatches.len());
        for (stage, workgroups) in compiled.compute.into_iter().zip(steps.workgroups(capacity)) {
            assert_eq!(stage.stage, ShaderStage::Compute);
            let bindings = with(Binding::storage(steps.group, steps.scratch_binding, &scratch));
            gpu.dispatch(&gpu::Dispatch { workgroups, ..gpu::Dispatch::new(stage, bindings) });
        }
        let words: Vec<u32> = gpu.read(&scratch);
        let arguments = &words[Steps::DRAW_OFFSET as usize / 4..];
        let image = gpu.draw(&gpu::Draw {
            bindings: with(Binding::read_only(steps.group, steps.scratch_binding, &scratch)),
            topology: steps.topology,
            target: gpu::Target { size: [SIZE; 2], ..Default::default() },
            vertices: arguments[2]..arguments[0],
            instances: arguments[3]..arguments[1],
            ..gpu::Draw::new(compiled.vertex.into(), compiled.fragment.map(gpu::Stage::from))
        });
        (Drawn { picture: image.colors, counters: gpu.read(&counters) }, words)
    }

    #[track_caller]
    pub fn assert_draws_as_native(&self) {
        assert_alike(&self.emulated().picture, &self.native().picture);
    }
}

/// Panics if more than 1% of the lit pixels differ.
#[track_caller]
pub fn assert_alike(ours: &Picture, native: &Picture) {
    let lit = native.iter().filter(|pixel| **pixel != [0.0; 4]).count();
    let differs = |(a, b): &(&[f32; 4], &[f32; 4])| {
        a.iter().zip(*b).any(|(a, b)| (a - b).abs() > 2.0 / 255.0)
    };
    let different = ours.iter().zip(native).filter(differs).count();
    println!("{different} of {lit} lit pixels differ");
    assert!(lit >= 20, "next to nothing was drawn");
    assert!(different * 100 <= lit, "{different} of {lit} lit pixels differ");
}
