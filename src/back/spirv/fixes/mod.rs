//! What naga's SPIR-V writer gets wrong, one file per fault.
//!
//! Each has a test in `tests/spirv/` that fails when naga no longer needs it.

pub(super) mod draw_parameters;
pub(super) mod sample_mask;
