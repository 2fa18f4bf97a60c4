//! Stages that do not fit the pipeline, or each other.

use naga_pipeline::{ComputePipeline, ErrorKind, RenderPipeline, Shader};

use crate::modules::{parse, says, validate_after};

const VERTEX: &str = "
    struct Out { @builtin(position) at: vec4f, @location(0) normal: vec3f }
    @vertex fn vs() -> Out { return Out(); }";

fn link(vertex: &Shader, input: &str) -> naga_pipeline::Result<String> {
    let fragment = Shader::from_named_wgsl(
        "other.wgsl",
        &format!("@fragment fn fs({input}) -> @location(0) f32 {{ return n.x; }}"),
    )?;
    let pipeline = RenderPipeline::new(vertex.entry("vs")?).fragment(fragment.entry("fs")?);
    Ok(pipeline.inspect(&validate_after).to_wgsl()?.vertex.code)
}

#[test]
fn wgsl_stages_must_agree_exactly() {
    let vertex = Shader::from_named_wgsl("first.wgsl", VERTEX).unwrap();
    link(&vertex, "@location(0) @interpolate(perspective, center) n: vec3f").unwrap();
    says(link(&vertex, "@location(1) n: vec3f"), "`@location(1)` is not written");
    says(link(&vertex, "@location(0) n: vec2f"), "has one type");
    let error =
        says(link(&vertex, "@location(0) @interpolate(linear) n: vec3f"), "has one interpolation");
    assert!(
        ["first.wgsl:2", "other.wgsl:1"].iter().all(|place| error.to_string().contains(place)),
        "{error}"
    );
}

#[test]
fn other_vertex_stages_are_adapted_as_vulkan_allows() {
    let vertex = Shader::from_module(parse(VERTEX)).unwrap();
    let code = link(&vertex, "@location(0) @interpolate(flat) n: vec2f").unwrap();
    assert!(code.contains("@location(0) @interpolate(flat) normal: vec2<f32>"), "{code}");
    says(link(&vertex, "@location(0) n: vec4f"), "has one type");
}

#[test]
fn a_wrong_entry_point_or_override_is_named() {
    let shader = Shader::from_wgsl(&format!("@id(3) override gain = 1u; {VERTEX}")).unwrap();
    assert_eq!(says(shader.entry("main"), "it has `vs` (vertex)").kind(), ErrorKind::EntryPoint);
    let vertex = shader.entry("vs").unwrap();
    says(ComputePipeline::new(vertex).to_wgsl(), "where a compute one is needed");

    let with = |name| RenderPipeline::new(vertex).constant(name, 2.0).to_wgsl();
    assert_eq!(with("gain").unwrap(), with("3").unwrap());
    says(with("gian"), "the shader has `gain`");
}

#[test]
fn the_stages_must_agree_on_what_a_binding_is() {
    let shader = Shader::from_wgsl(
        "@group(0) @binding(0) var<uniform> place: vec4f;
         @group(0) @binding(0) var image: texture_2d<f32>;
         @vertex fn vs() -> @builtin(position) vec4f { return place; }
         @fragment fn fs() -> @location(0) vec2u { return textureDimensions(image); }",
    )
    .unwrap();
    let pipeline =
        RenderPipeline::new(shader.entry("vs").unwrap()).fragment(shader.entry("fs").unwrap());
    assert_eq!(says(pipeline.to_wgsl(), "`place`").kind(), ErrorKind::Binding);
}
