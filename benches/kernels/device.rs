//! The device, the kernels' buffers, and the ways to make a pipeline.

#![expect(unsafe_code, reason = "an unchecked shader is what the others are measured against")]

use std::time::Instant;

use naga_pipeline::{ComputePipeline, Shader, wgpu::ComputeDescriptor};
use pollster::block_on;
use wgpu::{BufferUsages, Features, ShaderRuntimeChecks, util::DeviceExt};

use crate::Result;

/// `Params` in `bindings.wgsl`.
const PARAMETERS: [u32; 4] = [ELEMENTS, 1024, 1024, 9];
const ELEMENTS: u32 = 1 << 21;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Unchecked,
    /// wgpu's zeroing of workgroup memory and no other check. It is native where the device has that.
    OnlyZeroing,
    PlainWgpu,
    ToWgpu,
    Passthrough,
}

pub struct Bench {
    device: wgpu::Device,
    queue: wgpu::Queue,
    entries: [wgpu::BindGroupLayoutEntry; 3],
    layout: wgpu::PipelineLayout,
    group: wgpu::BindGroup,
    output: wgpu::Buffer,
    pub variants: Vec<(Variant, &'static str)>,
}

/// Turns off the drivers' shader caches on disk. No other thread may be running.
pub fn disable_caches() {
    for (name, value) in [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")] {
        // SAFETY: `main` calls this first.
        unsafe { std::env::set_var(name, value) };
    }
}

impl Bench {
    pub fn open() -> Result<Self> {
        // wgpu's own validation of a debug build would be timed too.
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter =
            block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))?;
        let info = adapter.get_info();
        println!("{}, {} {}\n", info.name, info.driver, info.driver_info);

        let mut variants = vec![
            (Variant::Unchecked, "unchecked"),
            (Variant::OnlyZeroing, "zeroing"),
            (Variant::PlainWgpu, "wgpu"),
            (Variant::ToWgpu, "to_wgpu"),
        ];
        // On Metal, passthrough has no workgroup memory.
        let mut required_features = Features::empty();
        if info.backend == wgpu::Backend::Vulkan {
            required_features = Features::PASSTHROUGH_SHADERS;
            variants.push((Variant::Passthrough, "passthrough"));
        }
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&descriptor))?;

        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let input: Vec<_> =
            (0..ELEMENTS).map(|index| (index.wrapping_mul(0x9e37_79b9) >> 24) as f32).collect();
        let input = bytemuck::cast_slice(&input);
        let output =
            buffer(input, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        let buffers = [
            (
                buffer(input, BufferUsages::STORAGE),
                wgpu::BufferBindingType::Storage { read_only: true },
            ),
            (output.clone(), wgpu::BufferBindingType::Storage { read_only: false }),
            (
                buffer(bytemuck::cast_slice(&PARAMETERS), BufferUsages::UNIFORM),
                wgpu::BufferBindingType::Uniform,
            ),
        ];
        let entries = [0, 1, 2].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: buffers[binding as usize].1,
                has_dynamic_offset: false,
                min_binding_size: wgpu::BufferSize::new(16),
            },
            count: None,
        });
        let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &group_layout,
            entries: &[0, 1, 2].map(|binding| wgpu::BindGroupEntry {
                binding,
                resource: buffers[binding as usize].0.as_entire_binding(),
            }),
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group_layout)],
            ..Default::default()
        });
        Ok(Self { device, queue, entries, layout, group, output, variants })
    }

    pub fn pipeline(&self, variant: Variant, source: &str) -> Result<wgpu::ComputePipeline> {
        if let Variant::ToWgpu | Variant::Passthrough = variant {
            let shader = Shader::from_wgsl(source)?;
            let pipeline = ComputePipeline::new(shader.entry("main")?);
            let descriptor = ComputeDescriptor { groups: &[&self.entries], ..Default::default() };
            let made = match variant {
                Variant::ToWgpu => pipeline.to_wgpu(&self.device, &descriptor),
                // SAFETY: the layout gives each buffer's least size, and there are no textures.
                _ => unsafe { pipeline.to_wgpu_passthrough(&self.device, &descriptor) },
            };
            return Ok(wgpu::ComputePipeline::clone(&*made?));
        }
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        };
        let checks = ShaderRuntimeChecks::all(variant == Variant::PlainWgpu);
        // SAFETY: with these buffers, the kernels stay in bounds, end, and never divide by zero.
        let module = unsafe { self.device.create_shader_module_trusted(descriptor, checks) };
        Ok(self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&self.layout),
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: variant != Variant::Unchecked,
                ..Default::default()
            },
            cache: None,
        }))
    }

    /// The seconds that a dispatch takes.
    pub fn run(&self, pipeline: &wgpu::ComputePipeline, [x, y, z]: [u32; 3]) -> Result<f64> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(x, y, z);
        drop(pass);
        let commands = encoder.finish();
        let start = Instant::now();
        self.finish(commands)?;
        Ok(start.elapsed().as_secs_f64())
    }

    /// What the dispatches since the last call have written.
    pub fn take_output(&self) -> Result<Vec<u8>> {
        let copy = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: self.output.size(),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&self.output, 0, &copy, 0, None);
        encoder.clear_buffer(&self.output, 0, None);
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
        self.finish(encoder.finish())?;
        Ok(copy.get_mapped_range(..)?.to_vec())
    }

    fn finish(&self, commands: wgpu::CommandBuffer) -> Result<()> {
        let submission_index = self.queue.submit([commands]);
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        Ok(())
    }
}
