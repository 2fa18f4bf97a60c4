//! A pipeline that has been through every pass, and writing its code.

use naga::{
    Module,
    valid::{ModuleInfo, ValidationFlags, Validator},
};

use super::CompiledStage;
use crate::{
    Error, ErrorKind, Reflection, Result, Shader,
    back::{Backend, Traits},
    ir,
    shader::Portability,
};

/// A pipeline that is ready for a writer. It can be inspected first, for instance to choose slots.
pub(crate) struct Lowered<'a> {
    /// In the order of the reflection's.
    pub(crate) stages: Vec<LoweredStage<'a>>,
    /// Complete, except for the names and slots that the writer decides.
    pub(crate) reflection: Reflection,
}

/// A valid module with one entry point.
pub(crate) struct LoweredStage<'a> {
    pub(crate) module: Module,
    pub(crate) info: ModuleInfo,
    /// The shader whose source its spans point into.
    pub(crate) shader: &'a Shader,
}

impl Lowered<'_> {
    /// Writes the code of each stage, and completes the reflection.
    pub(crate) fn emit<B: Backend>(
        mut self,
        backend: &B,
    ) -> Result<(Vec<CompiledStage<B::Code>>, Reflection)> {
        backend.plan(&mut self.reflection)?;
        let mut compiled = Vec::with_capacity(self.stages.len());
        for (stage, own) in self.stages.into_iter().zip(&mut self.reflection.stages) {
            let LoweredStage { module, info, shader } = stage;
            let code = backend.write(module, &info, own).map_err(|error| shader.locate(error))?;
            compiled.push(CompiledStage {
                stage: own.stage,
                entry_point: own.entry_point.clone(),
                code,
            });
        }
        Ok((compiled, self.reflection))
    }
}

/// What the writers need to know about `module`, which only the validator can tell them.
///
/// The input has been validated in full, and the passes keep a module valid. So the validator's
/// optional checks only run again if they may find something that the target lacks.
pub(super) fn analyze(
    module: &Module,
    portability: Portability,
    target: Traits<'_>,
) -> Result<ModuleInfo> {
    let flags = match portability {
        Portability::Portable if !cfg!(debug_assertions) => ValidationFlags::empty(),
        _ => ValidationFlags::all(),
    };
    Validator::new(flags, target.capabilities).validate(module).map_err(|cause| {
        let error = match ir::validate(module) {
            Ok(_) => Error::new(
                ErrorKind::Unsupported,
                format!("the shader uses something that {} does not have", target.name),
            ),
            Err(_) => Error::new(
                ErrorKind::Internal,
                "a pass left the module invalid, which is a fault in naga-pipeline",
            ),
        };
        error.caused_by(&cause)
    })
}
