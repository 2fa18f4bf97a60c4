//! The targets: what each needs of the passes, and the call to naga's writer.

mod buffer_types;
mod builtin_results;
mod checks;
pub(crate) mod fixes;
mod memory_barriers;
pub(crate) mod msl;
pub(crate) mod naga_ir;
pub(crate) mod spirv;
pub(crate) mod wgsl;

use naga::{
    Module,
    valid::{Capabilities, ModuleInfo},
};

pub(crate) use self::checks::Platform;
pub use self::checks::WriterChecks;
use crate::{
    Reflection, Result,
    passes::{interpolate_at::SamplePositions, robustness::StorageLayers},
    reflection::StageReflection,
};

/// Why a shader that names no base vertex or base instance may still read one.
pub(crate) const SLANG_IDS: &str = "Slang subtracts the bases for `SV_VertexID` and `SV_InstanceID`, \
    but not for `SV_VulkanVertexID` and `SV_VulkanInstanceID`";

/// What a target does about the size of points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PointSize {
    /// Points need one written.
    Required,
    /// Whoever compiles the output further writes one, unless the shader does.
    Optional,
}

/// What the passes must know about a target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traits<'a> {
    /// For diagnostics.
    pub(crate) name: &'static str,
    /// What its writer can write.
    pub(crate) capabilities: Capabilities,
    pub(crate) point_size: PointSize,
    pub(crate) lengths: Lengths<'a>,
    pub(crate) storage_layers: StorageLayers,
    /// The checks that the compiled code must hold.
    pub(crate) checks: WriterChecks,
    pub(crate) platform: Platform,
}

/// How a target's shaders learn the length of a runtime-sized array.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lengths<'a> {
    /// From the binding itself.
    Native,
    /// From the runtime parameters.
    Parameters {
        /// The host keeps the sizes of these vertex buffers in a buffer of their own.
        separate_vertex_sizes: Option<&'a [u32]>,
    },
}

/// A target. Its methods get a module with one entry point.
pub(crate) trait Backend: Sync {
    type Code: Send;

    fn traits(&self) -> Traits<'_>;

    /// Whether the entry point is to get a wrapper even if no pass has a use for one.
    fn needs_wrapper(&self, _: &Module) -> bool {
        true
    }

    /// Whether resources that only dead code used must stay in the code, because the next compiler
    /// derives a layout from it.
    fn keeps_unused_resources(&self) -> bool {
        false
    }

    /// Whether overrides that are given no value stay in the module, for `write` to declare.
    fn keeps_overrides_open(&self) -> bool {
        false
    }

    fn sample_positions(&self) -> SamplePositions {
        SamplePositions::Standard
    }

    /// After all the passes, rewrites what the writer would get wrong, and refuses what it cannot
    /// write.
    fn prepare(&self, module: &mut Module) -> Result<()>;

    /// Before any stage is written, decides what the stages must agree on.
    fn plan(&self, _: &mut Reflection) -> Result<()> {
        Ok(())
    }

    /// Writes the code, and corrects `stage` to the names and slots in it.
    fn write(
        &self,
        module: Module,
        info: &ModuleInfo,
        stage: &mut StageReflection,
    ) -> Result<Self::Code>;
}
