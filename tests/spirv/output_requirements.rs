//! What the reflection says that a device must have, and the version that is chosen.

use naga_pipeline::SpirvTarget;
use pretty_assertions::assert_eq;

use crate::{
    modules::parse,
    output_support::{ours, version},
    spirv::disassemble,
};

/// Features, extensions and subgroup operations, in one list.
fn needs(source: &str, target: &SpirvTarget) -> Vec<&'static str> {
    let mut stages = ours(&parse(source), target).reflection.stages;
    let needs = stages.remove(0).vulkan.unwrap();
    needs.features.into_iter().chain(needs.extensions).chain(needs.subgroup_operations).collect()
}

#[test]
fn core_wgsl_needs_nothing() {
    let source = "
        struct Camera { view: mat4x4f, skew: mat2x2f, tints: array<vec4f, 2> }
        @group(0) @binding(0) var<uniform> camera: Camera;
        @group(0) @binding(1) var<storage, read_write> n: u32;
        @compute @workgroup_size(1) fn cs() {
            n = dot4U8Packed(n, pack4xU8(unpack4xU8(n) + vec4u(camera.view[0])));
        }";
    assert_eq!(needs(source, &version(3)), [""; 0]);
    assert_eq!(needs(source, &version(0)), ["VK_KHR_storage_buffer_storage_class"]);
    assert_eq!(needs(source, &version(4)), ["VK_KHR_shader_float_controls", "VK_KHR_spirv_1_4"]);
}

#[test]
fn a_fragment_stage_names_its_features() {
    let source = "
        enable dual_source_blending;
        struct Out { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
        @group(0) @binding(0) var<storage, read_write> hits: atomic<u32>;
        @fragment fn fs(@builtin(sample_index) sample: u32) -> Out {
            atomicAdd(&hits, sample);
            return Out();
        }";
    let expected = ["dualSrcBlend", "fragmentStoresAndAtomics", "sampleRateShading"];
    assert_eq!(needs(source, &version(3)), expected);
}

#[test]
fn an_extension_is_named_until_vulkan_has_it_built_in() {
    let source = "
        enable f16;
        @group(0) @binding(0) var<uniform> turn: mat4x4h;
        @group(0) @binding(1) var<storage, read_write> sum: f16;
        @compute @workgroup_size(1) fn cs() { sum = subgroupAdd(turn[1].x); }";
    let features = [
        "shaderFloat16",
        "shaderSubgroupExtendedTypes",
        "storageBuffer16BitAccess",
        "uniformAndStorageBuffer16BitAccess",
        "uniformBufferStandardLayout",
    ];
    let extensions = [
        "VK_KHR_shader_float16_int8",
        "VK_KHR_shader_subgroup_extended_types",
        "VK_KHR_uniform_buffer_standard_layout",
    ];
    let operations = ["VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"];
    assert_eq!(needs(source, &version(3)), [&features[..], &extensions, &operations].concat());
    assert_eq!(needs(source, &version(5)), [&features[..], &operations].concat());
}

#[test]
fn wide_atomics_are_named_by_where_they_are() {
    let source = "
        var<workgroup> nearest: atomic<u64>;
        @compute @workgroup_size(1) fn cs() { atomicMin(&nearest, 1lu); }";
    assert_eq!(needs(source, &version(5)), ["shaderInt64", "shaderSharedInt64Atomics"]);
}

#[test]
fn the_default_version_rises_for_a_stage_that_needs_it() {
    let task = "
        enable wgpu_mesh_shader;
        var<task_payload> payload: array<u32, 4>;
        @task @payload(payload) @workgroup_size(1) fn ts() -> @builtin(mesh_task_size) vec3u {
            return vec3u(1);
        }";
    for (source, expected) in [(task, (1, 4)), ("@fragment fn fs() {}", (1, 3))] {
        let compiled = ours(&parse(source), &SpirvTarget::default());
        assert_eq!(compiled.reflection.stages[0].language_version, Some(expected));
    }
    let expected = [
        "meshShader",
        "taskShader",
        "VK_EXT_mesh_shader",
        "VK_KHR_shader_float_controls",
        "VK_KHR_spirv_1_4",
    ];
    assert_eq!(needs(task, &SpirvTarget::default()), expected);
}

#[test]
fn an_extension_brings_those_that_it_depends_on() {
    let source = "
        enable wgpu_ray_query;
        @group(0) @binding(0) var scene: acceleration_structure;
        @compute @workgroup_size(1) fn cs() {
            var query: ray_query;
            rayQueryInitialize(&query, scene, RayDesc(0, 255, 0, 1, vec3(0), vec3(1)));
        }";
    let on_vulkan_1_1 = [
        "rayQuery",
        "VK_EXT_descriptor_indexing",
        "VK_KHR_acceleration_structure",
        "VK_KHR_buffer_device_address",
        "VK_KHR_deferred_host_operations",
        "VK_KHR_ray_query",
        "VK_KHR_shader_float_controls",
        "VK_KHR_spirv_1_4",
    ];
    assert_eq!(needs(source, &version(4)), on_vulkan_1_1);
    let on_vulkan_1_2 = [
        "rayQuery",
        "VK_KHR_acceleration_structure",
        "VK_KHR_deferred_host_operations",
        "VK_KHR_ray_query",
    ];
    assert_eq!(needs(source, &version(5)), on_vulkan_1_2);
}

#[test]
fn a_storage_resource_is_non_writable_or_needs_the_feature_for_stores() {
    let image = "texture_storage_2d<r32float, read_write>";
    let images = "binding_array<texture_storage_2d<r32float, read>, 2>";
    for (declaration, body, is_written) in [
        ("<storage, read_write> a: f32", "return a;", false),
        ("<storage, read_write> a: f32", "a = 1; return a;", true),
        ("<storage> a: f32", "return a;", false),
        ("<storage, read_write> a: array<f32>", "return f32(arrayLength(&a));", false),
        ("<storage, read_write> a: atomic<u32>", "return f32(atomicLoad(&a));", true),
        (&format!("a: {image}"), "return textureLoad(a, vec2(0)).x;", false),
        (&format!("a: {image}"), "textureStore(a, vec2(0), vec4(1.0)); return 0;", true),
        (&format!("a: {images}"), "return textureLoad(a[1], vec2(0)).x;", false),
    ] {
        let source = format!(
            "enable wgpu_binding_array; @group(0) @binding(0) var {declaration};
             @fragment fn fs() -> @location(0) f32 {{ {body} }}"
        );
        let moved = naga_pipeline::naga::ResourceBinding { group: 2, binding: 5 };
        let from = naga_pipeline::naga::ResourceBinding { group: 0, binding: 0 };
        let target = SpirvTarget { bindings: Some([(from, moved)].into()), ..version(3) };
        let text = disassemble(&ours(&parse(&source), &target).stage.code);
        assert_eq!(text.matches("NonWritable").count(), usize::from(!is_written), "{source}");
        let features = needs(&source, &target);
        assert_eq!(features.contains(&"fragmentStoresAndAtomics"), is_written, "{source}");
    }
}
