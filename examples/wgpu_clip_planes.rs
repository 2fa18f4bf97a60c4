//! Cuts three spheres with three planes: on the left the rasterizer clips, on the right the
//! fragment stage.
//!
//! ```sh
//! cargo run --features wgpu --example wgpu_clip_planes -- out.png
//! ```

mod wgpu_support;

use naga_pipeline::{ClipMode, RenderPipeline, Shader, wgpu::RenderDescriptor};
use wgpu_support::{COLOR, MULTISAMPLE, Result, depth_test};

const SIDE: u32 = 384;

/// Six for each cell of the shader's grid.
const VERTICES: u32 = 48 * 96 * 6;

fn main() -> Result<()> {
    let path = wgpu_support::output_path()?;
    // Only the left half needs the feature.
    let (device, queue) = wgpu_support::open_device(wgpu::Features::CLIP_DISTANCES)?;

    let shader = Shader::from_wgsl(include_str!("wgpu_clip_planes.wgsl"))?;
    let stages = RenderPipeline::new(shader.entry("vs")?).fragment(shader.entry("fs")?);
    let descriptor = RenderDescriptor {
        targets: &[Some(COLOR.into())],
        depth_stencil: depth_test(),
        multisample: MULTISAMPLE,
        ..Default::default()
    };
    let native = stages.clone().clip(ClipMode::Native).to_wgpu(&device, &descriptor)?;
    let emulated = stages.clip(ClipMode::Emulate).to_wgpu(&device, &descriptor)?;

    let size = [2 * SIDE, SIDE];
    let pixels = wgpu_support::render(&device, &queue, size, |pass| {
        let side = SIDE as f32;
        for (left, pipeline) in [(0.0, &native), (side, &emulated)] {
            pass.set_viewport(left, 0.0, side, side, 0.0, 1.0);
            pass.set_pipeline(pipeline);
            pass.draw(0..VERTICES, 0..3);
        }
    })?;
    wgpu_support::write_png(path, size, &pixels)
}
