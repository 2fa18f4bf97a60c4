//! naga's IR itself, for wgpu or for a writer of the caller's choice.

use naga::{
    Module,
    valid::{Capabilities, ModuleInfo},
};

use super::{Backend, Lengths, PointSize, Traits};
use crate::{Result, reflection::StageReflection};

pub(crate) struct NagaTarget;

impl Backend for NagaTarget {
    type Code = Module;

    fn traits(&self) -> Traits<'_> {
        Traits {
            name: "naga's IR",
            // wgpu has no cull distances on any backend.
            capabilities: Capabilities::all() - Capabilities::CULL_DISTANCE,
            point_size: PointSize::Optional,
            lengths: Lengths::Native,
        }
    }

    fn prepare(&self, _: &mut Module) -> Result<()> {
        Ok(())
    }

    fn write(&self, module: Module, _: &ModuleInfo, _: &mut StageReflection) -> Result<Module> {
        Ok(module)
    }
}
