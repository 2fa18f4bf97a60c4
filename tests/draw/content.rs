//! SPIR-V features that naga's IR lacks, drawn as they are and as this crate compiles them.

#[path = "../support/native/mod.rs"]
mod native;
mod ray_queries;

use naga_pipeline::{
    Shader, SingleStage, SpirvTarget,
    reflection::{Access, BindingClass, Reflection, ResourceKind},
};
use native::{Binding, Draw, Filter, Native, Resource, Stage, Target, vk};

use crate::glsl;

const PRELUDE: &str = "#version 460
    #extension GL_EXT_samplerless_texture_functions : enable
    #extension GL_EXT_shader_image_load_formatted : enable
    layout(location = 0) out vec4 color;
    #define PIXEL ivec2(gl_FragCoord.xy)
    #define INDEX (PIXEL.y * 4 + PIXEL.x)
    #define UV (gl_FragCoord.xy / 4.0)
";

const WHOLE_TARGET: &str = "void main() {
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
}";

type Pixels = Vec<[f32; 4]>;

fn fragment(source: &str) -> Vec<u8> {
    glsl::compile("frag", &format!("{PRELUDE}{source}"))
}

fn compile(module: &[u8]) -> (Vec<u8>, Reflection) {
    let shader = Shader::from_spirv(module).unwrap();
    // An entry point that is taken out of its shader keeps its meaning.
    let copy = Shader::from_module(shader.entry("main").unwrap().extract()).unwrap();
    let [own, copied] = [&shader, &copy].map(|each| {
        SingleStage::new(each.entry("main").unwrap()).to_spirv(&SpirvTarget::default()).unwrap()
    });
    assert_eq!(own.reflection.stages[0].resources, copied.reflection.stages[0].resources);
    (bytemuck::cast_slice(&own.stage.code).to_vec(), own.reflection)
}

/// Binds `resources` in the order of their bindings, as what the reflection says they are.
fn bindings(reflection: &Reflection, resources: Vec<Resource>) -> Vec<Binding> {
    use vk::DescriptorType as Type;
    let reflected = &reflection.stages[0].resources;
    assert_eq!(reflected.len(), resources.len());
    let bindings = reflected.iter().zip(resources).map(|(each, resource)| {
        let ty = match each.kind {
            ResourceKind::UniformBuffer => Type::UNIFORM_BUFFER,
            ResourceKind::StorageBuffer(_) => Type::STORAGE_BUFFER,
            ResourceKind::Texture => Type::SAMPLED_IMAGE,
            ResourceKind::StorageTexture(_) => Type::STORAGE_IMAGE,
            ResourceKind::TexelBuffer => Type::UNIFORM_TEXEL_BUFFER,
            ResourceKind::StorageTexelBuffer(_) => Type::STORAGE_TEXEL_BUFFER,
            ResourceKind::Sampler => Type::SAMPLER,
            other => panic!("{other:?}"),
        };
        Binding { set: each.group, binding: each.binding, ty, resource }
    });
    bindings.collect()
}

/// The 4 by 4 pixels of two draws in a row: the second one sees what the first one wrote.
fn draw(vertex: &[u8], fragment: &[u8], bindings: Vec<Binding>) -> Pixels {
    let target =
        Target { format: vk::Format::R32G32B32A32_SFLOAT, size: [4, 4], ..Target::default() };
    let stages = [Stage::vertex(vertex), Stage::fragment(fragment)];
    let recorded = Native::get().draw(&Draw { bindings, target, ..Draw::new(stages) });
    let first: Pixels = recorded.pixels();
    recorded.submit();
    [first, recorded.pixels()].concat()
}

fn draw_compiled(source: &str, resources: Vec<Resource>) -> Pixels {
    let (compiled, reflection) = compile(&fragment(source));
    draw(&glsl::compile("vert", WHOLE_TARGET), &compiled, bindings(&reflection, resources))
}

#[track_caller]
fn assert_draws_as_original(source: &str, resources: impl Fn() -> Vec<Resource>) -> Reflection {
    assert_module_draws_as_original(WHOLE_TARGET, &fragment(source), resources)
}

#[track_caller]
fn assert_module_draws_as_original(
    vertex: &str,
    original: &[u8],
    resources: impl Fn() -> Vec<Resource>,
) -> Reflection {
    let (vertex, (compiled, reflection)) = (glsl::compile("vert", vertex), compile(original));
    let expected = draw(&vertex, original, bindings(&reflection, resources()));
    assert!(expected.iter().any(|pixel| *pixel != expected[0]), "all pixels are {:?}", expected[0]);
    assert_eq!(draw(&vertex, &compiled, bindings(&reflection, resources())), expected);
    reflection
}

fn texel_buffer(format: vk::Format, words: impl IntoIterator<Item = u32>) -> Resource {
    Resource::TexelBuffer(Native::get().buffer(&Vec::from_iter(words)), format)
}

/// Each level is darker than the one before.
fn levels(format: vk::Format, layers: u32) -> Resource {
    let value = |level, index: u32| 0.9 - level as f32 * 0.17 - (index * 7 % 11) as f32 * 0.015;
    Native::get().image(format, 16, layers, |level, index| value(level, index).to_bits())
}

#[test]
fn texel_buffers() {
    let reflection = assert_draws_as_original(
        "layout(binding = 0) uniform textureBuffer colors;
        layout(binding = 1, r32ui) uniform uimageBuffer counts;
        void main() {
            uint count = imageLoad(counts, INDEX).x;
            imageStore(counts, INDEX, uvec4(count * 3));
            count += 1000 * imageAtomicAdd(counts, 16 + INDEX, 2);
            color = vec4(texelFetch(colors, INDEX).xy, count, textureSize(colors) * 100 + imageSize(counts));
        }",
        || {
            let colors = texel_buffer(vk::Format::R8G8B8A8_UNORM, (0..20).map(|it| it * 0x0305));
            vec![colors, texel_buffer(vk::Format::R32_UINT, 1..33)]
        },
    );
    let resources = reflection.stages[0].resources.iter();
    assert_eq!(
        Vec::from_iter(resources.map(|each| (each.name.as_deref().unwrap(), each.kind))),
        [
            ("colors", ResourceKind::TexelBuffer),
            ("counts", ResourceKind::StorageTexelBuffer(Access::ReadWrite))
        ]
    );
}

#[test]
fn texel_buffers_and_image_atomics_stay_in_bounds() {
    let words = Native::get().buffer(&[5_u32, 6, 7]);
    let pixels = draw_compiled(
        "layout(binding = 0) uniform utextureBuffer read;
        layout(binding = 1, r32ui) uniform uimageBuffer written;
        void main() {
            imageStore(written, INDEX + 3, uvec4(9));
            color = vec4(texelFetch(read, INDEX + 3).x, imageAtomicExchange(written, -1 - INDEX, 9), 0, 0);
        }",
        vec![
            texel_buffer(vk::Format::R32_UINT, [1, 2, 3]),
            Resource::TexelBuffer(words.clone(), vk::Format::R32_UINT),
        ],
    );
    assert_eq!(pixels, [[3.0, 0.0, 0.0, 0.0]; 32]);
    assert_eq!(words.read::<u32>(), [5, 6, 7]);
}

#[test]
fn an_image_without_a_format_takes_any() {
    // The two names are for one image, so that what is written can be read.
    let reflection = assert_draws_as_original(
        "layout(binding = 0) uniform writeonly image2D any_format;
        layout(binding = 1, rgba8) uniform readonly image2D known;
        void main() {
            color = imageLoad(known, PIXEL);
            imageStore(any_format, PIXEL, vec4(UV, 0.2, 0.6));
        }",
        || vec![Native::get().image(vk::Format::R8G8B8A8_UNORM, 4, 1, |_, _| 0); 2],
    );
    let stage = &reflection.stages[0];
    assert_eq!(stage.resources[0].texture.unwrap().format, None);
    let features = &stage.vulkan.as_ref().unwrap().features;
    assert!(features.iter().any(|each| *each == "shaderStorageImageWriteWithoutFormat"));
}

#[test]
fn image_atomics_give_the_previous_value() {
    for (prefix, scalar, format) in
        [("u", "uint", vk::Format::R32_UINT), ("i", "int", vk::Format::R32_SINT)]
    {
        let qualifier = if prefix == "u" { "r32ui" } else { "r32i" };
        let source = format!(
            "layout(binding = 0, {qualifier}) uniform {prefix}image2DArray image;
            #define AT(layer) image, ivec3(PIXEL, layer)
            #define T {scalar}
            void main() {{
                T sum = imageAtomicAdd(AT(0), T(3));
                sum = sum * 3 + imageAtomicAnd(AT(0), T(29));
                sum = sum * 3 + imageAtomicOr(AT(0), T(6));
                sum = sum * 3 + imageAtomicXor(AT(0), T(5));
                T low = imageAtomicMin(AT(1), T(-4)) + imageAtomicMax(AT(1), T(2));
                T swapped = imageAtomicCompSwap(AT(2), T(INDEX / 2 * 2 + 12), T(77));
                color = vec4(int(sum), int(low), int(swapped), int(imageAtomicExchange(AT(3), T(INDEX))));
            }}"
        );
        assert_draws_as_original(&source, || {
            vec![Native::get().image(format, 4, 4, |_, index| index.wrapping_sub(20))]
        });
    }
}

#[test]
fn image_atomics_compare_by_the_sign_of_the_instruction() {
    let original = fragment(
        "layout(binding = 0, r32i) uniform iimage2D image;
        void main() { color = vec4(imageAtomicMin(image, PIXEL, 3)); }",
    );
    // No language has a way to say this.
    const SIGNED_MIN: u32 = 7 << 16 | 236;
    let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(&original);
    *words.iter_mut().find(|word| **word == SIGNED_MIN).unwrap() += 1;
    assert_module_draws_as_original(WHOLE_TARGET, bytemuck::cast_slice(&words), || {
        vec![Native::get().image(vk::Format::R32_SINT, 4, 1, |_, index| index.wrapping_sub(8))]
    });
}

#[test]
#[ignore = "needs a Vulkan driver with `shaderResourceMinLod`, such as a recent lavapipe"]
fn level_clamps() {
    let source = "#extension GL_ARB_sparse_texture_clamp : enable
        layout(binding = 0) uniform texture2DArray layers;
        layout(binding = 1) uniform sampler blend;
        #define LAYERS sampler2DArray(layers, blend), vec3(UV, INDEX % 2)
        void main() {
            color.x = textureClampARB(LAYERS, 0.25 * INDEX).x;
            color.y = textureOffsetClampARB(LAYERS, ivec2(1, 2), 0.25 * INDEX, -1.5).x;
            color.zw = textureGradClampARB(LAYERS, vec2(0.1, 0), vec2(0, 0.1), 0.25 * INDEX).xw;
        }";
    let resources = || vec![levels(vk::Format::R32_SFLOAT, 2), Resource::Sampler(Filter::Blend)];
    assert_draws_as_original(source, resources);
    let last = draw_compiled(source, resources())[15];
    assert!(last[1..3].iter().all(|&value| value < 0.3), "{last:?} is from before level 3");
}

#[test]
fn level_queries() {
    assert_draws_as_original(
        "layout(binding = 0) uniform texture2DArray layers;
        layout(binding = 1) uniform sampler blend;
        void main() {
            vec2 at = UV * UV;
            color.xy = textureQueryLod(sampler2DArray(layers, blend), at);
            color.zw = textureQueryLod(sampler2DArray(layers, blend), at * 40.0);
        }",
        || vec![levels(vk::Format::R32_SFLOAT, 2), Resource::Sampler(Filter::Blend)],
    );
}

#[test]
fn depth_comparisons_at_any_level() {
    assert_draws_as_original(
        "layout(binding = 0) uniform texture2D plain;
        layout(binding = 1) uniform texture2DArray layers;
        layout(binding = 2) uniform samplerShadow less;
        layout(binding = 3) uniform sampler nearest;
        #define PLAIN sampler2DShadow(plain, less)
        void main() {
            float reference = 0.3 + 0.035 * INDEX;
            color.x = textureLodOffset(PLAIN, vec3(UV, reference), 1.5, ivec2(1, -1));
            color.x += 2.0 * textureProjLod(PLAIN, vec4(UV, reference, 1.0) * 2.0, 2.0);
            color.y = texture(PLAIN, vec3(UV, reference), -0.75);
            vec4 at = vec4(UV, INDEX % 2, reference);
            color.z = textureGrad(sampler2DArrayShadow(layers, less), at, vec2(0.2, 0), vec2(0, 0.1));
            color.w = textureLod(sampler2D(plain, nearest), UV, 0.2 * INDEX).x;
        }",
        || {
            let [plain, layers] = [1, 2].map(|layers| levels(vk::Format::D32_SFLOAT, layers));
            vec![plain, layers, Resource::Sampler(Filter::Less), Resource::Sampler(Filter::Nearest)]
        },
    );
}

#[test]
fn helper_invocations() {
    // The diagonal leaves some quads partly covered.
    let half = WHOLE_TARGET.replace("? 3", "? 1.1");
    let source = "void main() {
        float helps = gl_HelperInvocation ? 1.0 : 0.0;
        color = vec4(helps, dFdxFine(helps), dFdyFine(helps), 1);
    }";
    assert_module_draws_as_original(&half, &fragment(source), Vec::new);
}

#[test]
fn a_demoted_fragment_is_a_helper_and_changes_no_image() {
    let pixels = draw_compiled(
        "#extension GL_EXT_demote_to_helper_invocation : enable
        layout(binding = 0, r32ui) uniform uimageBuffer count;
        void main() {
            if (PIXEL.x % 2 == 1) demote;
            uint before = imageAtomicAdd(count, INDEX, 1);
            color = vec4(dFdxFine(float(helperInvocationEXT())), before, imageLoad(count, INDEX ^ 1).x, 0);
        }",
        vec![texel_buffer(vk::Format::R32_UINT, [0; 16])],
    );
    let expected = (0..32).map(|index| match index % 2 {
        0 => [1.0, (index / 16) as f32, 0.0, 0.0],
        _ => [0.0; 4],
    });
    assert_eq!(pixels, Vec::from_iter(expected));
}

#[test]
fn empty_structs_take_no_room() {
    let module = glsl::assemble(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %color
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %color Location 0
        OpDecorate %Pair BufferBlock
        OpMemberDecorate %Pair 0 Offset 0
        OpMemberDecorate %Pair 1 Offset 4
        OpMemberDecorate %Pair 2 Offset 4
        OpDecorate %pair DescriptorSet 0
        OpDecorate %pair Binding 0
        %void = OpTypeVoid
        %action = OpTypeFunction %void
        %float = OpTypeFloat 32
        %vec4 = OpTypeVector %float 4
        %Empty = OpTypeStruct
        %Pair = OpTypeStruct %float %Empty %float
        %pair_pointer = OpTypePointer Uniform %Pair
        %color_pointer = OpTypePointer Output %vec4
        %pair = OpVariable %pair_pointer Uniform
        %color = OpVariable %color_pointer Output
        %main = OpFunction %void None %action
        %entry = OpLabel
        %whole = OpLoad %Pair %pair
        %first = OpCompositeExtract %float %whole 0
        %last = OpCompositeExtract %float %whole 2
        %nothing = OpCompositeConstruct %Empty
        %same = OpCompositeConstruct %Pair %first %nothing %last
        OpStore %pair %same
        %both = OpCompositeConstruct %vec4 %first %last %first %last
        OpStore %color %both
        OpReturn
        OpFunctionEnd"#,
    );
    let (compiled, reflection) = compile(&module);
    let pair = Native::get().buffer(&[2.0_f32, 3.0]);
    let bound = bindings(&reflection, vec![Resource::Buffer(pair.clone())]);
    let pixels = draw(&glsl::compile("vert", WHOLE_TARGET), &compiled, bound);
    assert_eq!((pixels[0], pair.read::<f32>()), ([2.0, 3.0, 2.0, 3.0], vec![2.0, 3.0]));
}

#[test]
fn register_classes_share_a_binding() {
    let source = |[texture, uniform, storage, image, sampler]: [u32; 5]| {
        format!(
            "layout(binding = {texture}) uniform texture2D albedo;
            layout(binding = {uniform}) uniform Scale {{ float scale; }};
            layout(binding = {storage}) readonly buffer Bias {{ float bias; }};
            layout(binding = {image}, r32f) uniform readonly image2D mask;
            layout(binding = {sampler}) uniform sampler blend;
            void main() {{
                color = vec4(texture(sampler2D(albedo, blend), UV).x, scale, bias, imageLoad(mask, PIXEL).x);
            }}"
        )
    };
    let resources = || {
        let [scale, bias] =
            [2.0_f32, 3.0].map(|it| Resource::Buffer(Native::get().buffer(&[it; 4])));
        let image = || levels(vk::Format::R32_SFLOAT, 1);
        vec![image(), scale, bias, image(), Resource::Sampler(Filter::Blend)]
    };
    let reflection = compile(&fragment(&source([1; 5]))).1;
    let moves = reflection.moved_bindings.iter();
    assert_eq!(
        Vec::from_iter(moves.map(|each| (each.class, each.original_binding, each.binding))),
        [
            (BindingClass::UniformBuffer, 1, 201),
            (BindingClass::StorageBuffer, 1, 301),
            (BindingClass::StorageTexture, 1, 401)
        ]
    );
    let apart = fragment(&source([1, 201, 301, 401, 501]));
    assert_eq!(
        draw_compiled(&source([1; 5]), resources()),
        draw(&glsl::compile("vert", WHOLE_TARGET), &apart, bindings(&reflection, resources()))
    );
}

#[test]
fn a_vertex_stage_picks_the_layer() {
    let original = glsl::compile(
        "vert",
        &format!(
            "#version 460\n#extension GL_ARB_shader_viewport_layer_array : enable\n{}",
            WHOLE_TARGET.replace('}', "gl_Layer = 2 - gl_InstanceIndex; gl_ViewportIndex = 0; }")
        ),
    );
    let shader = Shader::from_spirv(&original).unwrap();
    let target = SpirvTarget { version: Some((1, 5)), ..SpirvTarget::default() };
    let vertex = SingleStage::new(shader.entry("main").unwrap()).to_spirv(&target).unwrap();
    let shader =
        Shader::from_spirv(&fragment("void main() { color = vec4(gl_Layer + 10); }")).unwrap();
    let fragment = SingleStage::new(shader.entry("main").unwrap()).to_spirv(&target).unwrap();
    let stages = [
        Stage::vertex(bytemuck::cast_slice(&vertex.stage.code)),
        Stage::fragment(bytemuck::cast_slice(&fragment.stage.code)),
    ];
    let target = Target { format: vk::Format::R32G32B32A32_SFLOAT, layers: 3, ..Target::default() };
    let drawn = Native::get().draw(&Draw { target, instances: 0..2, ..Draw::new(stages) });
    assert_eq!(drawn.pixels::<[f32; 4]>(), [[0.0; 4], [11.0; 4], [12.0; 4]]);
}
