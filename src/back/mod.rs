//! The targets: what each needs of the passes, and the call to naga's writer.

mod buffer_types;
mod builtin_results;
mod fixes;
mod lone_barriers;
pub(crate) mod msl;
pub(crate) mod naga_ir;
pub(crate) mod spirv;
pub(crate) mod wgsl;

use naga::{
    Module,
    valid::{Capabilities, ModuleInfo},
};

use crate::{Result, passes::robustness::StorageLayers, reflection::StageReflection};

/// Why a shader that names no base vertex or base instance may still read one.
pub(crate) const SLANG_IDS: &str = "Slang subtracts the bases for `SV_VertexID` and `SV_InstanceID`, \
    but not for `SV_VulkanVertexID` and `SV_VulkanInstanceID`";

/// Checks that naga's MSL and SPIR-V writers add themselves. All are on by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriterChecks {
    /// Gives every loop an upper bound. A compiler may take an endless loop for unreachable, and
    /// remove the bounds checks around it.
    pub bound_loops: bool,
    /// Zeroes workgroup memory before the shader runs.
    pub zero_workgroup_memory: bool,
    /// Gives integer division by zero, and its overflow, the results that WGSL defines.
    pub check_division: bool,
}

impl Default for WriterChecks {
    fn default() -> Self {
        Self { bound_loops: true, zero_workgroup_memory: true, check_division: true }
    }
}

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

    /// After all the passes, rewrites what the writer would get wrong, and refuses what it cannot
    /// write.
    fn prepare(&self, module: &mut Module) -> Result<()>;

    /// Writes the code, and corrects `stage` to the names and slots in it.
    fn write(
        &self,
        module: Module,
        info: &ModuleInfo,
        stage: &mut StageReflection,
    ) -> Result<Self::Code>;
}
