//! Prints the MSL of a bindless material, and the steps by which a Metal host binds it.

use naga_pipeline::{
    ArgumentBuffers, MslTarget, RenderPipeline, Shader,
    naga::ShaderStage,
    reflection::{ArgumentBuffer, ArgumentKind, Reflection, Slot, StageReflection},
};

const SHADER: &str = "
enable wgpu_binding_array;

struct Material { tint: vec4f, albedo: u32 }

@group(0) @binding(0) var<uniform> view_projection: mat4x4f;
@group(1) @binding(0) var<storage> materials: array<Material>;
@group(1) @binding(1) var linear: sampler;
@group(1) @binding(2) var textures: binding_array<texture_2d<f32>, 1024>;

override exposure = 1.0;

struct Surface {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) material: u32,
}

@vertex
fn vs(@location(0) position: vec4f, @location(1) uv: vec2f, @builtin(instance_index) instance: u32) -> Surface {
    return Surface(view_projection * position, uv, instance);
}

@fragment
fn fs(surface: Surface) -> @location(0) vec4f {
    let material = materials[surface.material];
    return exposure * material.tint * textureSample(textures[material.albedo], linear, surface.uv);
}";

fn main() -> naga_pipeline::Result<()> {
    let target = MslTarget {
        argument_buffers: Some(ArgumentBuffers::Device),
        function_constants: true,
        ..MslTarget::default()
    };
    let shader = Shader::from_named_wgsl("material.wgsl", SHADER)?;
    let msl =
        RenderPipeline::new(shader.entry("vs")?).fragment(shader.entry("fs")?).to_msl(&target)?;

    for (stage, own) in [msl.vertex].into_iter().chain(msl.fragment).zip(&msl.reflection.stages) {
        println!("{}", stage.code);
        print_steps(own, &msl.reflection);
    }
    Ok(())
}

fn print_steps(stage: &StageReflection, pipeline: &Reflection) {
    let Some(metal) = &stage.metal else { return };
    println!("// Once, for `{}`:", stage.entry_point);
    println!("//   compile with mathMode = {:?}", metal.math_mode);
    for constant in &metal.function_constants {
        let (name, verb) = (
            constant.name.as_deref().unwrap_or("?"),
            if constant.required { "must" } else { "may" },
        );
        println!(
            "//   you {verb} setConstantValue({name}, type: {}, index: {})",
            constant.ty, constant.id
        );
    }
    metal.argument_buffers.iter().for_each(|buffer| print_contents(buffer, pipeline));

    println!("// For each draw:");
    let kind = if stage.stage == ShaderStage::Vertex { "Vertex" } else { "Fragment" };
    for ArgumentBuffer { group, slot, .. } in &metal.argument_buffers {
        println!("//   set{kind}Buffer(group{group}, offset: 0, index: {slot})");
    }
    // What is left in a slot here is the struct of buffer sizes. See the example `wgsl_to_msl`.
    for resource in &stage.resources {
        if let (Slot::Buffer(slot), Some(name)) = (resource.slot, &resource.name) {
            println!("//   set{kind}Bytes({name}, index: {slot})");
        }
    }
    for each in &metal.resident {
        let name = name_of(pipeline, each.group, each.binding);
        println!("//   useResources({name}, usage: {:?}, stages: {kind})", each.usage);
    }
    println!();
}

fn print_contents(buffer: &ArgumentBuffer, pipeline: &Reflection) {
    println!("//   group{} = makeBuffer(length: {})", buffer.group, buffer.size);
    for member in &buffer.members {
        let name = name_of(pipeline, buffer.group, member.binding);
        let elements = member.count.map_or(String::new(), |count| format!("[0..<{count}]"));
        let handle =
            if member.kind == ArgumentKind::Buffer { "gpuAddress" } else { "gpuResourceID" };
        println!("//     at byte {} (id {}): {name}{elements}.{handle}", member.offset, member.id);
    }
}

fn name_of(pipeline: &Reflection, group: u32, binding: u32) -> &str {
    let mut resources = pipeline.stages.iter().flat_map(|stage| &stage.resources);
    let resource = resources.find(|each| (each.group, each.binding) == (group, binding));
    resource.and_then(|resource| resource.name.as_deref()).unwrap_or("?")
}
