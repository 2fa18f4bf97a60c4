//! What wgpu sets up only for code that it has written itself, or never.

use naga::{BuiltIn, Module, ShaderStage, Statement};
use wgpu_types::Features;

use super::features::lacking;
use crate::{
    Error, ErrorKind, Reflection, Result,
    ir::{self, walk},
    reflection::{ResourceKind, StageReflection},
};

/// When wgpu-hal enables a feature of a Vulkan device.
enum Enabled {
    WithAll(Features),
    WithAny(Features),
    /// Wherever the adapter has it, which only its `DownlevelFlags` tell.
    IfSupported,
    Never,
}

fn enabled(vulkan_feature: &str) -> Enabled {
    use Enabled::{IfSupported, Never, WithAll, WithAny};
    use Features as F;
    match vulkan_feature {
        "fragmentStoresAndAtomics" | "imageCubeArray" | "sampleRateShading" => IfSupported,
        "dualSrcBlend" => WithAll(F::DUAL_SOURCE_BLENDING),
        "fragmentShaderBarycentric" => WithAny(F::SHADER_BARYCENTRICS | F::SHADER_PER_VERTEX),
        "geometryShader" => WithAll(F::PRIMITIVE_INDEX),
        "multiview" => WithAll(F::MULTIVIEW),
        "shaderClipDistance" => WithAll(F::CLIP_DISTANCES),
        "shaderDrawParameters" => WithAll(F::SHADER_DRAW_INDEX),
        "vertexPipelineStoresAndAtomics" => WithAll(F::VERTEX_WRITABLE_STORAGE),

        "shaderFloat16" => WithAll(F::SHADER_F16),
        "shaderFloat64" => WithAll(F::SHADER_F64),
        "shaderInt16" => WithAll(F::SHADER_I16),
        "shaderInt64" => WithAll(F::SHADER_INT64),
        "storageBuffer16BitAccess" | "uniformAndStorageBuffer16BitAccess" => {
            WithAny(F::SHADER_F16 | F::SHADER_I16)
        }
        "shaderBufferFloat32Atomics" | "shaderBufferFloat32AtomicAdd" => {
            WithAll(F::SHADER_FLOAT32_ATOMIC)
        }
        "shaderBufferInt64Atomics" | "shaderSharedInt64Atomics" => {
            WithAny(F::SHADER_INT64_ATOMIC_ALL_OPS | F::SHADER_INT64_ATOMIC_MIN_MAX)
        }
        "shaderImageInt64Atomics" => WithAll(F::TEXTURE_INT64_ATOMIC),
        // wgpu has this feature only where Vulkan grants both by format.
        "shaderStorageImageReadWithoutFormat" | "shaderStorageImageWriteWithoutFormat" => {
            WithAll(F::BGRA8UNORM_STORAGE)
        }

        "shaderSampledImageArrayDynamicIndexing" => WithAll(F::TEXTURE_BINDING_ARRAY),
        "shaderUniformBufferArrayDynamicIndexing" => WithAll(F::BUFFER_BINDING_ARRAY),
        // wgpu-hal sets this one twice, the second time by the features for storage textures.
        "shaderStorageBufferArrayDynamicIndexing" => {
            WithAll(F::TEXTURE_BINDING_ARRAY | F::STORAGE_RESOURCE_BINDING_ARRAY)
        }
        "shaderSampledImageArrayNonUniformIndexing"
        | "shaderStorageBufferArrayNonUniformIndexing"
        | "shaderStorageImageArrayNonUniformIndexing" => WithAny(
            F::TEXTURE_BINDING_ARRAY
                | F::BUFFER_BINDING_ARRAY
                | F::STORAGE_RESOURCE_BINDING_ARRAY
                | F::STORAGE_TEXTURE_ARRAY_NON_UNIFORM_INDEXING
                | F::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING,
        ),

        "cooperativeMatrix" | "vulkanMemoryModel" | "vulkanMemoryModelDeviceScope" => {
            WithAll(F::EXPERIMENTAL_COOPERATIVE_MATRIX)
        }
        "meshShader" | "taskShader" => WithAll(F::EXPERIMENTAL_MESH_SHADER),
        "rayQuery" => WithAll(F::EXPERIMENTAL_RAY_QUERY),
        "rayTracingPositionFetch" => WithAll(F::EXPERIMENTAL_RAY_HIT_VERTEX_RETURN),
        _ => Never,
    }
}

/// Checks that a device with `features` has all that the written SPIR-V needs.
pub(in crate::wgpu) fn vulkan(features: Features, reflection: &Reflection) -> Result<()> {
    let names = |features: Features, separator| {
        let names = features.iter_names().map(|(name, _)| format!("`Features::{name}`"));
        names.collect::<Vec<_>>().join(separator)
    };
    for stage in &reflection.stages {
        let Some(needs) = &stage.vulkan else { continue };
        for name in &needs.features {
            let way_out = match enabled(name) {
                Enabled::WithAll(all) if !features.contains(all) => {
                    format!("request {}", names(all, " and "))
                }
                Enabled::WithAny(any) if !features.intersects(any) => {
                    format!("request {}", names(any, " or "))
                }
                Enabled::Never => "wgpu never enables it".to_owned(),
                _ => continue,
            };
            return Err(lacking(stage, &format!("Vulkan's `{name}`")).note(way_out));
        }
        let subgroups = Features::SUBGROUP | Features::SUBGROUP_VERTEX;
        if !needs.subgroup_operations.is_empty() && !features.intersects(subgroups) {
            return Err(lacking(stage, "`Features::SUBGROUP`").note("request that feature"));
        }
    }
    Ok(())
}

pub(super) fn metal(stage: &StageReflection) -> Result<()> {
    if stage.stage == ShaderStage::Vertex
        && stage.has_builtin(BuiltIn::Position { invariant: true })
    {
        let reason = "wgpu compiles such code without `preserveInvariance`";
        return not_in_msl(stage, "`@invariant`", reason);
    }
    if stage.resources.iter().any(|each| each.kind == ResourceKind::ExternalTexture) {
        let reason = "wgpu has its own slot for that texture's parameters";
        return not_in_msl(stage, "an external texture", reason);
    }
    Ok(())
}

pub(super) fn metal_code(module: &Module, stage: &StageReflection) -> Result<()> {
    let mut statements = ir::functions(module).flat_map(|(_, each)| walk::statements(&each.body));
    if statements.any(|each| matches!(each, Statement::DebugPrintf { .. })) {
        return not_in_msl(stage, "`debugPrintf`", "wgpu compiles such code without logging");
    }
    Ok(())
}

fn not_in_msl(stage: &StageReflection, what: &str, reason: &str) -> Result<()> {
    let message = format!("`{}` uses {what}, which MSL passthrough cannot have", stage.name);
    Err(Error::new(ErrorKind::Unsupported, message).note(reason).note("use `to_wgpu`"))
}
