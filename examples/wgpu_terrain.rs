//! Draws a terrain that is tessellated by distance, with a wireframe from a geometry stage. All five
//! stages are WGSL, and the device needs no feature.
//!
//! ```sh
//! cargo run --features wgpu --example wgpu_terrain -- out.png
//! ```

mod wgpu_support;

use naga_pipeline::{
    Domain, GeometryOutput, PrimitiveState, RenderPipeline, Shader, Spacing,
    stage::PrimitiveKind::{Control, Evaluation, Geometry},
    wgpu::{DrawCall, RenderDescriptor},
};
use wgpu::util::DeviceExt;
use wgpu_support::{COLOR, Canvas, MULTISAMPLE, Result, depth_test};

const SIZE: [u32; 2] = [768, 384];

/// The patches along each side of the terrain. Each row is an instance.
const PATCHES: u32 = 24;

/// The eye, and the picture's aspect ratio.
const CAMERA: [f32; 4] = [0.0, 3.0, -0.5, SIZE[0] as f32 / SIZE[1] as f32];

/// The control stage runs in a compute pass, and the two behind it in the vertex stage.
const CAMERA_ENTRIES: [wgpu::BindGroupLayoutEntry; 1] = [wgpu::BindGroupLayoutEntry {
    binding: 0,
    visibility: wgpu::ShaderStages::COMPUTE.union(wgpu::ShaderStages::VERTEX_FRAGMENT),
    ty: wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    },
    count: None,
}];

fn main() -> Result<()> {
    let path = wgpu_support::output_path()?;
    let (device, queue) = wgpu_support::open_device(wgpu::Features::empty())?;
    let camera = camera(&device);

    // Once: the pipeline, and a scratch buffer with room for the draw.
    let shader = Shader::from_wgsl(include_str!("wgpu_terrain.wgsl"))?;
    let descriptor = RenderDescriptor {
        groups: &[&CAMERA_ENTRIES],
        targets: &[Some(COLOR.into())],
        depth_stencil: depth_test(),
        multisample: MULTISAMPLE,
        ..Default::default()
    };
    let pipeline = RenderPipeline::new(shader.entry("corner")?)
        .tessellation(
            shader.primitive_entry(Control, "choose_levels")?,
            shader.primitive_entry(Evaluation, "displace")?,
        )
        .geometry(shader.primitive_entry(Geometry, "add_wireframe")?)
        .fragment(shader.entry("shade")?)
        .primitives(PrimitiveState {
            domain: Some(Domain::Quads),
            spacing: Some(Spacing::Equal),
            geometry_output: Some(GeometryOutput::TriangleStrip),
            ..Default::default()
        })
        .constant("PATCHES", f64::from(PATCHES))
        .to_wgpu(&device, &descriptor)?;
    let steps = pipeline.binder().finish_steps(4 * PATCHES * PATCHES)?;

    // In each frame: one call before the render pass, and one inside it.
    let mut encoder = device.create_command_encoder(&Default::default());
    let call = DrawCall::Direct { vertices: 0..4 * PATCHES, instances: 0..PATCHES };
    steps.prepare(&mut encoder, call, &[], |pass| pass.set_bind_group(0, &camera, &[]))?;
    let pixels = Canvas::smooth(SIZE).render(&device, &queue, encoder, |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &camera, &[]);
        steps.draw(pass, &[]);
    })?;
    wgpu_support::write_png(path, SIZE, &pixels)
}

fn camera(device: &wgpu::Device) -> wgpu::BindGroup {
    let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&CAMERA),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &CAMERA_ENTRIES,
        }),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
    })
}
