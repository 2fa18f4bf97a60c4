//! Compiles the pipeline, and saves it for `main.rs`. A mistake in the shader fails the build.

use std::{env, error::Error, fs, path::Path};

use naga_pipeline::{Clip, ClipMode, ClipPlanes, RenderPipeline, Saved, Shader, wgpu_types};

const SHADER: &str = "src/shader.wgsl";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SHADER}");
    let shader = Shader::from_named_wgsl(SHADER, &fs::read_to_string(SHADER)?)?;
    // Without vertex layouts here, wgpu fetches the vertices.
    let compiled = RenderPipeline::new(shader.entry("vs")?)
        .fragment(shader.entry("fs")?)
        .multisample(wgpu_types::MultisampleState { count: 4, ..Default::default() })
        .clip(Clip { mode: ClipMode::Emulate, planes: ClipPlanes::Runtime, ..Clip::default() })
        .to_wgsl()?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("pipeline.json"), compiled.to_json()?)?)
}
