//! The time of a vertex-bound draw: fixed-function fetch against pulling.
//!
//! `cargo bench --features wgpu --bench draw`. `WGPU_ADAPTER_NAME` chooses among several devices.

mod variants;

use std::{borrow::Cow, time::Instant};

use pollster::block_on;
use variants::{Layout, Variant};
use wgpu::util::DeviceExt;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const VERTICES: u32 = 3 << 20;
const ROUNDS: usize = 61;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A submission has enough draws to last this many seconds, so that its own cost does not count.
const SHORTEST_SUBMISSION: f64 = 0.05;

struct Bench {
    device: wgpu::Device,
    queue: wgpu::Queue,
    depth: wgpu::TextureView,
}

struct Draw {
    pipeline: wgpu::RenderPipeline,
    /// `None` for fixed function.
    pulled: Option<wgpu::BindGroup>,
    vertices: wgpu::Buffer,
}

impl Bench {
    fn open() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter =
            block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))?;
        let info = adapter.get_info();
        println!("{}, {} {}; {VERTICES} vertices\n", info.name, info.driver, info.driver_info);
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor::default()))?;
        let depth = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: DEPTH,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Ok(Self { depth: depth.create_view(&Default::default()), device, queue })
    }

    fn prepare(&self, layout: &Layout, variant: Variant, vertices: &wgpu::Buffer) -> Result<Draw> {
        let source = wgpu::ShaderSource::Naga(Cow::Owned(variant.module(layout)?));
        let module =
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let is_pulled = variant != Variant::FixedFunction;
        let buffer = &layout.buffer;
        let fetched = [Some(wgpu::VertexBufferLayout {
            array_stride: buffer.array_stride,
            step_mode: buffer.step_mode,
            attributes: &buffer.attributes,
        })];
        let pipeline = self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: if is_pulled { &[] } else { &fetched },
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: None,
            multiview_mask: None,
            cache: None,
        });
        let pulled = is_pulled.then(|| {
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry {
                    binding: 0,
                    resource: vertices.as_entire_binding(),
                }],
            })
        });
        Ok(Draw { pipeline, pulled, vertices: vertices.clone() })
    }

    /// The seconds that one draw takes, in a submission of `count`.
    fn time(&self, draw: &Draw, count: u32) -> Result<f64> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&draw.pipeline);
        match &draw.pulled {
            Some(group) => pass.set_bind_group(0, group, &[]),
            None => pass.set_vertex_buffer(0, draw.vertices.slice(..)),
        }
        (0..count).for_each(|_| pass.draw(0..VERTICES, 0..1));
        drop(pass);

        let commands = encoder.finish();
        let start = Instant::now();
        let submission_index = self.queue.submit([commands]);
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        Ok(start.elapsed().as_secs_f64() / f64::from(count))
    }
}

/// Ordinary numbers in either layout, and the same for the three vertices of a triangle.
fn vertex_bytes(stride: u64) -> Vec<u8> {
    let word = |index: u64| 0x3400_3400 + (index / (3 * stride / 4) % 1024) as u32 * 0x0001_0001;
    (0..u64::from(VERTICES) * stride / 4).flat_map(|index| word(index).to_le_bytes()).collect()
}

fn median(mut rounds: Vec<f64>) -> f64 {
    *rounds.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
}

fn main() -> Result<()> {
    let bench = Bench::open()?;
    println!("{:<18} {:<18} {:>9}  vs fixed  vs clamp per word", "layout", "fetch", "ms");
    for layout in variants::layouts() {
        let vertices = bench.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &vertex_bytes(layout.buffer.array_stride),
            usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::STORAGE,
        });
        let draws: Vec<_> = Variant::ALL
            .iter()
            .map(|&(variant, _)| bench.prepare(&layout, variant, &vertices))
            .collect::<Result<_>>()?;
        draws.iter().try_for_each(|draw| bench.time(draw, 1).map(drop))?;
        let count = (SHORTEST_SUBMISSION / bench.time(&draws[0], 1)?).ceil() as u32;

        // The variants take turns and are compared within a turn, at the same clock speed.
        let mut times = vec![Vec::new(); draws.len()];
        for _ in 0..ROUNDS {
            for (draw, times) in draws.iter().zip(&mut times) {
                times.push(bench.time(draw, count)?);
            }
        }
        let times_of = |wanted| {
            let mut all = Variant::ALL.iter().zip(&times);
            all.find(|((variant, _), _)| *variant == wanted).map(|(_, times)| times)
        };
        let fixed = times_of(Variant::FixedFunction).ok_or("no fixed function")?;
        let baseline = times_of(Variant::ClampPerWord).ok_or("no baseline")?;
        for ((_, name), own) in Variant::ALL.iter().zip(&times) {
            let over = |other: &[f64]| median(own.iter().zip(other).map(|(a, b)| a / b).collect());
            println!(
                "{:<18} {name:<18} {:>9.3} {:>9.3} {:>18.3}",
                layout.name,
                median(own.clone()) * 1e3,
                over(fixed),
                over(baseline)
            );
        }
    }
    Ok(())
}
