//! Where the textures, samplers and buffers of SPIR-V input are bound, and as what.

use naga_pipeline::{
    ErrorKind, Reflection, RenderPipeline, Result, Shader, SingleStage,
    reflection::{Access, ResourceKind, SplitSampler},
};

use crate::{
    glsl,
    input_support::{assert_compiles, assert_says, shader},
};

fn resources(reflection: &Reflection, stage: usize) -> Vec<(u32, ResourceKind, Option<u32>)> {
    let mut all: Vec<_> = reflection.stages[stage]
        .resources
        .iter()
        .map(|each| (each.binding, each.kind, each.count))
        .collect();
    all.sort_by_key(|&(binding, ..)| binding);
    all
}

fn split(group: u32, binding: u32) -> SplitSampler {
    SplitSampler { group, texture_binding: binding, sampler_binding: binding + 500 }
}

fn link(vertex: &str, fragment: &str) -> Result<Reflection> {
    let (vertex, fragment) = (shader("vert", vertex), shader("frag", fragment));
    let pipeline = RenderPipeline::new(vertex.entry("main")?).fragment(fragment.entry("main")?);
    Ok(pipeline.to_msl(&Default::default())?.reflection)
}

const SAMPLES_ONE: &str = "
    layout(binding = 1) uniform sampler2D t; layout(location = 0) out vec4 c;
    void main() { c = texture(t, vec2(0)); }";

#[test]
fn the_reflection_has_both_halves() {
    use ResourceKind::{Sampler, Texture};
    let combined = assert_compiles(&shader("frag", include_str!("../cases/combined_sampler.frag")));
    assert_eq!(combined.split_samplers, [split(0, 1), split(0, 2)]);
    assert_eq!(
        resources(&combined, 0),
        [(1, Texture, None), (2, Texture, None), (501, Sampler, None), (502, Sampler, None)]
    );

    let shared = assert_compiles(&shader("frag", include_str!("../cases/shared_binding.frag")));
    assert_eq!(shared.split_samplers, [split(0, 1)]);
}

#[test]
fn hlsl_registers_of_one_number_are_split() {
    let source = "Texture2D t : register(t3, space1); SamplerState s : register(s3, space1); SamplerState own : register(s4, space1);
        float4 main(float2 uv : TEXCOORD) : SV_Target { return t.Sample(s, uv) + t.Sample(own, uv); }";
    let reflection =
        assert_compiles(&Shader::from_spirv(&glsl::compile_hlsl("frag", source)).unwrap());
    assert_eq!(reflection.split_samplers, [split(1, 3)]);
    assert_eq!(
        resources(&reflection, 0).iter().map(|each| each.0).collect::<Vec<_>>(),
        [3, 4, 503]
    );
}

#[test]
fn stages_agree_whatever_else_they_declare() {
    let vertex = "
        layout(binding = 0) uniform sampler2D other; layout(binding = 1) uniform sampler2D t;
        void main() { gl_Position = textureLod(other, vec2(0), 0) + textureLod(t, vec2(0), 0); }";
    assert_eq!(link(vertex, SAMPLES_ONE).unwrap().split_samplers, [split(0, 0), split(0, 1)]);
    assert_eq!(assert_compiles(&shader("frag", SAMPLES_ONE)).split_samplers, [split(0, 1)]);
}

#[test]
fn a_stage_that_only_has_the_sampler_follows_the_other() {
    let vertex = "
        layout(binding = 0) uniform texture2D heights; layout(binding = 1) uniform sampler s;
        void main() { gl_Position = textureLod(sampler2D(heights, s), vec2(0), 0); }";
    let reflection = link(vertex, SAMPLES_ONE).unwrap();
    assert_eq!(
        resources(&reflection, 0),
        [(0, ResourceKind::Texture, None), (501, ResourceKind::Sampler, None)]
    );
}

#[test]
fn a_taken_binding_is_an_error() {
    let block = "layout(binding = 501) uniform Taken { vec4 v; } taken;";
    let within =
        glsl::compile("frag", &format!("{block}{}", SAMPLES_ONE.replace("vec2(0)", "taken.v.xy")));
    let across = link(&format!("{block} void main() {{ gl_Position = taken.v; }}"), SAMPLES_ONE);
    for error in [Shader::from_spirv(&within).unwrap_err(), across.unwrap_err()] {
        assert_says(&error, ErrorKind::Binding, "needs binding 501, which `taken` has");
    }
}

#[test]
fn arrays_of_bindings_stay_arrays_of_bindings() {
    let source = "
        layout(binding = 0) uniform sampler2DShadow shadows[3];
        layout(binding = 1) uniform sampler2D colors[2];
        layout(binding = 2, rgba8) writeonly uniform image2D images[4];
        layout(binding = 3) readonly buffer B { float values[]; } buffers[5];
        layout(push_constant) uniform P { int i; };
        float shade(sampler2DShadow s) { return textureLod(s, vec3(0), 0); }
        void main() {
            imageStore(images[i], ivec2(0), texelFetch(colors[i], ivec2(0), 0) * shade(shadows[i]) * buffers[i].values[i]);
        }";
    let shader = shader("comp", source);
    let compiled =
        SingleStage::new(shader.entry("main").unwrap()).to_spirv(&Default::default()).unwrap();
    crate::spirv::validate(&compiled.stage.code);
    let expected = [
        (0, ResourceKind::Texture, Some(3)),
        (1, ResourceKind::Texture, Some(2)),
        (2, ResourceKind::StorageTexture(Access::Write), Some(4)),
        (3, ResourceKind::StorageBuffer(Access::Read), Some(5)),
        (500, ResourceKind::Sampler, Some(3)),
    ];
    assert_eq!(resources(&compiled.reflection, 0), expected);
}

#[test]
fn a_buffer_has_its_own_access_in_either_spelling() {
    let source = "
        layout(binding = 0) readonly buffer A { float a; };
        layout(binding = 1) writeonly buffer B { float b; };
        void main() { b = a; }";
    for environment in ["vulkan1.0", "vulkan1.2"] {
        let module = glsl::compile_with("comp", source, &["--target-env", environment]);
        let kinds = resources(&assert_compiles(&Shader::from_spirv(&module).unwrap()), 0);
        let access = [Access::Read, Access::ReadWrite].map(ResourceKind::StorageBuffer);
        assert_eq!(kinds, [(0, access[0], None), (1, access[1], None)]);
    }
}

#[test]
fn the_count_of_an_unsized_array_holds_for_both_halves() {
    use ResourceKind::{Sampler, Texture};
    let source = "#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 1) uniform sampler2D maps[];
        layout(location = 0) flat in int which; layout(location = 0) out vec4 c;
        void main() { c = texture(maps[nonuniformEXT(which)], vec2(0)); }";
    let shader = shader("frag", source);
    let stage = SingleStage::new(shader.entry("main").unwrap())
        .binding_array_count(split(0, 1).texture(), 64.try_into().unwrap());
    let compiled = stage.to_spirv(&Default::default()).unwrap();
    crate::spirv::validate(&compiled.stage.code);
    assert_eq!(
        resources(&compiled.reflection, 0),
        [(1, Texture, Some(64)), (501, Sampler, Some(64))]
    );
}

#[test]
fn a_1d_texture_takes_a_bias() {
    assert_compiles(&shader(
        "frag",
        "layout(binding = 0) uniform sampler1D ramp; layout(binding = 1) uniform sampler1DArray ramps;
        layout(location = 0) in vec2 t; layout(location = 0) out vec4 c;
        void main() { c = texture(ramp, t.x, 0.5) + textureProj(ramp, t, 1) + texture(ramps, t, 2); }",
    ));
}

#[test]
fn an_image_that_is_only_queried_needs_no_access() {
    assert_compiles(&shader(
        "frag",
        "layout(binding = 0, rgba8) uniform readonly writeonly image2D i;
        layout(location = 0) out ivec2 size; void main() { size = imageSize(i); }",
    ));
}
