//! Capabilities that naga does not declare.

use naga_pipeline::{
    Robustness, Shader, SingleStage, SpirvTarget,
    naga::{Module, back::spv},
};

use crate::{
    modules::parse,
    output_support::{ours, stock_with, version},
    spirv::validate,
};

fn declares(words: &[u32], capability: &str) -> bool {
    let declared = rspirv::dr::load_words(words).unwrap().capabilities;
    declared.iter().any(|each| format!("{:?}", each.operands[0].unwrap_capability()) == capability)
}

fn stock(module: &Module) -> Vec<u32> {
    let options = spv::Options {
        lang_version: (1, 3),
        use_storage_input_output_16: false,
        ..Default::default()
    };
    stock_with(module, options)
}

#[track_caller]
fn assert_added(source: &str, capability: &str) {
    let module = parse(source);
    assert!(!declares(&stock(&module), capability), "naga has fixed this: delete the workaround");
    assert!(declares(&ours(&module, &version(3)).stage.code, capability));
}

#[test]
fn reading_bgra8unorm() {
    let source = |access: &str, body: &str| {
        format!(
            "@group(0) @binding(0) var image: texture_storage_2d<bgra8unorm, {access}>;
             @compute @workgroup_size(1) fn cs() {{ {body}; }}"
        )
    };
    let capability = "StorageImageReadWithoutFormat";
    assert_added(&source("read", "_ = textureLoad(image, vec2i())"), capability);
    let only_writes = parse(&source("read_write", "textureStore(image, vec2i(), vec4f())"));
    assert!(!declares(&ours(&only_writes, &version(3)).stage.code, capability));
}

#[test]
fn sixteen_bits_between_stages_and_in_immediates() {
    assert_added(
        "enable wgpu_int16;
         @fragment fn fs(@location(0) @interpolate(flat) n: u16) -> @location(0) u32 { return u32(n); }",
        "StorageInputOutput16",
    );
    assert_added(
        "enable f16;
         var<immediate> scale: f16;
         @fragment fn fs() -> @location(0) f32 { return f32(scale); }",
        "StoragePushConstant16",
    );
    let widened =
        parse("enable f16; @fragment fn fs(@location(0) x: f16) -> @location(0) f16 { return x; }");
    assert!(!declares(&ours(&widened, &version(3)).stage.code, "StorageInputOutput16"));
}

fn indexing(array: &str, index: &str) -> String {
    format!(
        "enable wgpu_binding_array;
         @group(0) @binding(0) var textures: {array};
         @group(0) @binding(1) var<uniform> same: u32;
         @fragment fn fs(@location(0) @interpolate(flat) own: u32) -> @location(0) vec2u {{
             return textureDimensions(textures[{index}]);
         }}"
    )
}

#[test]
fn indexing_a_binding_array() {
    let array = "binding_array<texture_2d<f32>, 4>";
    assert_added(&indexing(array, "same"), "SampledImageArrayDynamicIndexing");
    assert_added(&indexing(array, "own"), "SampledImageArrayNonUniformIndexing");
    let uniformly = ours(&parse(&indexing(array, "same")), &version(3)).stage.code;
    assert!(!declares(&uniformly, "SampledImageArrayNonUniformIndexing"));
}

#[test]
fn a_binding_array_of_no_length() {
    let source = indexing("binding_array<texture_2d<f32>>", "same");
    assert!(!declares(&stock(&parse(&source)), "RuntimeDescriptorArray"), "naga has fixed this");
    let shader = Shader::from_wgsl(&source).unwrap();
    let stage = SingleStage::new(shader.entry("fs").unwrap()).robustness(Robustness::Off);
    let words = stage.to_spirv(&SpirvTarget::default()).unwrap().stage.code;
    validate(&words);
    assert!(declares(&words, "RuntimeDescriptorArray"));
}

/// Debian's validator is older than cooperative matrices, so it is not asked.
#[test]
fn atomics_beside_cooperative_matrices() {
    let source = "enable wgpu_cooperative_matrix;
         @group(0) @binding(0) var<storage, read_write> data: array<f32, 64>;
         @group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
         @compute @workgroup_size(32) fn cs() {
             coopStore(coopLoad<coop_mat8x8<f32, C>>(&data[0], 8u), &data[0], 8u);
             atomicAdd(&count, 1u);
         }";
    let capability = "VulkanMemoryModelDeviceScope";
    assert!(
        !declares(&stock(&parse(source)), capability),
        "naga has fixed this: delete the workaround"
    );
    let shader = Shader::from_wgsl(source).unwrap();
    let compiled = SingleStage::new(shader.entry("cs").unwrap()).to_spirv(&version(3)).unwrap();
    assert!(declares(&compiled.stage.code, capability));
}
