//! Instructions that naga writes wrongly, or panics on. `tests/draw/output_meaning.rs` runs them.

use std::panic::catch_unwind;

use naga_pipeline::{
    Shader, SingleStage,
    ir::walk,
    naga::{
        Module, Statement, Type, TypeInner,
        back::spv,
        proc::{BoundsCheckPolicies, BoundsCheckPolicy},
    },
};
use rspirv::{dr, spirv::Op};

use crate::{
    modules::kernel,
    output_support::{assert_faulty, ours, stock, stock_with, version},
    spirv::{disassemble, validate},
};

/// What wgpu would be given.
fn our_ir(module: &Module) -> Module {
    let shader = Shader::from_module(module.clone()).unwrap();
    SingleStage::new(shader.find_entry(None, None).unwrap()).to_naga().unwrap().stage.code
}

#[test]
fn a_shift_count_is_masked_unless_it_is_known_to_be_small() {
    let masks = |words: &[u32]| disassemble(words).matches("OpBitwiseAnd").count();
    let module =
        kernel("", "var x = i << i; x >>= 3; x <<= i & 7; var v = vec2(i) >> vec2u(1, 2);");
    assert_eq!(masks(&stock(&module)), 1, "naga has fixed this: delete the workaround");
    assert_eq!(masks(&ours(&module, &version(3)).stage.code), 2);
}

#[test]
fn a_pointer_to_a_part_of_a_variable_can_be_passed() {
    for body in [
        "var a: array<f32, 4>; bump(&a[i]);",
        "var s: S; bump(&s.x);",
        "var s: array<S, 2>; through(&s[i]); through(&s[0]);",
        "put(&own.m[i]);",
    ] {
        let module = kernel(
            "struct S { x: f32, m: mat2x2f }
             var<private> own: S;
             fn bump(p: ptr<function, f32>) -> f32 { *p += 1.0; return *p; }
             fn through(s: ptr<function, S>) { (*s).x = bump(&(*s).x); }
             fn put(column: ptr<private, vec2f>) { (*column).y = own.x; }",
            body,
        );
        let alone = Shader::from_module(module.clone()).unwrap().entry("cs").unwrap().extract();
        assert!(
            catch_unwind(|| stock(&alone)).is_err(),
            "naga has fixed this: delete the workaround"
        );
        ours(&module, &version(3));
        validate(&stock(&our_ir(&module)));
    }
}

#[test]
fn one_copy_of_a_function_serves_every_element() {
    let module = kernel(
        "fn bump(p: ptr<function, f32>) { *p += 1.0; }",
        "var a: array<f32, 4>; bump(&a[0]); bump(&a[3]); bump(&a[i]);",
    );
    let ir = our_ir(&module);
    let copies = ir.functions.iter().filter(|(_, each)| each.name.as_deref() == Some("bump"));
    assert_eq!(copies.count(), 1);
}

#[test]
fn a_texture_of_a_binding_array_can_be_passed() {
    let module = kernel(
        "enable wgpu_binding_array;
         @group(0) @binding(0) var textures: binding_array<texture_2d<f32>, 3>;
         fn width(t: texture_2d<f32>) -> u32 { return textureDimensions(t).x; }",
        "width(textures[i]); width(textures[2]);",
    );
    assert_faulty(&stock(&module), "OpFunctionCall");
    ours(&module, &version(3));
}

#[test]
fn unsigned_texel_coordinates_can_be_clamped() {
    let module = kernel(
        "@group(0) @binding(0) var image: texture_2d<f32>;",
        "_ = textureLoad(image, vec2u(i), 0);",
    );
    let image_load = BoundsCheckPolicy::Restrict;
    let bounds_check_policies = BoundsCheckPolicies { image_load, ..Default::default() };
    let restricted =
        |module| stock_with(module, spv::Options { bounds_check_policies, ..Default::default() });
    // Older validators let this pass.
    let is_mistyped =
        |words: &[u32]| disassemble(words).contains("OpConstantComposite %v2uint %int_1");
    assert!(is_mistyped(&restricted(&module)), "naga has fixed this: delete the workaround");
    assert!(!is_mistyped(&ours(&module, &version(3)).stage.code));
    assert!(!is_mistyped(&restricted(&our_ir(&module))));
}

#[test]
fn the_layers_of_a_storage_texture_can_be_counted() {
    let module = kernel(
        "@group(0) @binding(0) var image: texture_storage_2d_array<r32uint, write>;
         @group(0) @binding(1) var sampled: texture_2d_array<f32>;",
        "textureStore(image, vec2u(), 0, vec4(textureNumLayers(image) + textureNumLayers(sampled)));",
    );
    assert_faulty(&stock(&module), "OpImageQuerySizeLod");
    let text = disassemble(&ours(&module, &version(3)).stage.code);
    assert_eq!(text.matches("OpImageQuerySizeLod").count(), 1, "{text}");
}

/// WGSL has neither kind of texture, but SPIR-V input may.
#[test]
fn arrays_of_1d_and_of_multisampled_layers_can_be_measured() {
    for (texture, query, fault) in [
        ("texture_1d<f32>", "textureDimensions", "OpVectorShuffle"),
        ("texture_multisampled_2d<f32>", "textureNumLayers", "'MS' must be 0"),
    ] {
        let mut module = kernel(
            &format!("@group(0) @binding(0) var image: {texture};"),
            &format!("_ = {query}(image);"),
        );
        let (_, image) = module.global_variables.iter_mut().next().unwrap();
        let TypeInner::Image { dim, class, .. } = module.types[image.ty].inner else { panic!() };
        let inner = TypeInner::Image { dim, arrayed: true, class };
        module.types.replace(image.ty, Type { name: None, inner });
        assert_faulty(&stock(&module), fault);
        ours(&module, &version(3));
    }
}

#[test]
fn frexp_has_a_32_bit_exponent_for_every_float() {
    for (enable, value) in [("f16", "f16(i)"), ("f16", "vec3(f16(i))"), ("wgpu_f64", "f64(i)")] {
        let module = kernel(&format!("enable {enable};"), &format!("var r = frexp({value});"));
        assert_faulty(&stock(&module), "FrexpStruct");
        ours(&module, &version(3));
        validate(&stock(&our_ir(&module)));
    }
}

#[test]
fn an_integer_is_widened_by_its_own_signedness() {
    let module = kernel("var<private> wide: i64;", "wide = i64(i);");
    assert!(disassemble(&stock(&module)).contains("OpSConvert"), "naga has fixed this");
    for words in [ours(&module, &version(3)).stage.code, stock(&our_ir(&module))] {
        let text = disassemble(&words);
        assert!(text.contains("OpUConvert") && !text.contains("OpSConvert"), "{text}");
    }
}

#[test]
fn a_subgroup_barrier_orders_memory_that_vulkan_knows() {
    // AcquireRelease and SubgroupMemory, then also WorkgroupMemory.
    let module = kernel("", "subgroupBarrier();");
    let barrier = |semantics: u32| format!("OpControlBarrier %uint_3 %uint_3 %uint_{semantics}");
    assert!(disassemble(&stock(&module)).contains(&barrier(0x88)), "naga has fixed this");
    assert!(disassemble(&ours(&module, &version(3)).stage.code).contains(&barrier(0x188)));
}

#[test]
fn a_case_falls_through_to_the_next_one() {
    let mut module = kernel(
        "var<private> n: u32;",
        "switch i { case 0, 1: { n += 1; } case 2: { n += 2; } default: {} } n *= 3;",
    );
    walk::statements_mut(&mut module.entry_points[0].function.body, |each| {
        if let Statement::Switch { cases, .. } = each {
            cases[1].fall_through = true;
        }
    });
    let jumps_back = |words: &[u32]| {
        let mut labels = Vec::new();
        dr::load_words(words).unwrap().all_inst_iter().any(|each| {
            if each.class.opcode == Op::Label {
                labels.push(each.result_id);
            }
            each.class.opcode == Op::Branch && labels.contains(&each.operands[0].id_ref_any())
        })
    };
    assert!(jumps_back(&stock(&module)), "naga has fixed this: delete the workaround");
    assert!(!jumps_back(&ours(&module, &version(3)).stage.code));
}

#[cfg(feature = "wgpu")]
#[test]
fn wgpu_is_not_asked_for_the_layers_of_a_storage_texture_on_vulkan() {
    use naga_pipeline::{
        ComputePipeline,
        wgpu::{Fetch, Layout, Target},
    };
    use wgpu::{BindingType, StorageTextureAccess, TextureFormat, TextureViewDimension};

    let shader = Shader::from_module(kernel(
        "@group(0) @binding(0) var image: texture_storage_2d_array<r32uint, read_write>;",
        "textureStore(image, vec2(i), i, textureLoad(image, vec2(i), i + 1));",
    ))
    .unwrap();
    let entry = wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: BindingType::StorageTexture {
            access: StorageTextureAccess::ReadWrite,
            format: TextureFormat::R32Uint,
            view_dimension: TextureViewDimension::D2Array,
        },
        count: None,
    };
    let written_for = |backend| {
        let target = Target {
            backend,
            features: wgpu::Features::empty(),
            limits: wgpu::Limits::default(),
            layout: Layout::new(&[&[entry]], 0),
            fetch: Fetch::default(),
        };
        let prepared = target.naga(&ComputePipeline::new(shader.entry("cs").unwrap())).unwrap();
        stock(&prepared.stages[0].code)
    };
    assert_faulty(&written_for(wgpu::Backend::Metal), "OpImageQuerySizeLod");
    validate(&written_for(wgpu::Backend::Vulkan));
}
