//! Draws a scene with emulated stages, through wgpu.

use std::time::{Duration, Instant};

use naga_pipeline::{
    PrimitiveState, RenderPipeline, Shader,
    stage::PrimitiveKind,
    wgpu::{BoundSteps, DevicePipeline, DrawCall, RenderDescriptor},
};
use pollster::block_on;
use wgpu::{BufferUsages, TextureUsages, util::DeviceExt};

use crate::{
    Result,
    scenes::{Between, PATCH_POINTS, SIZE, Scene},
};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

#[derive(Clone)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

pub struct Emulated {
    gpu: Gpu,
    pipeline: DevicePipeline<wgpu::RenderPipeline>,
    steps: BoundSteps,
    group: wgpu::BindGroup,
    target: wgpu::Texture,
    vertices: u32,
    instances: u32,
}

impl Gpu {
    /// The Vulkan device that `WGPU_ADAPTER_NAME` names, with WebGPU's default limits.
    pub fn open() -> Result<Self> {
        // wgpu's own validation of a debug build would be timed too.
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = block_on(wgpu::util::initialize_adapter_from_env(&instance, None))?;
        let info = adapter.get_info();
        println!("{}, {} {}\n", info.name, info.driver, info.driver_info);
        let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
        Ok(Self { device, queue })
    }

    fn finish(&self, commands: wgpu::CommandBuffer) -> Result<()> {
        let submission_index = self.queue.submit([commands]);
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        Ok(())
    }
}

fn pipeline(device: &wgpu::Device, scene: &Scene) -> Result<DevicePipeline<wgpu::RenderPipeline>> {
    let (vertex, fragment) =
        (Shader::from_spirv(&scene.vertex)?, Shader::from_spirv(&scene.fragment)?);
    let pipeline = RenderPipeline::new(vertex.entry("main")?).fragment(fragment.entry("main")?);
    let targets = [Some(FORMAT.into())];
    let mut descriptor = RenderDescriptor { targets: &targets, ..Default::default() };
    Ok(match &scene.between {
        Between::Tessellation { control, evaluation } => pipeline
            .tessellation(
                Shader::from_spirv(control)?.primitive_entry(PrimitiveKind::Control, "main")?,
                Shader::from_spirv(evaluation)?
                    .primitive_entry(PrimitiveKind::Evaluation, "main")?,
            )
            .primitives(PrimitiveState {
                patch_control_points: Some(PATCH_POINTS),
                ..Default::default()
            })
            .to_wgpu(device, &descriptor)?,
        Between::Geometry(geometry) => {
            descriptor.primitive.topology = wgpu::PrimitiveTopology::PointList;
            let geometry = Shader::from_spirv(geometry)?;
            pipeline
                .geometry(geometry.primitive_entry(PrimitiveKind::Geometry, "main")?)
                .to_wgpu(device, &descriptor)?
        }
    })
}

impl Emulated {
    pub fn new(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        let (device, &Scene { vertices, instances, .. }) = (&gpu.device, scene);
        let pipeline = pipeline(device, scene)?;
        let steps = pipeline.binder().finish_steps(vertices * instances)?;
        let uniforms = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&scene.uniforms),
            usage: BufferUsages::UNIFORM,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() }],
        });
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Ok(Self { gpu: gpu.clone(), pipeline, steps, group, target, vertices, instances })
    }

    pub fn scratch_bytes(&self) -> u64 {
        self.steps.scratch().size()
    }

    /// The time from submission to completion of the dispatches alone.
    pub fn dispatch(&self) -> Result<Duration> {
        self.time(self.prepared()?)
    }

    /// Likewise of the dispatches and the draw.
    pub fn draw(&self) -> Result<Duration> {
        let mut encoder = self.prepared()?;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        self.steps.draw(&mut pass, &[]);
        drop(pass);
        self.time(encoder)
    }

    /// What the last draw drew.
    pub fn pixels(&self) -> Result<Vec<[u8; 4]>> {
        let copy = self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (4 * SIZE * SIZE).into(),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE), ..Default::default() };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            self.target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &copy, layout },
            self.target.size(),
        );
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
        self.gpu.finish(encoder.finish())?;
        Ok(bytemuck::cast_slice(&copy.get_mapped_range(..)?).to_vec())
    }

    fn prepared(&self) -> Result<wgpu::CommandEncoder> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let call = DrawCall::Direct { vertices: 0..self.vertices, instances: 0..self.instances };
        self.steps
            .prepare(&mut encoder, call, &[], |pass| pass.set_bind_group(0, &self.group, &[]))?;
        Ok(encoder)
    }

    fn time(&self, encoder: wgpu::CommandEncoder) -> Result<Duration> {
        let commands = encoder.finish();
        let start = Instant::now();
        self.gpu.finish(commands)?;
        Ok(start.elapsed())
    }
}
