//! The CPU time of drawing many meshes: plain wgpu against a `Bound`, fetched and pulled.
//!
//! `cargo bench --features wgpu --bench meshes`. `WGPU_ADAPTER_NAME` chooses among several devices.

use std::time::Instant;

use naga_pipeline::{
    RenderPipeline, Shader,
    wgpu::{Bound, Fetch, RenderDescriptor},
};
use pollster::block_on;
use wgpu::{BufferSlice, BufferUsages};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MESHES: u64 = 2000;
const ROUNDS: usize = 301;

/// One triangle. In an arena, most meshes then start where no storage binding can.
const MESH_BYTES: u64 = 36;

const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

const SOURCE: &str =
    "@vertex fn vs(@location(0) at: vec3f) -> @builtin(position) vec4f { return vec4f(at, 1); }";

const BUFFERS: &[Option<wgpu::VertexBufferLayout<'_>>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: 12,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3],
})];

/// Each with its bar: the most that it may take, as a multiple of plain wgpu's time.
const FETCHES: [(&str, Fetch, f64); 2] =
    [("default", Fetch::Auto, 1.05), ("pulled", Fetch::Pulled, 1.5)];

struct Bench {
    device: wgpu::Device,
    queue: wgpu::Queue,
    depth: wgpu::TextureView,
}

/// A pipeline of this crate's, with every mesh bound for it.
struct Variant {
    pipeline: wgpu::RenderPipeline,
    meshes: Vec<Bound>,
    seconds_to_bind: f64,
    /// Unless the backend does not tell.
    buffers_made: Option<usize>,
}

fn depth_test() -> Option<wgpu::DepthStencilState> {
    Some(wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(true),
        depth_compare: Some(wgpu::CompareFunction::Less),
        stencil: Default::default(),
        bias: Default::default(),
    })
}

impl Bench {
    fn open() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter =
            block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))?;
        let info = adapter.get_info();
        println!("{}, {} {}; {MESHES} meshes\n", info.name, info.driver, info.driver_info);
        let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
        let depth = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d::default(),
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

    fn buffer(&self, size: u64) -> wgpu::Buffer {
        let usage = BufferUsages::VERTEX | BufferUsages::STORAGE;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    fn plain_pipeline(&self) -> wgpu::RenderPipeline {
        let source = wgpu::ShaderSource::Wgsl(SOURCE.into());
        let module =
            &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: BUFFERS,
            },
            primitive: Default::default(),
            depth_stencil: depth_test(),
            multisample: Default::default(),
            fragment: None,
            multiview_mask: None,
            cache: None,
        })
    }

    fn variant(&self, fetch: Fetch, slices: &[BufferSlice<'_>]) -> Result<Variant> {
        let shader = Shader::from_wgsl(SOURCE)?;
        let descriptor = RenderDescriptor {
            buffers: BUFFERS,
            fetch,
            depth_stencil: depth_test(),
            ..Default::default()
        };
        let pipeline =
            RenderPipeline::new(shader.entry("vs")?).to_wgpu(&self.device, &descriptor)?;

        let before = self.allocations()?;
        let start = Instant::now();
        let meshes = slices.iter().map(|&slice| pipeline.binder().vertex_buffer(0, slice).finish());
        let meshes = meshes.collect::<naga_pipeline::Result<_>>()?;
        let seconds_to_bind = start.elapsed().as_secs_f64();
        let buffers_made =
            self.allocations()?.zip(before).map(|(now, was)| now.saturating_sub(was));
        Ok(Variant { pipeline: (*pipeline).clone(), meshes, seconds_to_bind, buffers_made })
    }

    /// How many buffers and textures there are, once the queue is idle.
    fn allocations(&self) -> Result<Option<usize>> {
        self.queue.submit([]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(self.device.generate_allocator_report().map(|report| report.allocations.len()))
    }

    /// The seconds that it takes to record and submit one draw of each mesh.
    fn time<M>(
        &self,
        pipeline: &wgpu::RenderPipeline,
        meshes: &[M],
        set: impl Fn(&M, &mut wgpu::RenderPass<'_>),
    ) -> Result<f64> {
        let start = Instant::now();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        for mesh in meshes {
            set(mesh, &mut pass);
            pass.draw(0..3, 0..1);
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        let seconds = start.elapsed().as_secs_f64();
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(seconds)
    }

    fn compare(&self, scene: &str, slices: &[BufferSlice<'_>]) -> Result<()> {
        let plain = self.plain_pipeline();
        let variants = FETCHES.iter().map(|&(_, fetch, _)| self.variant(fetch, slices));
        let variants = variants.collect::<Result<Vec<_>>>()?;

        // The variants alternate and are compared within a round, at the same clock speed.
        let mut plain_times = Vec::new();
        let mut times = vec![Vec::new(); variants.len()];
        for _ in 0..ROUNDS {
            let direct = || self.time(&plain, slices, |&it, pass| pass.set_vertex_buffer(0, it));
            plain_times.push(warmed_up(direct)?);
            for (Variant { pipeline, meshes, .. }, times) in variants.iter().zip(&mut times) {
                let bound = || self.time(pipeline, meshes, |mesh, pass| mesh.set(pass, &[]));
                times.push(warmed_up(bound)?);
            }
        }

        println!("{scene:<14} {:<11} {:>6.3}", "plain wgpu", median(plain_times.clone()) * 1e3);
        for (((name, _, bar), variant), own) in FETCHES.iter().zip(&variants).zip(times) {
            let ratio = median(own.iter().zip(&plain_times).map(|(a, b)| a / b).collect());
            println!(
                "{scene:<14} {name:<11} {:>6.3} {ratio:>9.2} {bar:>5.2} {:>11.2} {:>13}",
                median(own) * 1e3,
                variant.seconds_to_bind * 1e6 / MESHES as f64,
                variant.buffers_made.map_or("?".into(), |count| count.to_string()),
            );
        }
        Ok(())
    }
}

/// The second of two runs, so that no variant pays for what the one before left in the caches.
fn warmed_up(time: impl Fn() -> Result<f64>) -> Result<f64> {
    time().and_then(|_| time())
}

fn median(mut rounds: Vec<f64>) -> f64 {
    *rounds.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
}

fn main() -> Result<()> {
    let bench = Bench::open()?;
    println!("meshes in      fetch           ms  vs plain   bar  µs to bind  buffers made");
    let buffers: Vec<_> = (0..MESHES).map(|_| bench.buffer(MESH_BYTES)).collect();
    bench.compare("own buffers", &Vec::from_iter(buffers.iter().map(|buffer| buffer.slice(..))))?;

    let arena = bench.buffer(MESHES * MESH_BYTES);
    let slices = (0..MESHES).map(|mesh| arena.slice(mesh * MESH_BYTES..(mesh + 1) * MESH_BYTES));
    bench.compare("one arena", &Vec::from_iter(slices))
}
