//! The safety checks other than bounds checks, and what each target wants of them.

use naga::back::{msl, spv};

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

impl WriterChecks {
    /// For a target whose next compiler makes all of them.
    pub(crate) const NONE: Self =
        Self { bound_loops: false, zero_workgroup_memory: false, check_division: false };

    /// The options that tell naga's MSL writer which checks to add.
    pub(super) fn msl_options(self) -> msl::Options {
        msl::Options {
            zero_initialize_workgroup_memory: self.zero_workgroup_memory,
            force_loop_bounding: self.bound_loops,
            emit_int_div_checks: self.check_division,
            ..msl::Options::default()
        }
    }

    /// The options that tell naga's SPIR-V writer which checks to add.
    pub(super) fn spirv_options(self) -> spv::Options<'static> {
        spv::Options {
            zero_initialize_workgroup_memory: if self.zero_workgroup_memory {
                spv::ZeroInitializeWorkgroupMemoryMode::Polyfill
            } else {
                spv::ZeroInitializeWorkgroupMemoryMode::None
            },
            force_loop_bounding: self.bound_loops,
            emit_int_div_checks: self.check_division,
            ..spv::Options::default()
        }
    }
}

/// Which GPUs run a target's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Vulkan,
    /// Metal's, or ones that are not known.
    PossiblyMetal,
    /// Those of Direct3D, OpenGL or a browser.
    Other,
}
