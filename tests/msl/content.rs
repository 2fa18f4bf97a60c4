//! SPIR-V features that naga's IR lacks. Every texel of the stand-in's textures is 1.

use naga_pipeline::{ArgumentBuffers, MslTarget, Robustness, Shader, SingleStage};

use crate::{
    glslang,
    host::{Bindings, Stage},
    metal::{self, Lane, TextureSize, Values},
};

const SIZE: TextureSize = TextureSize { extent: [16, 16, 1], layers: 3, levels: 5, samples: 1 };

fn shader(stage: &str, source: &str) -> Shader {
    Shader::from_spirv(&glslang::compile(stage, source)).unwrap()
}

/// Runs `body` with `resource` at binding 1. Gives `words` as it leaves them, and its accesses.
fn compute(resource: &str, body: &str, words: [u32; 4]) -> (Vec<u32>, Vec<(String, u32, u32)>) {
    let source = format!(
        "#extension GL_EXT_samplerless_texture_functions : enable
        layout(binding = 0) buffer Words {{ int words[4]; }};
        layout(binding = 1) uniform {resource};
        void main() {{ {body} }}"
    );
    let mut bindings = Bindings::default().words(0, words);
    bindings.textures.insert(1, vec![SIZE; if resource.ends_with(']') { 2 } else { 1 }]);
    let kernel = Stage::kernel_of(&shader("comp", &source), Robustness::On);
    let finished = kernel.dispatch(&bindings, 1).unwrap();
    let accesses = finished.lanes[0].texels.iter().filter(|each| each.kind != "query");
    (finished.words(0), accesses.map(|it| (it.kind.clone(), it.coordinates[0], it.layer)).collect())
}

fn access(kind: &str, x: u32, layer: u32) -> (String, u32, u32) {
    (kind.to_owned(), x, layer)
}

#[test]
fn texel_buffers_stay_in_bounds() {
    let body = "words[2] = texelFetch(t, words[0]).x + texelFetch(t, words[1]).x;
        words[3] = textureSize(t);";
    assert_eq!(
        compute("itextureBuffer t", body, [5, 99, 0, 0]),
        (vec![5, 99, 2, 16], vec![access("read", 5, 0), access("read", 15, 0)])
    );
    let body = "imageStore(t, words[0], ivec4(7)); imageStore(t, words[1], ivec4(7));";
    let accesses = compute("writeonly iimageBuffer t", body, [5, 16, 0, 0]).1;
    assert_eq!(accesses, [access("write", 5, 0)]);
}

#[test]
fn an_atomic_whose_result_is_unused_reaches_its_layer() {
    for operation in ["Add", "Min", "Max", "And", "Or", "Xor"] {
        let body = format!(
            "for (int i = 0; i < 4; i += 2)
                imageAtomic{operation}(t, ivec3(words[i], 0, words[i + 1]), 4);"
        );
        for texture in ["layout(r32i) iimage2DArray t", "layout(r32ui) uimage2DArray t"] {
            assert_eq!(compute(texture, &body, [7, 2, 7, 3]).1, [access("atomic", 7, 2)]);
        }
    }
}

#[test]
fn image_atomics_give_the_texel_or_zero_outside() {
    for operation in ["Add", "Min", "Exchange", "CompSwap"] {
        let values = if operation == "CompSwap" { "4, 5" } else { "4" };
        let body = format!(
            "for (int i = 0; i < 4; i += 2)
                words[i] = imageAtomic{operation}(t, ivec3(words[i], 0, words[i + 1]), {values});"
        );
        assert_eq!(
            compute("layout(r32i) iimage2DArray t", &body, [7, 2, 7, 3]),
            (vec![1, 2, 0, 3], vec![access("atomic", 7, 2)]),
            "{operation}"
        );
    }
    let body = "words[0] = imageAtomicCompSwap(t, words[0], 1, 5); words[1] = imageAtomicOr(t, words[1], 1);";
    assert_eq!(compute("layout(r32i) iimageBuffer t", body, [3, 16, 0, 0]).0, [1, 0, 0, 0]);
    let body = "words[0] = imageAtomicXor(t[words[1]], ivec2(words[0]), 1);";
    assert_eq!(compute("layout(r32i) iimage2D t[2]", body, [3, 9, 0, 0]).0, [1, 9, 0, 0]);
}

/// The lanes of one quad, of which the last is a helper.
fn shade(resource: &str, color: &str) -> Vec<Lane> {
    let source = format!(
        "#extension GL_ARB_sparse_texture_clamp : enable
        layout(binding = 1) uniform {resource};
        layout(location = 0) out vec4 c;
        void main() {{ vec4 p = gl_FragCoord; c = vec4({color}); }}"
    );
    let shader = shader("frag", &source);
    let compiled = SingleStage::new(shader.entry("main").unwrap()).to_msl(&MslTarget::default());
    let compiled = compiled.unwrap();
    let lane = |index: u32| {
        let position = [(index % 2) as f32, (index / 2) as f32, 0.0, 1.0];
        Values::default().with("position", position).with("helper", u32::from(index == 3))
    };
    let mut bindings = Bindings::default();
    bindings.textures.insert(1, vec![SIZE]);
    let stage = Stage::new(&compiled.stage, &compiled.reflection);
    stage.run(&bindings, &[(0..4).map(lane).collect()]).unwrap().lanes
}

fn color(lane: &Lane) -> [f32; 4] {
    lane.outputs.get("color(0)")
}

#[test]
fn a_level_query_gives_the_clamped_level_first() {
    let lanes =
        shade("sampler2D t", "textureQueryLod(t, p.xy / 4.0), textureQueryLod(t, p.xy * 4.0)");
    assert_eq!(color(&lanes[0]), [2.0, 2.0, 4.0, 6.0]);
}

#[test]
fn samples_keep_their_level_and_layer() {
    for (resource, sample, level, layer) in [
        ("sampler2DShadow t", "textureLodOffset(t, p.xyz, 3.0, ivec2(1))", 3, 0),
        ("sampler2DShadow t", "texture(t, p.xyz, 1.0)", 0, 0),
        ("sampler2DArrayShadow t", "textureGrad(t, vec4(p.xy, 1.6, 0), p.xy, p.zw)", 0, 2),
        ("sampler2DArray t", "textureClampARB(t, vec3(p.xy, 1), 2.0).x", 2, 1),
        ("samplerCube t", "textureGradClampARB(t, p.xyz, p.xyz, p.yzw, 4.0).x", 4, 0),
    ] {
        let lane = &shade(resource, sample)[1];
        let accesses = Vec::from_iter(lane.texels.iter().map(|each| (each.level, each.layer)));
        assert_eq!((color(lane)[0], accesses), (1.0, vec![(level, layer)]), "{sample}");
    }
}

#[test]
fn helper_invocations() {
    let lanes = shade("sampler2D t", "gl_HelperInvocation");
    assert_eq!(Vec::from_iter(lanes.iter().map(|lane| color(lane)[0])), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn everything_type_checks_in_slots_and_in_argument_buffers() {
    let source = "#extension GL_KHR_shader_subgroup_ballot : require
        layout(binding = 0) buffer Words { int at; uvec4 mask; vec4 sum; };
        layout(binding = 1) uniform samplerBuffer one;
        layout(binding = 2) uniform samplerBuffer several[3];
        layout(binding = 3) uniform sampler1D line;
        layout(binding = 4, r32i) uniform iimageBuffer counts[2];
        void main() {
            sum = texelFetch(one, at) + texelFetch(several[at], at) + texelFetch(line, at, 0);
            imageStore(counts[at], 0, imageLoad(counts[1], 1) + imageAtomicMin(counts[at], 2, 3));
            mask = gl_SubgroupGtMask;
        }";
    let module = glslang::compile_with("comp", source, &["--target-env", "vulkan1.1"]);
    // `OpAtomicSMin` becomes `OpAtomicUMin`, which Metal lacks for a signed texture.
    let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(&module);
    *words.iter_mut().find(|word| **word == 7 << 16 | 236).unwrap() += 1;
    let shader = Shader::from_spirv(bytemuck::cast_slice(&words)).unwrap();
    for target in [
        MslTarget::default(),
        MslTarget { max_slot_array_length: 3, ..MslTarget::default() },
        MslTarget { argument_buffers: Some(ArgumentBuffers::Device), ..MslTarget::default() },
    ] {
        let code =
            SingleStage::new(shader.entry("main").unwrap()).to_msl(&target).unwrap().stage.code;
        metal::check(&code).unwrap_or_else(|why| panic!("{why}\n{code}"));
        assert!(code.contains("texture_buffer<") && code.contains("texture1d<"), "{code}");
    }
}
