//! Draws one triangle in a browser in several ways, on WebGPU or WebGL2, and reports its pixels.

use naga_pipeline::{
    Clip, ClipMode, ClipPlanes, RenderPipeline, Shader,
    passes::parameters::Values,
    wgpu::{Fetch, RenderDescriptor},
};
use wasm_bindgen::prelude::*;
use wgpu::{BufferUsages, TextureUsages, util::DeviceExt};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 2, height: 1, depth_or_array_layers: 1 };

/// A word that is skipped, then the position and the red of each vertex.
const VERTICES: [f32; 10] = [9.0, -1.0, -1.0, 1.0, 3.0, -1.0, 1.0, -1.0, 3.0, 1.0];
const PAINT: [f32; 8] = [0.0, 1.0, 1.0, 1.0, 0.2, 0.4, 0.0, 0.0];

#[derive(Clone, Copy)]
struct Case {
    fetch: Fetch,
    planes: u32,
    sample_mask: u64,
}

/// A line for each case: its two pixels, or why there is no such pipeline.
#[wasm_bindgen]
pub async fn run(
    backend: &str,
    canvas: web_sys::HtmlCanvasElement,
) -> std::result::Result<String, JsError> {
    let device = open(backend, canvas).await.map_err(|error| JsError::new(&error.to_string()))?;
    let plain = Case { fetch: Fetch::Auto, planes: 0, sample_mask: !0 };
    let mut report = String::new();
    for (name, case) in [
        ("fetched", plain),
        ("clipped", Case { planes: 1, ..plain }),
        ("pulled", Case { fetch: Fetch::Pulled, planes: 1, ..plain }),
        ("masked", Case { sample_mask: 0, ..plain }),
    ] {
        let outcome = match draw(&device, case).await {
            Ok(pixels) => format!("{pixels:?}"),
            Err(error) => error.to_string().replace('\n', " "),
        };
        report += &format!("{name}: {outcome}\n");
    }
    Ok(report)
}

async fn open(backend: &str, canvas: web_sys::HtmlCanvasElement) -> Result<wgpu::Device> {
    let backends = wgpu::Backends::from_comma_list(backend);
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    // WebGL has no adapter without a canvas.
    let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
    let options =
        wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
    let adapter = instance.request_adapter(&options).await?;
    let descriptor =
        wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = adapter.request_device(&descriptor).await?;
    // Both are needed for as long as the page is open.
    std::mem::forget((surface, queue));
    Ok(device)
}

async fn draw(device: &wgpu::Device, case: Case) -> Result<Vec<u8>> {
    let shader = Shader::from_wgsl(include_str!("shader.wgsl"))?;
    let descriptor = RenderDescriptor {
        buffers: &[Some(wgpu::VertexBufferLayout {
            array_stride: 12,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32],
        })],
        fetch: case.fetch,
        multisample: wgpu::MultisampleState { mask: case.sample_mask, ..Default::default() },
        targets: &[Some(FORMAT.into())],
        ..Default::default()
    };
    let pipeline = RenderPipeline::new(shader.entry("vs2")?)
        .fragment(shader.entry("fs")?)
        .clip(Clip { mode: ClipMode::Emulate, planes: ClipPlanes::Runtime, ..Clip::default() })
        .to_wgpu(device, &descriptor)?;

    let buffer = |numbers: &[f32], usage| {
        let contents = &Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let usage =
        if case.fetch == Fetch::Pulled { BufferUsages::STORAGE } else { BufferUsages::VERTEX };
    let vertices = buffer(&VERTICES, usage);
    let mesh = (pipeline.binder())
        .vertex_buffer(0, vertices.slice(4..))
        .values(Values::default().clip_planes(case.planes))
        .finish()?;
    let paint = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: buffer(&PAINT, BufferUsages::UNIFORM).as_entire_binding(),
        }],
    });

    render(device, |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &paint, &[]);
        mesh.set(pass, &[]);
        pass.draw(0..3, 0..1);
    })
    .await
}

/// Runs one render pass, and gives its pixels.
async fn render(
    device: &wgpu::Device,
    record: impl FnOnce(&mut wgpu::RenderPass<'_>),
) -> Result<Vec<u8>> {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: SIZE,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let pixels = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * SIZE.width).into(),
        usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &texture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        ..Default::default()
    }));
    let destination = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout: Default::default() };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, SIZE);
    device.queue().submit([encoder.finish()]);

    let (sender, mut mapped) = futures_channel::oneshot::channel();
    pixels.map_async(wgpu::MapMode::Read, .., |result| _ = sender.send(result));
    // WebGL finishes only while the page waits, and tells only when it is asked.
    while mapped.try_recv()?.transpose()?.is_none() {
        wasm_bindgen_futures::JsFuture::from(pause()).await.map_err(|_| "the timer failed")?;
        device.poll(wgpu::PollType::Poll)?;
    }
    Ok(pixels.get_mapped_range(..)?.to_vec())
}

#[wasm_bindgen(inline_js = "export const pause = () => new Promise(done => setTimeout(done, 5));")]
extern "C" {
    fn pause() -> web_sys::js_sys::Promise;
}
