//! Draws an instanced, lit mesh whose packed attributes the vertex stage pulls by itself.
//!
//! ```sh
//! cargo run --features wgpu --example wgpu_vertex_pulling -- out.png
//! ```

mod wgpu_support;

use std::f32::consts::TAU;

use half::f16;
use naga_pipeline::{
    RenderPipeline, Shader,
    wgpu::{Fetch, RenderDescriptor},
};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, util::DeviceExt, vertex_attr_array};
use wgpu_support::{COLOR, MULTISAMPLE, Result, depth_test};

const SIZE: [u32; 2] = [768, 512];
const INSTANCES: u16 = 15;

/// Sixteen bytes a vertex, and 24 an instance.
const LAYOUTS: [VertexBufferLayout<'static>; 2] = [
    VertexBufferLayout {
        array_stride: 16,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float16x4, 1 => Snorm10_10_10_2, 2 => Unorm16x2],
    },
    VertexBufferLayout {
        array_stride: 24,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![3 => Float32x3, 4 => Snorm16x4, 5 => Unorm8x4],
    },
];

const CAMERA_ENTRIES: [wgpu::BindGroupLayoutEntry; 1] = [wgpu::BindGroupLayoutEntry {
    binding: 0,
    visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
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
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };

    // What any renderer has. Both streams are in one buffer, which may be bound as storage.
    let (vertices, indices) = torus();
    let streams = [vertices.as_slice(), &instances()].concat();
    let streams = buffer(&streams, BufferUsages::VERTEX | BufferUsages::STORAGE);
    let index_buffer = buffer(bytemuck::cast_slice(&indices), BufferUsages::INDEX);
    let camera = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &CAMERA_ENTRIES,
        }),
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: buffer(bytemuck::cast_slice(&camera()), BufferUsages::UNIFORM)
                .as_entire_binding(),
        }],
    });

    // In place of `create_shader_module`, `create_pipeline_layout` and `create_render_pipeline`.
    let shader = Shader::from_wgsl(include_str!("wgpu_vertex_pulling.wgsl"))?;
    let descriptor = RenderDescriptor {
        groups: &[&CAMERA_ENTRIES],
        fetch: Fetch::Pulled,
        targets: &[Some(COLOR.into())],
        depth_stencil: depth_test(),
        multisample: MULTISAMPLE,
        ..Default::default()
    };
    let pipeline = RenderPipeline::new(shader.entry("vs")?)
        .fragment(shader.entry("fs")?)
        .vertex_buffers(LAYOUTS)
        .to_wgpu(&device, &descriptor)?;
    let split = vertices.len() as u64;
    let mesh = (pipeline.binder())
        .vertex_buffer(0, streams.slice(..split))
        .vertex_buffer(1, streams.slice(split..))
        .finish()?;

    let pixels = wgpu_support::render(&device, &queue, SIZE, |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &camera, &[]);
        // In place of `set_vertex_buffer`.
        mesh.set(pass, &[]);
        pass.set_index_buffer(index_buffer.slice(..), wgpu::IndexFormat::Uint16);
        pass.draw_indexed(0..indices.len() as u32, 0, 0..INSTANCES.into());
    })?;
    wgpu_support::write_png(path, SIZE, &pixels)
}

/// Its vertices, packed, and its indices.
fn torus() -> (Vec<u8>, Vec<u16>) {
    const AROUND: u16 = 48;
    const ACROSS: u16 = 24;
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for (ring, step) in (0..=AROUND).flat_map(|ring| (0..=ACROSS).map(move |step| (ring, step))) {
        let uv = [f32::from(ring) / f32::from(AROUND), f32::from(step) / f32::from(ACROSS)];
        let [(y, x), (z, outward)] = uv.map(|turns| (turns * TAU).sin_cos());
        let radius = 0.62 + 0.26 * outward;
        let position = [x * radius, y * radius, 0.26 * z, 1.0].map(f16::from_f32);
        let [nx, ny, nz] =
            [x * outward, y * outward, z].map(|n| (n * 511.0).round() as i32 & 0x3ff);
        vertices.extend(position.map(f16::to_le_bytes).as_flattened());
        vertices.extend((nx | ny << 10 | nz << 20).to_le_bytes());
        vertices.extend(uv.map(|t| ((t * 65535.0) as u16).to_le_bytes()).as_flattened());

        if ring < AROUND && step < ACROSS {
            let (here, next) = (ring * (ACROSS + 1) + step, (ring + 1) * (ACROSS + 1) + step);
            indices.extend([here, next, here + 1, here + 1, next, next + 1]);
        }
    }
    (vertices, indices)
}

/// A grid of five by three, each turned a little further and of the next hue.
fn instances() -> Vec<u8> {
    let mut bytes = Vec::new();
    for index in 0..INSTANCES {
        let place = [2.0 * f32::from(index % 5) - 4.0, 2.0 - 2.0 * f32::from(index / 5), 0.0];
        let hue = TAU * f32::from(index) / f32::from(INSTANCES);
        let (sin, cos) = 0.45_f32.sin_cos();
        let rotation = [sin * hue.cos(), sin * hue.sin(), 0.0, cos];
        let [r, g, b] =
            [0.0, 1.0, 2.0].map(|third| 130.0 + 115.0 * (hue - third * TAU / 3.0).cos());
        bytes.extend(place.map(f32::to_le_bytes).as_flattened());
        bytes.extend(rotation.map(|q| ((q * 32767.0) as i16).to_le_bytes()).as_flattened());
        bytes.extend([r as u8, g as u8, b as u8, 255]);
    }
    bytes
}

/// The columns of a perspective from 9 units up the z axis, and that eye.
fn camera() -> [[f32; 4]; 5] {
    let (distance, zoom) = (9.0, 2.5);
    let aspect = SIZE[0] as f32 / SIZE[1] as f32;
    [
        [zoom / aspect, 0.0, 0.0, 0.0],
        [0.0, zoom, 0.0, 0.0],
        [0.0, 0.0, -1.0, -1.0],
        [0.0, 0.0, distance - 1.0, distance],
        [0.0, 0.0, distance, 0.0],
    ]
}
