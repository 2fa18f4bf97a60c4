//! One compiled stage.

use std::collections::BTreeSet;

use naga::{
    AddressSpace, Binding, BuiltIn, Module, ShaderStage,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use super::{MetalRequirements, Resource, SampleType, Texture, Varying};
use crate::{
    Result, Shader,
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
    /// Its workgroup variables. An MSL kernel declares its own, so there this lists only those of
    /// a task or mesh stage: give number *i* its length with `setThreadgroupMemoryLength`.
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

    /// Gives the textures that only dead code samples the type that they have in `shader`, so that no
    /// layout depends on what was optimized away.
    pub(crate) fn restore_sample_types(&mut self, shader: &Shader) {
        let mut textures = self.resources.iter().filter_map(|resource| resource.texture);
        if !textures
            .any(|it| it.sample_type == SampleType::UnfilterableFloat && it.format.is_none())
        {
            return;
        }
        // A stage that we generated is not in the shader.
        let Ok(entry) = shader.find_entry(Some(&self.name), Some(self.stage)) else { return };
        let module = entry.extract();
        if let Ok(info) =
            Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module)
        {
            self.mark_sampled(&module, &info);
        }
    }

    /// Marks the textures that the entry point of `module` uses with a sampler.
    fn mark_sampled(&mut self, module: &Module, info: &ModuleInfo) {
        let pairs = info.get_entry_point(0).sampling_set.iter();
        let sampled: BTreeSet<_> =
            pairs.filter_map(|pair| module.global_variables[pair.image].binding).collect();
        let resources =
            self.resources.iter_mut().filter(|it| sampled.contains(&it.resource_binding()));
        resources.filter_map(|resource| resource.texture.as_mut()).for_each(Texture::mark_sampled);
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
        for (_, global) in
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
                _ => stage.resources.extend(Resource::of(module, global, counts)),
            }
        }
        stage.resources.sort_by_key(Resource::resource_binding);
        stage.mark_sampled(module, info);
        Ok(stage)
    }
}
