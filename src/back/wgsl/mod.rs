//! WGSL.

use naga::{
    Module,
    back::wgsl,
    valid::{Capabilities, ModuleInfo},
};

use super::{Backend, Lengths, PointSize, Traits};
use crate::{Error, ErrorKind, Result, reflection::StageReflection};

pub(crate) struct WgslTarget;

impl Backend for WgslTarget {
    type Code = String;

    fn traits(&self) -> Traits<'_> {
        Traits {
            name: "WGSL",
            capabilities: wgsl::supported_capabilities() - Capabilities::CULL_DISTANCE,
            point_size: PointSize::Optional,
            lengths: Lengths::Native,
        }
    }

    fn prepare(&self, _: &mut Module) -> Result<()> {
        Ok(())
    }

    fn write(&self, module: Module, info: &ModuleInfo, _: &mut StageReflection) -> Result<String> {
        wgsl::write_string(&module, info, wgsl::WriterFlags::empty())
            .map_err(|cause| Error::from_cause(ErrorKind::Unsupported, &cause))
    }
}
