//! WGSL.

mod nesting;

use naga::{
    Module,
    back::wgsl,
    valid::{Capabilities, ModuleInfo},
};

use super::{Backend, Lengths, PointSize, Traits};
use crate::{
    Error, ErrorKind, Result, passes::inverse::expand_inverse, reflection::StageReflection,
};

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

    fn prepare(&self, module: &mut Module) -> Result<()> {
        expand_inverse(module);
        Ok(())
    }

    fn write(&self, module: Module, info: &ModuleInfo, _: &mut StageReflection) -> Result<String> {
        let code = wgsl::write_string(&module, info, wgsl::WriterFlags::empty())
            .map_err(|cause| Error::from_cause(ErrorKind::Unsupported, &cause))?;
        nesting::check(&code)?;
        Ok(code)
    }
}
