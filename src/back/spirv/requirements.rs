//! What a module asks of a Vulkan device.

use naga::{
    AddressSpace, FastHashSet, Module, ShaderStage, Statement, TypeInner, VectorSize,
    valid::ModuleInfo,
};
use rspirv::spirv::{Capability, Word};

use super::{binary, fixes::non_writable, version::Version};
use crate::{
    ir::{self, types, walk},
    reflection::VulkanRequirements,
};

/// What allows a capability.
#[derive(Clone, Copy)]
enum Allowed {
    Always,
    Feature(&'static str),
    FeatureOf(Extension, &'static str),
    Subgroup(&'static str),
}

/// A device extension, and the first SPIR-V version whose Vulkan has it in core.
#[derive(Clone, Copy)]
struct Extension(&'static str, Option<Version>);

const VULKAN_1_1: Option<Version> = Some((1, 1));
const VULKAN_1_2: Option<Version> = Some((1, 5));
const VULKAN_1_3: Option<Version> = Some((1, 6));

const STORAGE_16: Extension = Extension("VK_KHR_16bit_storage", VULKAN_1_1);
const INDEXING: Extension = Extension("VK_EXT_descriptor_indexing", VULKAN_1_2);
const MEMORY_MODEL: Extension = Extension("VK_KHR_vulkan_memory_model", VULKAN_1_2);
const ATOMIC_64: Extension = Extension("VK_KHR_shader_atomic_int64", VULKAN_1_2);
const ATOMIC_FLOAT: Extension = Extension("VK_EXT_shader_atomic_float", None);
const MESH: Extension = Extension("VK_EXT_mesh_shader", None);
const STORAGE_CLASS: Extension = Extension("VK_KHR_storage_buffer_storage_class", VULKAN_1_1);
const SPIRV_1_4: Extension = Extension("VK_KHR_spirv_1_4", VULKAN_1_2);
const ACCELERATION: Extension = Extension("VK_KHR_acceleration_structure", None);
const RAY_QUERY: Extension = Extension("VK_KHR_ray_query", None);
const RAY_PIPELINE: Extension = Extension("VK_KHR_ray_tracing_pipeline", None);
const POSITION_FETCH: Extension = Extension("VK_KHR_ray_tracing_position_fetch", None);
const REORDER: Extension = Extension("VK_EXT_ray_tracing_invocation_reorder", None);

/// Each extension, and a device extension that it depends on, by the Vulkan registry 1.4.366.
const DEPENDENCIES: &[(Extension, Extension)] = &[
    (STORAGE_16, STORAGE_CLASS),
    (INDEXING, Extension("VK_KHR_maintenance3", VULKAN_1_1)),
    (SPIRV_1_4, Extension("VK_KHR_shader_float_controls", VULKAN_1_2)),
    (MESH, SPIRV_1_4),
    (ACCELERATION, INDEXING),
    (ACCELERATION, Extension("VK_KHR_buffer_device_address", VULKAN_1_2)),
    (ACCELERATION, Extension("VK_KHR_deferred_host_operations", None)),
    (RAY_QUERY, SPIRV_1_4),
    (RAY_QUERY, ACCELERATION),
    (RAY_PIPELINE, SPIRV_1_4),
    (RAY_PIPELINE, ACCELERATION),
    (POSITION_FETCH, ACCELERATION),
    (REORDER, RAY_PIPELINE),
];

/// The capabilities that the writer may use. It does not use `Int8` and `DotProduct`, which it
/// would otherwise require for functions that WGSL promises on every device.
#[rustfmt::skip]
const CAPABILITIES: &[(Capability, Allowed)] = {
    use Allowed::{Always, Feature, FeatureOf, Subgroup};
    use Capability as C;
    &[
        (C::Shader, Always),
        (C::DerivativeControl, Always),
        (C::Image1D, Always),
        (C::ImageBuffer, Always),
        (C::ImageQuery, Always),
        (C::Sampled1D, Always),
        (C::SampledBuffer, Always),
        (C::StorageImageExtendedFormats, Always),
        (C::ClipDistance, Feature("shaderClipDistance")),
        (C::CullDistance, Feature("shaderCullDistance")),
        (C::Float64, Feature("shaderFloat64")),
        (C::Geometry, Feature("geometryShader")),
        (C::ImageCubeArray, Feature("imageCubeArray")),
        (C::Int16, Feature("shaderInt16")),
        (C::Int64, Feature("shaderInt64")),
        (C::MinLod, Feature("shaderResourceMinLod")),
        (C::MultiViewport, Feature("multiViewport")),
        (C::ShaderLayer, Feature("shaderOutputLayer")),
        (C::ShaderViewportIndex, Feature("shaderOutputViewportIndex")),
        (C::SampledCubeArray, Feature("imageCubeArray")),
        (C::SampleRateShading, Feature("sampleRateShading")),
        (C::StorageImageReadWithoutFormat, Feature("shaderStorageImageReadWithoutFormat")),
        (C::StorageImageWriteWithoutFormat, Feature("shaderStorageImageWriteWithoutFormat")),
        (C::SampledImageArrayDynamicIndexing, Feature("shaderSampledImageArrayDynamicIndexing")),
        (C::StorageBufferArrayDynamicIndexing, Feature("shaderStorageBufferArrayDynamicIndexing")),
        (C::StorageImageArrayDynamicIndexing, Feature("shaderStorageImageArrayDynamicIndexing")),
        (C::UniformBufferArrayDynamicIndexing, Feature("shaderUniformBufferArrayDynamicIndexing")),
        // One of the `NonUniformIndexing` ones always comes with it.
        (C::ShaderNonUniform, Always),
        (C::SampledImageArrayNonUniformIndexing, FeatureOf(INDEXING, "shaderSampledImageArrayNonUniformIndexing")),
        (C::StorageBufferArrayNonUniformIndexing, FeatureOf(INDEXING, "shaderStorageBufferArrayNonUniformIndexing")),
        (C::StorageImageArrayNonUniformIndexing, FeatureOf(INDEXING, "shaderStorageImageArrayNonUniformIndexing")),
        (C::UniformBufferArrayNonUniformIndexing, FeatureOf(INDEXING, "shaderUniformBufferArrayNonUniformIndexing")),
        (C::StorageTexelBufferArrayDynamicIndexing, FeatureOf(INDEXING, "shaderStorageTexelBufferArrayDynamicIndexing")),
        (C::StorageTexelBufferArrayNonUniformIndexing, FeatureOf(INDEXING, "shaderStorageTexelBufferArrayNonUniformIndexing")),
        (C::UniformTexelBufferArrayDynamicIndexing, FeatureOf(INDEXING, "shaderUniformTexelBufferArrayDynamicIndexing")),
        (C::UniformTexelBufferArrayNonUniformIndexing, FeatureOf(INDEXING, "shaderUniformTexelBufferArrayNonUniformIndexing")),
        (C::RuntimeDescriptorArray, FeatureOf(INDEXING, "runtimeDescriptorArray")),
        (C::StorageBuffer16BitAccess, FeatureOf(STORAGE_16, "storageBuffer16BitAccess")),
        (C::StorageInputOutput16, FeatureOf(STORAGE_16, "storageInputOutput16")),
        (C::StoragePushConstant16, FeatureOf(STORAGE_16, "storagePushConstant16")),
        (C::UniformAndStorageBuffer16BitAccess, FeatureOf(STORAGE_16, "uniformAndStorageBuffer16BitAccess")),
        (C::Float16, FeatureOf(Extension("VK_KHR_shader_float16_int8", VULKAN_1_2), "shaderFloat16")),
        (C::DrawParameters, FeatureOf(Extension("VK_KHR_shader_draw_parameters", VULKAN_1_1), "shaderDrawParameters")),
        (C::MultiView, FeatureOf(Extension("VK_KHR_multiview", VULKAN_1_1), "multiview")),
        (C::VulkanMemoryModel, FeatureOf(MEMORY_MODEL, "vulkanMemoryModel")),
        (C::VulkanMemoryModelDeviceScope, FeatureOf(MEMORY_MODEL, "vulkanMemoryModelDeviceScope")),
        (C::Int64ImageEXT, FeatureOf(Extension("VK_EXT_shader_image_atomic_int64", None), "shaderImageInt64Atomics")),
        (C::FragmentBarycentricKHR, FeatureOf(Extension("VK_KHR_fragment_shader_barycentric", None), "fragmentShaderBarycentric")),
        (C::CooperativeMatrixKHR, FeatureOf(Extension("VK_KHR_cooperative_matrix", None), "cooperativeMatrix")),
        (C::MeshShadingEXT, FeatureOf(MESH, "meshShader")),
        (C::RayQueryKHR, FeatureOf(RAY_QUERY, "rayQuery")),
        (C::RayTracingKHR, FeatureOf(RAY_PIPELINE, "rayTracingPipeline")),
        (C::RayQueryPositionFetchKHR, FeatureOf(POSITION_FETCH, "rayTracingPositionFetch")),
        (C::ShaderInvocationReorderEXT, FeatureOf(REORDER, "rayTracingInvocationReorder")),
        // Their features depend on where the atomics are: see `add_atomics`.
        (C::AtomicFloat32AddEXT, Always),
        (C::Int64Atomics, Always),
        (C::GroupNonUniform, Subgroup("VK_SUBGROUP_FEATURE_BASIC_BIT")),
        (C::GroupNonUniformArithmetic, Subgroup("VK_SUBGROUP_FEATURE_ARITHMETIC_BIT")),
        (C::GroupNonUniformBallot, Subgroup("VK_SUBGROUP_FEATURE_BALLOT_BIT")),
        (C::GroupNonUniformQuad, Subgroup("VK_SUBGROUP_FEATURE_QUAD_BIT")),
        (C::GroupNonUniformShuffle, Subgroup("VK_SUBGROUP_FEATURE_SHUFFLE_BIT")),
        (C::GroupNonUniformShuffleRelative, Subgroup("VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT")),
        (C::GroupNonUniformVote, Subgroup("VK_SUBGROUP_FEATURE_VOTE_BIT")),
    ]
};

pub(super) fn allowed_capabilities() -> FastHashSet<Capability> {
    CAPABILITIES.iter().map(|&(capability, _)| capability).collect()
}

/// What `words` need, which were written from `module`.
pub(super) fn of(
    words: &[Word],
    module: &Module,
    info: &ModuleInfo,
    version: Version,
) -> VulkanRequirements {
    let mut needs = Needs { found: VulkanRequirements::default(), version };
    for capability in binary::capabilities(words) {
        let listed = CAPABILITIES.iter().filter(|&&(each, _)| each == capability);
        listed.for_each(|&(_, allowed)| needs.add(allowed));
        if let Capability::Int64Atomics | Capability::AtomicFloat32AddEXT = capability {
            needs.add_atomics(module);
        }
    }
    for extension in binary::extensions(words) {
        needs.add_extension(match extension.as_str() {
            "SPV_KHR_non_semantic_info" => Extension("VK_KHR_shader_non_semantic_info", VULKAN_1_3),
            "SPV_EXT_shader_viewport_index_layer" => {
                Extension("VK_EXT_shader_viewport_index_layer", None)
            }
            "SPV_KHR_storage_buffer_storage_class" => STORAGE_CLASS,
            _ => continue,
        });
    }
    if version == (1, 4) {
        needs.add_extension(SPIRV_1_4);
    }

    // The rest has no capability.
    let writes = !non_writable::written(module, info).is_empty();
    needs.add(match module.entry_points[0].stage {
        ShaderStage::Vertex if writes => Allowed::Feature("vertexPipelineStoresAndAtomics"),
        ShaderStage::Fragment if writes => Allowed::Feature("fragmentStoresAndAtomics"),
        ShaderStage::Task => Allowed::FeatureOf(MESH, "taskShader"),
        _ => Allowed::Always,
    });
    if has_second_blend_source(module) {
        needs.add(Allowed::Feature("dualSrcBlend"));
    }
    if breaks_std140(module) {
        let extension = Extension("VK_KHR_uniform_buffer_standard_layout", VULKAN_1_2);
        needs.add(Allowed::FeatureOf(extension, "uniformBufferStandardLayout"));
    }
    if !needs.found.subgroup_operations.is_empty() && shares_unusual_widths(module) {
        let extension = Extension("VK_KHR_shader_subgroup_extended_types", VULKAN_1_2);
        needs.add(Allowed::FeatureOf(extension, "shaderSubgroupExtendedTypes"));
    }
    needs.found
}

struct Needs {
    found: VulkanRequirements,
    version: Version,
}

impl Needs {
    fn add(&mut self, allowed: Allowed) {
        match allowed {
            Allowed::Always => {}
            Allowed::Feature(feature) => _ = self.found.features.insert(feature),
            Allowed::FeatureOf(extension, feature) => {
                self.add_extension(extension);
                self.found.features.insert(feature);
            }
            Allowed::Subgroup(bit) => _ = self.found.subgroup_operations.insert(bit),
        }
    }

    fn add_extension(&mut self, Extension(name, built_in): Extension) {
        if built_in.is_none_or(|since| self.version < since) && self.found.extensions.insert(name) {
            let own = DEPENDENCIES.iter().filter(|(dependent, _)| dependent.0 == name);
            own.for_each(|&(_, dependency)| self.add_extension(dependency));
        }
    }

    fn add_atomics(&mut self, module: &Module) {
        for (_, variable) in module.global_variables.iter() {
            let inside = types::contained(module, [variable.ty]);
            let shared = variable.space == AddressSpace::WorkGroup;
            for (_, ty) in module.types.iter().filter(|(handle, _)| inside[handle.index()]) {
                let TypeInner::Atomic(scalar) = ty.inner else { continue };
                let (extension, features): (_, &[_]) = match (scalar, shared) {
                    (naga::Scalar::F32, false) => (
                        ATOMIC_FLOAT,
                        &["shaderBufferFloat32Atomics", "shaderBufferFloat32AtomicAdd"],
                    ),
                    (naga::Scalar::F32, true) => (
                        ATOMIC_FLOAT,
                        &["shaderSharedFloat32Atomics", "shaderSharedFloat32AtomicAdd"],
                    ),
                    (_, false) if scalar.width == 8 => (ATOMIC_64, &["shaderBufferInt64Atomics"]),
                    (_, true) if scalar.width == 8 => (ATOMIC_64, &["shaderSharedInt64Atomics"]),
                    _ => continue,
                };
                features.iter().for_each(|each| self.add(Allowed::FeatureOf(extension, each)));
            }
        }
    }
}

fn has_second_blend_source(module: &Module) -> bool {
    let result = module.entry_points[0].function.result.as_ref();
    result.is_some_and(|result| match &module.types[result.ty].inner {
        TypeInner::Struct { members, .. } => members.iter().any(|member| {
            matches!(member.binding, Some(naga::Binding::Location { blend_src: Some(_), .. }))
        }),
        _ => false,
    })
}

/// Whether a uniform buffer has an array, matrix or struct that is not aligned to 16 bytes.
fn breaks_std140(module: &Module) -> bool {
    let variables = module.global_variables.iter().map(|(_, variable)| variable);
    let uniforms = variables.filter(|each| each.space == AddressSpace::Uniform);
    let inside = types::contained(module, uniforms.map(|each| each.ty));
    let is_aligned = |bytes: u32| bytes.is_multiple_of(16);
    module.types.iter().filter(|(handle, _)| inside[handle.index()]).any(|(_, ty)| match ty.inner {
        TypeInner::Array { stride, .. } => !is_aligned(stride),
        // The writer takes a matrix of two rows apart.
        TypeInner::Matrix { rows, scalar, .. } => rows != VectorSize::Bi && scalar.width < 4,
        TypeInner::Struct { ref members, .. } => members.iter().any(|member| {
            module.types[member.ty].inner.scalar().is_none() && !is_aligned(member.offset)
        }),
        _ => false,
    })
}

/// Whether a subgroup operation works on 16-bit or 64-bit values.
fn shares_unusual_widths(module: &Module) -> bool {
    ir::functions(module).any(|(_, function)| {
        let mut types = ir::TypeCache::default();
        walk::statements(&function.body).any(|statement| match *statement {
            Statement::SubgroupGather { result, .. }
            | Statement::SubgroupCollectiveOperation { result, .. } => {
                let scalar = types.inner(module, function, result).and_then(TypeInner::scalar);
                scalar.is_some_and(|each| each != naga::Scalar::F64 && matches!(each.width, 2 | 8))
            }
            _ => false,
        })
    })
}
