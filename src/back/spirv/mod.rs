//! SPIR-V, for Vulkan.

mod beyond_ir;
mod binary;
mod fixes;
mod requirements;
mod textures;
mod unsupported;
mod version;

use std::collections::BTreeMap;

use naga::{
    Module, ResourceBinding,
    back::spv,
    valid::{Capabilities, ModuleInfo},
};

use super::{
    Backend, Lengths, Platform, PointSize, SamplePositions, StorageLayers, Traits, WriterChecks,
};
use crate::{
    Error, ErrorKind, Result, limits,
    reflection::{Role, Slot, StageReflection},
};

/// How to write SPIR-V.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpirvTarget {
    /// The version of SPIR-V. By default 1.3, that of Vulkan 1.1, or 1.4 if the shader needs that.
    /// The reflection tells which.
    pub version: Option<(u8, u8)>,
    /// The descriptor set and binding for each `@group` and `@binding`. Without a map they are the
    /// same. With one, each of the shader's own resources must be in it.
    pub bindings: Option<BTreeMap<ResourceBinding, ResourceBinding>>,
    /// Negates the position's y, for a host that does not flip its viewport. Off by default.
    pub flip_y: bool,
    /// Keeps the names of variables and functions. Off by default.
    pub debug_names: bool,
    /// Passes `f16` between stages as such, which needs `storageInputOutput16`. By default it
    /// passes as `f32`.
    pub native_f16_varyings: bool,
    /// What the writer checks.
    pub checks: WriterChecks,
}

impl Backend for SpirvTarget {
    type Code = Vec<u32>;

    fn traits(&self) -> Traits<'_> {
        Traits {
            name: "SPIR-V",
            capabilities: spv::supported_capabilities() | Capabilities::CULL_DISTANCE,
            point_size: PointSize::Required,
            storage_layers: StorageLayers::Guarded,
            checks: self.checks,
            platform: Platform::Vulkan,
            lengths: Lengths::Native,
        }
    }

    fn sample_positions(&self) -> SamplePositions {
        SamplePositions::DeviceForCurrentSample
    }

    fn prepare(&self, module: &mut Module) -> Result<()> {
        fixes::before_validation(module, self.version)
    }

    fn write(
        &self,
        module: Module,
        info: &ModuleInfo,
        stage: &mut StageReflection,
    ) -> Result<Vec<u32>> {
        let version = version::choose(&module, self.version)?;
        let mut flags = spv::WriterFlags::empty();
        flags.set(spv::WriterFlags::ADJUST_COORDINATE_SPACE, self.flip_y);
        flags.set(spv::WriterFlags::LABEL_VARYINGS, self.debug_names);
        let needs_names = beyond_ir::needs_names(&module);
        flags.set(spv::WriterFlags::DEBUG, self.debug_names || needs_names);
        let options = spv::Options {
            lang_version: version,
            capabilities: Some(requirements::allowed_capabilities()),
            flags,
            fake_missing_bindings: false,
            binding_map: self.assign_descriptors(stage)?,
            use_storage_input_output_16: self.native_f16_varyings,
            ..self.checks.spirv_options()
        };
        let entry_point =
            spv::PipelineOptions { shader_stage: stage.stage, entry_point: stage.name.clone() };
        stage.language_version = Some(version);
        let mut words = spv::write_vec(&module, info, &options, Some(&entry_point))
            .map_err(|cause| Error::from_cause(ErrorKind::Unsupported, &cause))?;

        limits::output::check(size_of_val(&words[..]))?;
        if needs_names {
            beyond_ir::write_operations(&mut words, self.debug_names)?;
        }
        beyond_ir::write_builtins(&mut words, version)?;
        fixes::in_binary(&mut words, &module, info, stage, version)?;
        stage.vulkan = Some(requirements::of(&words, &module, info, version));
        Ok(words)
    }
}

impl SpirvTarget {
    fn assign_descriptors(&self, stage: &mut StageReflection) -> Result<spv::BindingMap> {
        let mut map = spv::BindingMap::new();
        let mut owners = BTreeMap::new();
        for resource in &mut stage.resources {
            let from = resource.resource_binding();
            let name =
                |at: ResourceBinding| format!("`@group({}) @binding({})`", at.group, at.binding);
            let to = match self.bindings.as_ref().map(|bindings| bindings.get(&from)) {
                Some(Some(&to)) => to,
                Some(None) if resource.role == Role::Shader => {
                    return Err(Error::new(
                        ErrorKind::Binding,
                        format!("the binding map has no entry for {}", name(from)),
                    ));
                }
                _ => from,
            };
            if let Some(other) = owners.insert(to, from) {
                let message = format!(
                    "{} and {} are both mapped to set {}, binding {}",
                    name(other),
                    name(from),
                    to.group,
                    to.binding
                );
                return Err(Error::new(ErrorKind::Binding, message));
            }
            resource.slot = Slot::Descriptor { set: to.group, binding: to.binding };
            let info = spv::BindingInfo {
                descriptor_set: to.group,
                binding: to.binding,
                binding_array_size: resource.count.filter(|&count| count > 0),
                external_texture: false,
            };
            map.insert(from, info);
        }
        Ok(map)
    }
}
