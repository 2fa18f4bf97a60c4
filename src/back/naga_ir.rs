//! naga's IR itself, for wgpu or for a writer of the caller's choice.

use naga::{
    Module,
    valid::{Capabilities, ModuleInfo},
};

use super::{Backend, Lengths, PointSize, StorageLayers, Traits, fixes};
use crate::{Result, passes::inverse::expand_inverse, reflection::StageReflection};

pub(crate) struct NagaTarget {
    pub(crate) storage_layers: StorageLayers,
    /// Whether the module is sure to go to naga's SPIR-V writer.
    pub(crate) is_for_vulkan: bool,
}

impl Backend for NagaTarget {
    type Code = Module;

    fn traits(&self) -> Traits<'_> {
        Traits {
            name: "naga's IR",
            // wgpu has no cull distances on any backend.
            capabilities: Capabilities::all() - Capabilities::CULL_DISTANCE,
            point_size: PointSize::Optional,
            storage_layers: self.storage_layers,
            lengths: Lengths::Native,
        }
    }

    fn prepare(&self, module: &mut Module) -> Result<()> {
        if self.is_for_vulkan {
            fixes::draw_parameters::declare(module)?;
        } else {
            // The module may go to the MSL writer, which refuses `inverse`.
            expand_inverse(module);
        }
        // On Vulkan, wgpu hands the module to naga's SPIR-V writer.
        fixes::signed_texels::convert(module);
        fixes::for_spirv_writer(module)
    }

    fn write(&self, module: Module, _: &ModuleInfo, _: &mut StageReflection) -> Result<Module> {
        Ok(module)
    }
}
