//! Compiling up to the writer, and no further.
//!
//! wgpu numbers its slots by what the layout holds, and the layout holds what the passes add to any
//! stage. So no stage can be written before all have been through the passes.

use naga::{
    Module,
    valid::{Capabilities, ModuleInfo},
};

use crate::{
    CompiledStage, Entry, Pipeline, Reflection, Result, Shader,
    back::{Backend, Traits},
    kind::Kind,
    pipeline::Stages,
    reflection::StageReflection,
};

/// A stage that is ready for its writer.
pub(super) struct Unwritten<'a> {
    pub(super) module: Module,
    pub(super) shader: &'a Shader,
    info: ModuleInfo,
}

impl<'a> Unwritten<'a> {
    /// The stages of `pipeline`, fitted to `backend`, in the order of the reflection.
    pub(super) fn compile<K: Kind>(
        pipeline: &Pipeline<'a, K>,
        backend: &impl Backend,
    ) -> Result<(Vec<Self>, Reflection)> {
        let (first, second, reflection) = pipeline.compile_stages(&Deferred(backend))?;
        let entries: [Entry<'a>; 2] = match pipeline.stages {
            Stages::Render { vertex, fragment } => [vertex, fragment.unwrap_or(vertex)],
            Stages::Compute(entry) | Stages::Alone(entry) => [entry; 2],
        };
        let stages = [first].into_iter().chain(second).zip(entries).map(|(stage, entry)| {
            let (module, info) = stage.code;
            Self { module, info, shader: entry.shader }
        });
        Ok((stages.collect(), reflection))
    }

    pub(super) fn write<B: Backend>(
        self,
        backend: &B,
        reflection: &mut StageReflection,
    ) -> Result<CompiledStage<B::Code>> {
        let code = (backend.write(self.module, &self.info, reflection))
            .map_err(|error| self.shader.locate(error))?;
        let (stage, entry_point) = (reflection.stage, reflection.entry_point.clone());
        Ok(CompiledStage { stage, entry_point, code })
    }
}

/// Stands in for a backend, and keeps what that would write.
struct Deferred<'a, B>(&'a B);

impl<B: Backend> Backend for Deferred<'_, B> {
    type Code = (Module, ModuleInfo);

    fn traits(&self) -> Traits<'_> {
        let mut traits = self.0.traits();
        // wgpu turns cull distances on for no device, so they are emulated in SPIR-V too.
        traits.capabilities -= Capabilities::CULL_DISTANCE;
        traits
    }

    fn needs_wrapper(&self, module: &Module) -> bool {
        self.0.needs_wrapper(module)
    }

    fn prepare(&self, module: &mut Module) -> Result<()> {
        self.0.prepare(module)
    }

    fn write(
        &self,
        module: Module,
        info: &ModuleInfo,
        _: &mut StageReflection,
    ) -> Result<Self::Code> {
        Ok((module, info.clone()))
    }
}
