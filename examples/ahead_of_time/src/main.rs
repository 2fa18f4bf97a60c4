//! Draws with the pipeline that `build.rs` compiled: on the left whole, on the right clipped.

#[path = "../../wgpu_support/mod.rs"]
mod wgpu_support;

use naga_pipeline::{CompiledRender, Saved, passes::parameters::Values, wgpu::RenderDescriptor};
use wgpu::util::DeviceExt;
use wgpu_support::{COLOR, MULTISAMPLE, Result, depth_test};

const PIPELINE: &str = include_str!(concat!(env!("OUT_DIR"), "/pipeline.json"));
const SIDE: u32 = 256;

/// A position and a colour each.
const VERTICES: [[f32; 5]; 3] =
    [[-0.8, -0.8, 1.0, 0.0, 0.0], [0.8, -0.8, 0.0, 1.0, 0.0], [0.0, 0.8, 0.0, 0.0, 1.0]];

fn main() -> Result<()> {
    let path = wgpu_support::output_path()?;
    let (device, queue) = wgpu_support::open_device(wgpu::Features::empty())?;
    let descriptor = RenderDescriptor {
        buffers: &[Some(wgpu::VertexBufferLayout {
            array_stride: 20,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x3],
        })],
        targets: &[Some(COLOR.into())],
        depth_stencil: depth_test(),
        multisample: MULTISAMPLE,
        ..Default::default()
    };
    let pipeline = CompiledRender::<String>::from_json(PIPELINE)?.to_wgpu(&device, &descriptor)?;

    let vertices = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&VERTICES),
        usage: wgpu::BufferUsages::VERTEX,
    });
    let binder = pipeline.binder().vertex_buffer(0, vertices.slice(..));
    let whole = binder.clone().values(Values::default().clip_planes(0)).finish()?;
    let clipped = binder.values(Values::default().clip_planes(1)).finish()?;

    let size = [2 * SIDE, SIDE];
    let pixels = wgpu_support::render(&device, &queue, size, |pass| {
        let side = SIDE as f32;
        pass.set_pipeline(&pipeline);
        for (left, bound) in [(0.0, &whole), (side, &clipped)] {
            pass.set_viewport(left, 0.0, side, side, 0.0, 1.0);
            bound.set(pass, &[]);
            pass.draw(0..3, 0..1);
        }
    })?;
    wgpu_support::write_png(path, size, &pixels)
}
