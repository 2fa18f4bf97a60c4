//! One compiled stage.

use std::collections::BTreeSet;

use naga::{AddressSpace, Binding, BuiltIn, Module, ShaderStage, valid::ModuleInfo};

use super::{MetalRequirements, Resource, Varying};
use crate::{
    Result,
    ir::types,
    passes::robustness::BindingArrayCounts,
    stage::{Interface, Leaf},
};

/// What a host must know about one stage.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct StageReflection {
    /// Which stage it is.
    #[cfg_attr(feature = "serde", serde(with = "crate::saved::fields::stage"))]
    pub stage: ShaderStage,
    /// The entry point's name in the source.
    pub name: String,
    /// Its name in the compiled code, where a writer may have changed it (`main` is `main_` in MSL).
    pub entry_point: String,
    /// The inputs of a vertex, fragment or compute stage: locations in order, then builtins.
    pub inputs: Vec<Varying>,
    /// Likewise its outputs.
    pub outputs: Vec<Varying>,
    /// What it needs bound, by group and binding.
    pub resources: Vec<Resource>,
    /// Its immediates (push constants), if it has any.
    pub immediates: Option<Immediates>,
    /// The size to dispatch it with, if it has workgroups. Bounds checks rely on it.
    pub workgroup_size: Option<[u32; 3]>,
    /// Its workgroup variables. On Metal, give number *i* its length with
    /// `setThreadgroupMemoryLength(size, index: i)`.
    pub workgroup_memory: Vec<WorkgroupVariable>,
    /// The version of MSL or SPIR-V that it is written in.
    pub language_version: Option<(u8, u8)>,
    /// In SPIR-V, what the device must be created with.
    pub vulkan: Option<VulkanRequirements>,
    /// In MSL, what the host must do besides binding.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub metal: Option<MetalRequirements>,
}

/// What SPIR-V needs of a device, beyond the first Vulkan that takes its version: 1.0 for SPIR-V
/// 1.0, 1.1 up to SPIR-V 1.4, 1.2 for SPIR-V 1.5 and 1.3 for SPIR-V 1.6.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct VulkanRequirements {
    /// Members of the `VkPhysicalDevice*Features` structs, such as `shaderClipDistance`.
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saved::fields::static_names")
    )]
    pub features: BTreeSet<&'static str>,
    /// Device extensions to enable, with the device extensions that they depend on.
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saved::fields::static_names")
    )]
    pub extensions: BTreeSet<&'static str>,
    /// The `VK_SUBGROUP_FEATURE_*` bits that the device must report.
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saved::fields::static_names")
    )]
    pub subgroup_operations: BTreeSet<&'static str>,
}

/// A stage's immediates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Immediates {
    /// Their size in bytes, with the runtime parameters if those are among them.
    pub size: u32,
    /// On Metal, their `[[buffer(n)]]`.
    pub slot: Option<u8>,
}

/// A `var<workgroup>`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WorkgroupVariable {
    /// Its name in the source.
    pub name: Option<String>,
    /// Its size in bytes, rounded up to 16 as Metal and WebGPU count it.
    pub size: u32,
}

impl StageReflection {
    /// Whether `builtin` is among the inputs or outputs.
    pub fn has_builtin(&self, builtin: BuiltIn) -> bool {
        let mut varyings = self.inputs.iter().chain(&self.outputs);
        varyings.any(|each| each.binding == Binding::BuiltIn(builtin))
    }

    /// Describes a module that has one entry point, as far as the target makes no difference.
    pub(crate) fn of(
        module: &Module,
        info: &ModuleInfo,
        counts: &BindingArrayCounts,
    ) -> Result<Self> {
        let interface = Interface::of_stage(module, &module.entry_points[0])?;
        let varyings = |mut leaves: Vec<Leaf>| {
            leaves.sort_unstable_by_key(Leaf::port);
            leaves.into_iter().map(Varying::of).collect()
        };
        let entry_point = &module.entry_points[0];
        let mut stage = Self {
            stage: entry_point.stage,
            name: entry_point.name.clone(),
            entry_point: entry_point.name.clone(),
            inputs: varyings(interface.inputs),
            outputs: varyings(interface.outputs),
            resources: Vec::new(),
            immediates: None,
            workgroup_size: entry_point.stage.compute_like().then_some(entry_point.workgroup_size),
            workgroup_memory: Vec::new(),
            language_version: None,
            vulkan: None,
            metal: None,
        };

        let uses = info.get_entry_point(0);
        for (handle, global) in
            module.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty())
        {
            let size = || types::size_of(module, global.ty);
            match global.space {
                AddressSpace::Immediate => {
                    stage.immediates = Some(Immediates { size: size(), slot: None })
                }
                AddressSpace::WorkGroup => {
                    let (name, size) = (global.name.clone(), size().next_multiple_of(16));
                    stage.workgroup_memory.push(WorkgroupVariable { name, size });
                }
                _ => {
                    let Some(mut resource) = Resource::of(module, global, counts) else { continue };
                    if let Some(texture) = &mut resource.texture
                        && uses.sampling_set.iter().any(|pair| pair.image == handle)
                    {
                        texture.mark_sampled();
                    }
                    stage.resources.push(resource);
                }
            }
        }
        stage.resources.sort_by_key(Resource::resource_binding);
        Ok(stage)
    }
}
