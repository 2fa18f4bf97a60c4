//! Prints the MSL of a skinned mesh whose vertices are pulled, and what a Metal host must bind.

use naga_pipeline::{
    MslTarget, RenderPipeline, Shader, VertexBuffer,
    naga::ResourceBinding,
    passes::parameters::Values,
    wgpu_types::{VertexAttribute, VertexFormat, VertexStepMode},
};

fn attribute(shader_location: u32, format: VertexFormat, offset: u64) -> VertexAttribute {
    VertexAttribute { format, offset, shader_location }
}

fn main() -> naga_pipeline::Result<()> {
    let vertices = VertexBuffer {
        array_stride: 28,
        step_mode: VertexStepMode::Vertex,
        attributes: vec![
            attribute(0, VertexFormat::Float32x3, 0),
            attribute(1, VertexFormat::Snorm8x4, 12),
            attribute(2, VertexFormat::Float16x2, 16),
            attribute(3, VertexFormat::Uint8x4, 20),
            attribute(4, VertexFormat::Unorm8x4, 24),
        ],
    };
    let instances = VertexBuffer {
        array_stride: 16,
        step_mode: VertexStepMode::Instance,
        attributes: vec![
            attribute(5, VertexFormat::Float32x3, 0),
            attribute(6, VertexFormat::Unorm8x4, 12),
        ],
    };

    let shader = Shader::from_named_wgsl("mesh.wgsl", include_str!("shaders/mesh.wgsl"))?;
    let msl = RenderPipeline::new(shader.entry("vs")?)
        .fragment(shader.entry("fs")?)
        .vertex_buffers([vertices, instances])
        .to_msl(&MslTarget::default())?;

    for (stage, reflection) in
        [msl.vertex].into_iter().chain(msl.fragment).zip(&msl.reflection.stages)
    {
        println!("// ---- {:?} function `{}` ----", stage.stage, stage.entry_point);
        for resource in &reflection.resources {
            println!("// {:?}: {}", resource.slot, resource.name.as_deref().unwrap_or("?"));
        }
        println!("{}", stage.code);
    }

    // For each draw, the host says how large its buffers are.
    if let Some(parameters) = &msl.reflection.parameters {
        let sizes = Values::default()
            .buffer_size(ResourceBinding { group: 0, binding: 1 }, 8 * 32)
            .buffer_size(ResourceBinding { group: 0, binding: 2 }, 24 * 64)
            .vertex_buffer_size(0, 1000 * 28)
            .vertex_buffer_size(1, 10 * 16);
        println!("// bytes of `parameters`: {:?}", parameters.layout.bytes(&sizes)?);
    }
    Ok(())
}
