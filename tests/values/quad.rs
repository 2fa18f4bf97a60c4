//! Draws one quad of 2 × 2 pixels on every target.

use std::collections::BTreeMap;

use naga_pipeline::{
    CompiledRender, CompiledStage, RenderPipeline, Shader, SpirvTarget,
    naga::ResourceBinding,
    passes::parameters::{Placement, Values},
    reflection::{Access, ResourceKind, Role},
};

use crate::{
    gpu::{self, Binding, Draw, Gpu, Target},
    host::{self, Bindings},
    modules::validate_after,
    spirv,
};

/// `corner(i)` is a vertex of a triangle that covers just the first quad of the [`target`]. A larger
/// one would be clipped into two, and in lavapipe the helper lanes of each load zeros from buffers.
pub const CORNER: &str = "fn corner(i: u32) -> vec4f {
    return vec4f(array(vec2f(-1, 0.8), vec2f(1, 0.8), vec2f(0, -0.5))[i], 0.5, 1);
}";

pub fn target() -> Target {
    Target { size: [2, 4], ..Target::default() }
}

/// Where the runtime parameters are bound. The buffers of passes follow.
pub const PARAMETERS: ResourceBinding = ResourceBinding { group: 0, binding: 4 };

/// `source`, with a vertex stage `vs` that covers the quad.
pub fn shader(source: &str) -> Shader {
    let vertex = "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return corner(i);
    }";
    Shader::from_wgsl(&format!("{source}\n{CORNER}\n{vertex}")).unwrap()
}

pub fn stages(shader: &Shader) -> RenderPipeline<'_> {
    RenderPipeline::new(shader.entry("vs").unwrap()).fragment(shader.entry("fs").unwrap())
}

/// Storage buffers of group 0, by binding.
pub type Buffers = BTreeMap<u32, Vec<u32>>;

#[derive(Debug, PartialEq)]
pub struct Drawn {
    /// Row by row. A discarded pixel is 0.
    pub colors: Vec<[f32; 4]>,
    pub buffers: Buffers,
}

/// Draws on each target, and returns what they all gave.
#[track_caller]
pub fn draw(pipeline: RenderPipeline<'_>, buffers: &Buffers, values: &Values) -> Drawn {
    let pipeline = pipeline.pull_from(PARAMETERS).inspect(&validate_after);
    let compiled = pipeline.to_spirv(&SpirvTarget::default()).unwrap();
    compiled.fragment.iter().for_each(|stage| spirv::validate(&stage.code));
    let drawn = on_vulkan(compiled, buffers, values);
    assert_eq!(on_vulkan(pipeline.to_naga().unwrap(), buffers, values), drawn, "naga and SPIR-V");
    assert_eq!(on_vulkan(pipeline.to_wgsl().unwrap(), buffers, values), drawn, "WGSL and SPIR-V");
    assert_eq!(on_metal(pipeline, buffers, values), drawn, "MSL and SPIR-V");
    drawn
}

fn on_vulkan<T>(compiled: CompiledRender<T>, buffers: &Buffers, values: &Values) -> Drawn
where
    gpu::Stage: From<CompiledStage<T>>,
{
    let (gpu, reflection) = (Gpu::get(), compiled.reflection.clone());
    let mut draw = Draw { target: target(), ..Draw::of(compiled) };
    let buffers: Vec<_> = buffers.iter().map(|(&at, words)| (at, gpu.buffer(words))).collect();
    for (at, buffer) in &buffers {
        let is_written = reflection.stages.iter().flat_map(|stage| &stage.resources).any(|each| {
            each.binding == *at && each.kind != ResourceKind::StorageBuffer(Access::Read)
        });
        let bind = if is_written { Binding::storage } else { Binding::read_only };
        draw.bindings.push(bind(0, *at, buffer));
    }
    if let Some(parameters) = &reflection.parameters {
        let bytes = parameters.layout.bytes(values).unwrap();
        match parameters.placement {
            Placement::Immediates { .. } => draw.immediates = bytes,
            Placement::Uniform { group, binding } => {
                draw.bindings.push(Binding::uniform(group, binding, &gpu.buffer(&bytes)));
            }
        }
    }
    let colors = gpu.draw(&draw).colors[..4].to_vec();
    Drawn { colors, buffers: buffers.iter().map(|(at, buffer)| (*at, gpu.read(buffer))).collect() }
}

fn on_metal(pipeline: RenderPipeline<'_>, buffers: &Buffers, values: &Values) -> Drawn {
    let (mut vertex, mut fragment) = host::Stage::both(pipeline);
    [&mut vertex, &mut fragment].into_iter().for_each(bind_pass_buffers_like_the_shaders);
    let start = Bindings { parameters: values.clone(), ..Bindings::default() };
    let bindings = buffers.iter().fold(start, |all, (&at, words)| all.words(at, words.clone()));
    let vertices = vertex.draw(&bindings, [(0, 0), (1, 0), (2, 0)]).unwrap();
    let finished = fragment.run(&bindings, &[host::quad(&vertices, 2.0, [0.5, 0.5])]).unwrap();

    let lanes = finished.lanes.iter();
    let colors =
        lanes.map(|lane| if lane.discarded { [0.0; 4] } else { lane.outputs.get("color(0)") });
    let mut buffers = buffers.clone();
    buffers.extend(finished.buffers.keys().map(|&at| (at, finished.words(at))));
    Drawn { colors: colors.collect(), buffers }
}

pub fn bind_pass_buffers_like_the_shaders(stage: &mut host::Stage) {
    let added = stage.reflection.resources.iter_mut().filter(|each| each.role == Role::Pass);
    added.for_each(|resource| resource.role = Role::Shader);
}
