//! The safety checks other than bounds checks, and what each target wants of them.

use naga::back::{msl, spv};

use crate::passes::safety::{TableStorage, UnsignedDivision};

/// The checks other than bounds checks that MSL and SPIR-V are given. All are on by default, and each
/// is left out where it provably does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriterChecks {
    /// Makes every loop end, after 2³² iterations at most. A compiler may take an endless loop for unreachable, and
    /// remove the bounds checks around it.
    pub bound_loops: bool,
    /// Zeroes workgroup memory before the shader runs.
    pub zero_workgroup_memory: bool,
    /// Gives integer division by zero, and its overflow, the results that WGSL defines. In MSL
    /// it also works around [a fault of Apple's compiler](UnsignedDivision::Miscompiled).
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

    /// The options that keep naga's MSL writer from making the checks again.
    pub(super) fn msl_options(self) -> msl::Options {
        msl::Options {
            zero_initialize_workgroup_memory: false,
            force_loop_bounding: false,
            emit_int_div_checks: false,
            ..msl::Options::default()
        }
    }

    /// The options that keep naga's SPIR-V writer from making the checks again.
    pub(super) fn spirv_options(self) -> spv::Options<'static> {
        spv::Options {
            zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
            force_loop_bounding: false,
            emit_int_div_checks: false,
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

impl Platform {
    pub(crate) fn unsigned_division(self) -> UnsignedDivision {
        match self {
            Self::PossiblyMetal => UnsignedDivision::Miscompiled,
            Self::Vulkan | Self::Other => UnsignedDivision::Reliable,
        }
    }

    pub(crate) fn table_storage(self) -> TableStorage {
        match self {
            Self::Vulkan => TableStorage::Variable,
            Self::PossiblyMetal | Self::Other => TableStorage::Constant,
        }
    }
}
