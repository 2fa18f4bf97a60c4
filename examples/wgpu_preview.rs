//! Draws a pipeline that has no bindings and no vertex buffers, and writes the picture.
//!
//! ```sh
//! cargo run --features wgpu --example wgpu_preview -- INPUT... [--pipeline FILE.toml] \
//!     --vertices N [--instances M] --out out.png
//! ```

mod wgpu_support;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use naga_pipeline::{
    PipelineFile,
    passes::parameters::Values,
    pipeline_file::read_shader,
    reflection::{Role, StageReflection},
    wgpu::{DrawCall, RenderDescriptor},
};
use wgpu_support::{Canvas, Result};

const CANVAS: Canvas = Canvas {
    size: [256, 256],
    format: wgpu::TextureFormat::Rgba8Unorm,
    samples: 1,
    depth: None,
    background: wgpu::Color::BLACK,
};

/// Draws a pipeline into 256 × 256 pixels, with y up, and no depth test, culling or blending.
#[derive(Parser)]
struct Arguments {
    /// The .wgsl or .spv files with the pipeline's stages, in any order.
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The pipeline file.
    #[arg(long, value_name = "FILE.toml")]
    pipeline: Option<PathBuf>,
    /// How many vertices to draw.
    #[arg(long, value_name = "N")]
    vertices: u32,
    /// How many instances to draw.
    #[arg(long, value_name = "M", default_value_t = 1)]
    instances: u32,
    /// The PNG file to write.
    #[arg(long, value_name = "FILE.png")]
    out: PathBuf,
}

fn main() -> ExitCode {
    let Err(error) = preview(Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}

fn preview(Arguments { inputs, pipeline, vertices, instances, out }: Arguments) -> Result<()> {
    let shaders = inputs.iter().map(read_shader).collect::<naga_pipeline::Result<Vec<_>>>()?;
    let mut file = pipeline.map(PipelineFile::read).transpose()?.unwrap_or_default();
    // The canvas has one sample, whatever the file says.
    file.state.multisampling = Default::default();
    // So that all immediates are the shaders' own.
    file.state.parameters = Default::default();

    // The shaders may need any feature that the adapter has.
    let adapter = wgpu_support::open_adapter()?;
    let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: adapter.features() - wgpu::Features::all_experimental_mask(),
        required_limits: adapter.limits(),
        ..Default::default()
    }))?;

    let topology = file.state.topology.unwrap_or_default();
    let descriptor = RenderDescriptor {
        primitive: wgpu::PrimitiveState { topology, ..Default::default() },
        targets: &[Some(CANVAS.format.into())],
        ..Default::default()
    };
    let pipeline = file.render_pipeline(&shaders)?.to_wgpu(&device, &descriptor)?;
    let reflection = pipeline.reflection();
    if reflection.stages.iter().any(needs_bindings) {
        return Err(
            "error: the shaders use resources or immediates, and a preview binds none".into()
        );
    }
    // In case the file makes these runtime parameters.
    let values = Values::default().clip_planes(u32::MAX).depth_range(0.0, 1.0);
    let binder = pipeline.binder().values(values);

    let mut encoder = device.create_command_encoder(&Default::default());
    let pixels = if reflection.steps.is_some() {
        let steps = binder.finish_steps(vertices.saturating_mul(instances))?;
        let call = DrawCall::Direct { vertices: 0..vertices, instances: 0..instances };
        steps.prepare(&mut encoder, call, &[], |_| {})?;
        CANVAS.render(&device, &queue, encoder, |pass| {
            pass.set_pipeline(&pipeline);
            steps.draw(pass, &[]);
        })?
    } else {
        let parameters = binder.finish()?;
        CANVAS.render(&device, &queue, encoder, |pass| {
            pass.set_pipeline(&pipeline);
            parameters.set(pass, &[]);
            pass.draw(0..vertices, 0..instances);
        })?
    };
    wgpu_support::write_png(out, CANVAS.size, &pixels)
}

fn needs_bindings(stage: &StageReflection) -> bool {
    stage.immediates.is_some() || stage.resources.iter().any(|each| each.role == Role::Shader)
}
