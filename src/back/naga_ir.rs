//! naga's IR itself, for wgpu or for a writer of the caller's choice.

use naga::{
    Module,
    valid::{Capabilities, ModuleInfo},
};

use super::{
    Backend, Lengths, Platform, PointSize, SamplePositions, StorageLayers, Traits, WriterChecks,
    fixes, msl,
};
use crate::{Result, intrinsics, passes::inverse::expand_inverse, reflection::StageReflection};

pub(crate) struct NagaTarget {
    pub(crate) storage_layers: StorageLayers,
    pub(crate) checks: WriterChecks,
    /// Decides which of naga's writers the module goes to.
    pub(crate) platform: Platform,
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
            checks: self.checks,
            platform: self.platform,
            lengths: Lengths::Native,
        }
    }

    fn keeps_unused_resources(&self) -> bool {
        true
    }

    fn sample_positions(&self) -> SamplePositions {
        match self.platform {
            Platform::PossiblyMetal => SamplePositions::StandardWithPixelInputs,
            Platform::Vulkan | Platform::Other => SamplePositions::Standard,
        }
    }

    fn prepare(&self, module: &mut Module) -> Result<()> {
        intrinsics::lower_to_ir(module, self.traits().name)?;
        match self.platform {
            Platform::Vulkan => fixes::draw_parameters::declare(module)?,
            Platform::PossiblyMetal => msl::fixes::rewrite_for_naga(module)?,
            Platform::Other => expand_inverse(module),
        }
        // On Vulkan, wgpu hands the module to naga's SPIR-V writer.
        fixes::signed_texels::convert(module);
        fixes::for_spirv_writer(module)
    }

    fn write(
        &self,
        mut module: Module,
        info: &ModuleInfo,
        stage: &mut StageReflection,
    ) -> Result<Module> {
        if self.platform == Platform::PossiblyMetal {
            msl::fixes::settle_names_for_naga(&mut module, info);
            stage.entry_point.clone_from(&module.entry_points[0].name);
        }
        Ok(module)
    }
}
