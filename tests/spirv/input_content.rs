//! Features that naga's IR lacks: valid in SPIR-V with their requirements, and refused by name in
//! WGSL and for wgpu. `tests/draw/content.rs` has their values.

use naga_pipeline::{
    ErrorKind, RenderPipeline, Shader, SingleStage, SpirvTarget,
    reflection::{BindingClass, Reflection, ResourceKind},
};

use crate::{
    input_support::{assert_compiles, assert_says, shader},
    spirv,
};

fn fragment(declarations: &str, color: &str) -> Shader {
    let source = format!(
        "#extension GL_ARB_sparse_texture_clamp : enable
        #extension GL_EXT_nonuniform_qualifier : enable
        #extension GL_EXT_shader_image_load_formatted : enable
        layout(location = 0) in vec4 p; layout(location = 0) out vec4 c; {declarations}
        #define ANY nonuniformEXT(int(p.w))
        void main() {{ c = vec4({color}); }}"
    );
    shader("frag", &source)
}

fn needs(reflection: &Reflection, wanted: &str) -> bool {
    let vulkan = reflection.stages[0].vulkan.as_ref().unwrap();
    vulkan.features.iter().chain(&vulkan.extensions).any(|each| *each == wanted)
}

/// A resource, a use of it, what an error calls that, and what a Vulkan device needs for it.
#[rustfmt::skip]
const FEATURES: &[(&str, &str, &str, Option<&str>)] = &[
    ("samplerBuffer t", "texelFetch(t, 1)", "the texel buffer `t`", None),
    ("samplerBuffer t[3]", "texelFetch(t[ANY], 1)", "the texel buffer `t`", Some("shaderUniformTexelBufferArrayNonUniformIndexing")),
    ("image2D t", "imageLoad(t, ivec2(p))", "without a format", Some("shaderStorageImageReadWithoutFormat")),
    ("layout(r32ui) uimage3D t", "imageAtomicAdd(t, ivec3(p), 1)", "atomic operation on an image", Some("fragmentStoresAndAtomics")),
    ("layout(r32i) iimage1D t", "imageAtomicCompSwap(t, 1, 2, 3)", "atomic operation on an image", None),
    ("layout(r32ui) uimage2D t[2]", "imageAtomicOr(t[ANY], ivec2(p), 1)", "atomic operation on an image", Some("shaderStorageImageArrayNonUniformIndexing")),
    ("samplerCube t", "textureQueryLod(t, p.xyz).y", "level of detail", None),
    ("sampler2DShadow t", "textureQueryLod(t, p.xy).y + texture(t, p.xyz)", "level of detail", None),
    ("sampler2D t", "textureClampARB(t, p.xy, p.z)", "`MinLod`", Some("shaderResourceMinLod")),
    ("sampler3D t[2]", "textureGradOffsetClampARB(t[ANY], p.xyz, p.yzw, p.zwx, ivec3(1), p.w)", "`MinLod`", Some("shaderSampledImageArrayNonUniformIndexing")),
    ("samplerCubeShadow t", "textureClampARB(t, p, p.z, 2.0)", "`MinLod`", None),
    ("samplerCubeShadow t", "textureGrad(t, p, p.xyz, p.yzw)", "depth comparison", None),
    ("sampler2D t", "gl_HelperInvocation", "helper invocation", None),
    ("sampler2D t", "gl_Layer", "the builtin `layer`", Some("VK_EXT_shader_viewport_index_layer")),
    ("sampler2D t", "gl_ViewportIndex", "the builtin `viewport_index`", Some("multiViewport")),
];

#[test]
fn each_feature_is_written_or_refused_by_name() {
    for &(resource, color, feature, requirement) in FEATURES {
        let shader = fragment(&format!("layout(binding = 0) uniform {resource};"), color);
        let reflection = assert_compiles(&shader);
        assert!(requirement.is_none_or(|each| needs(&reflection, each)), "{color}");

        let stage = SingleStage::new(shader.entry("main").unwrap());
        let with_names =
            SpirvTarget { debug_names: true, version: Some((1, 4)), ..Default::default() };
        spirv::validate(&stage.to_spirv(&with_names).unwrap().stage.code);
        assert_says(&stage.to_wgsl().unwrap_err(), ErrorKind::Unsupported, feature);
        assert_says(&stage.to_naga().unwrap_err(), ErrorKind::Unsupported, feature);
    }
}

#[test]
fn a_name_cannot_pose_as_an_intrinsic_or_a_texel_buffer() {
    let module = crate::glsl::compile(
        "frag",
        "layout(binding = 0) uniform sampler1D aaaaaaaaaaaaaaaa; layout(location = 0) out vec4 c;
        vec4 bbbbbbbbbbbbbbbbbbbbb() { return texelFetch(aaaaaaaaaaaaaaaa, 0, 0); }
        void main() { c = bbbbbbbbbbbbbbbbbbbbb(); }",
    );
    let renamed = |mut module: Vec<u8>, (letter, name): (u8, &str)| {
        let at = module.windows(name.len()).position(|it| it.iter().all(|&byte| byte == letter));
        module[at.unwrap()..][..name.len()].copy_from_slice(name.as_bytes());
        module
    };
    let names = [(b'a', "a (texel buffer)"), (b'b', "is_helper (intrinsic)")];
    let shader = Shader::from_spirv(&names.into_iter().fold(module, renamed)).unwrap();
    let wgsl = SingleStage::new(shader.entry("main").unwrap()).to_wgsl().unwrap().stage.code;
    assert!(wgsl.contains("texture_1d<f32>") && wgsl.contains("textureLoad"), "{wgsl}");
}

#[test]
fn stages_agree_on_a_buffer_that_shares_a_binding() {
    let view = "layout(binding = 0) uniform View { vec4 scale; };";
    let vertex = shader(
        "vert",
        &format!(
            "{view} layout(location = 0) out vec4 p; void main() {{ gl_Position = p = scale; }}"
        ),
    );
    let texture = "layout(binding = 0) uniform sampler2D t;";
    // The second one has the buffer stripped.
    for fragment in [
        fragment(&format!("{view}{texture}"), "texture(t, p.xy) * scale"),
        fragment(texture, "texture(t, p.xy)"),
    ] {
        let pipeline = RenderPipeline::new(vertex.entry("main").unwrap())
            .fragment(fragment.entry("main").unwrap());
        let reflection = pipeline.to_wgsl().unwrap().reflection;
        let [moved] = reflection.moved_bindings[..] else { panic!("{reflection:?}") };
        assert_eq!((moved.class, moved.binding), (BindingClass::UniformBuffer, 200));
        assert_eq!(reflection.stages[0].resources[0].binding, 200);
        assert_eq!(reflection.stages[1].resources[0].binding, 0);
    }
}

#[test]
fn a_buffer_does_not_move_onto_another_resource() {
    let source = "layout(binding = 0) uniform View { vec4 scale; };
        layout(binding = 0) uniform sampler2D a; layout(binding = 200) uniform sampler2D b;
        layout(location = 0) out vec4 c;
        void main() { c = texture(a, scale.xy) + texture(b, scale.zw); }";
    let error = Shader::from_spirv(&crate::glsl::compile("frag", source)).unwrap_err();
    assert_says(&error, ErrorKind::Binding, "`View` shares binding 0 of set 0");
}

#[test]
fn ray_queries() {
    let flags = ["--target-env", "vulkan1.2"];
    let module = crate::glsl::compile_with("comp", include_str!("../cases/ray_query.comp"), &flags);
    for module in [crate::glsl::optimize(&module), module] {
        let reflection = assert_compiles(&Shader::from_spirv(&module).unwrap());
        assert!(needs(&reflection, "rayQuery"));
        assert_eq!(reflection.stages[0].resources[0].kind, ResourceKind::AccelerationStructure);
    }
}
