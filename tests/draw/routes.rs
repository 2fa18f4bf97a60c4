//! Drawing and dispatching as an application would, through the feature `wgpu`.

use std::ops::Range;

use naga_pipeline::{
    ComputePipeline, RenderPipeline, Result, Shader,
    passes::parameters::Values,
    wgpu::{ComputeDescriptor, DevicePipeline, Fetch, RenderDescriptor},
};

use crate::gpu::{Binding, Gpu, Image, SCALAR_SAMPLE_MASK, Target, is_opengl, tolerating};

/// A vertex stage `vs` whose first triangle covers the target, at depth 0.5.
pub const COVER: &str = "
    @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0.5, 1);
    }";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    Naga,
    Passthrough,
}

/// OpenGL has no passthrough, so there both stand for `to_wgpu`.
pub const ROUTES: [Route; 2] = [Route::Naga, Route::Passthrough];

/// The stages `vs` and, if there is one, `fs`.
pub fn stages(shader: &Shader) -> RenderPipeline<'_> {
    RenderPipeline::new(shader.entry("vs").unwrap()).fragment(shader.entry("fs").ok())
}

/// All of a draw but its shaders.
#[derive(Clone, Debug)]
pub struct Scene<'a> {
    /// All in group 0.
    pub bindings: Vec<Binding>,
    pub vertex_buffers: Vec<Option<wgpu::BufferSlice<'a>>>,
    pub fetch: Fetch,
    pub values: Values,
    pub topology: wgpu::PrimitiveTopology,
    pub sample_mask: u32,
    pub target: Target,
    pub call: Call,
}

/// A draw call.
#[derive(Clone, Debug)]
pub struct Call {
    pub vertices: Vertices,
    pub instances: Range<u32>,
}

#[derive(Clone, Debug)]
pub enum Vertices {
    Range(Range<u32>),
    Indexed { indices: Vec<u32>, base_vertex: i32 },
}

impl Call {
    pub fn of(vertices: Range<u32>) -> Self {
        Self { vertices: Vertices::Range(vertices), instances: 0..1 }
    }
}

impl Default for Scene<'_> {
    fn default() -> Self {
        Self {
            bindings: Vec::new(),
            vertex_buffers: Vec::new(),
            fetch: Fetch::Pulled,
            values: Values::default(),
            topology: Default::default(),
            sample_mask: u32::MAX,
            target: Target::default(),
            call: Call::of(0..3),
        }
    }
}

#[expect(unsafe_code)]
impl Route {
    pub fn render_pipeline(
        self,
        device: &wgpu::Device,
        pipeline: &RenderPipeline<'_>,
        descriptor: &RenderDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::RenderPipeline>> {
        match self {
            _ if is_opengl() => pipeline.to_wgpu(device, descriptor),
            Self::Naga => tolerating(SCALAR_SAMPLE_MASK, || pipeline.to_wgpu(device, descriptor)),
            // SAFETY: where a test lets an index stray, it stays within its binding.
            Self::Passthrough => unsafe { pipeline.to_wgpu_passthrough(device, descriptor) },
        }
    }

    pub fn compute_pipeline(
        self,
        device: &wgpu::Device,
        pipeline: &ComputePipeline<'_>,
        descriptor: &ComputeDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::ComputePipeline>> {
        match self {
            _ if is_opengl() => pipeline.to_wgpu(device, descriptor),
            Self::Naga => pipeline.to_wgpu(device, descriptor),
            // SAFETY: as above.
            Self::Passthrough => unsafe { pipeline.to_wgpu_passthrough(device, descriptor) },
        }
    }
}

impl Route {
    #[track_caller]
    pub fn draw(self, pipeline: &RenderPipeline<'_>, scene: &Scene<'_>) -> Image {
        self.try_draw(pipeline, scene).unwrap()
    }

    #[track_caller]
    pub fn try_draw(self, pipeline: &RenderPipeline<'_>, scene: &Scene<'_>) -> Result<Image> {
        let gpu = Gpu::get();
        let entries: Vec<_> = scene.bindings.iter().map(|each| each.entry).collect();
        let descriptor = RenderDescriptor {
            groups: &[&entries],
            fetch: scene.fetch,
            primitive: wgpu::PrimitiveState { topology: scene.topology, ..Default::default() },
            depth_stencil: scene.target.depth_stencil(),
            multisample: wgpu::MultisampleState {
                count: scene.target.samples,
                mask: scene.sample_mask.into(),
                ..Default::default()
            },
            targets: &scene.target.color_targets(),
            ..Default::default()
        };
        let pipeline = self.render_pipeline(gpu.device, pipeline, &descriptor)?;
        let mut binder = pipeline.binder().values(scene.values.clone());
        for (slot, slice) in (0..).zip(&scene.vertex_buffers) {
            binder = slice.iter().fold(binder, |binder, &slice| binder.vertex_buffer(slot, slice));
        }
        let bound = binder.finish()?;
        let (_, own) = gpu.bind_group(&scene.bindings);

        Ok(gpu.render(scene.target, |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &own, &[]);
            bound.set(pass, &[]);
            let instances = scene.call.instances.clone();
            match &scene.call.vertices {
                Vertices::Range(vertices) => pass.draw(vertices.clone(), instances),
                Vertices::Indexed { indices, base_vertex } => {
                    pass.set_index_buffer(gpu.buffer(indices).slice(..), wgpu::IndexFormat::Uint32);
                    pass.draw_indexed(0..indices.len() as u32, *base_vertex, instances);
                }
            }
        }))
    }

    /// Runs one workgroup, with the `groups` from 0 up.
    #[track_caller]
    pub fn dispatch(self, pipeline: &ComputePipeline<'_>, groups: &[&[Binding]]) {
        let gpu = Gpu::get();
        let entries: Vec<Vec<_>> =
            groups.iter().map(|group| group.iter().map(|each| each.entry).collect()).collect();
        let entries: Vec<_> = entries.iter().map(Vec::as_slice).collect();
        let descriptor = ComputeDescriptor { groups: &entries, ..Default::default() };
        let pipeline = self.compute_pipeline(gpu.device, pipeline, &descriptor).unwrap();
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            for (index, group) in (0..).zip(groups) {
                pass.set_bind_group(index, &gpu.bind_group(group).1, &[]);
            }
            pipeline.binder().finish().unwrap().set_compute(&mut pass, &[]);
            pass.dispatch_workgroups(1, 1, 1);
        });
    }
}
