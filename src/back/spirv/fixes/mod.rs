//! What naga's SPIR-V writer gets wrong, one file per fault.
//!
//! Each has a test in `tests/spirv/` that fails when naga no longer needs it.

pub(super) mod barriers;
pub(super) mod buffer_arrays;
pub(super) mod descriptor_indexing;
pub(super) mod device_scope;
pub(super) mod draw_parameters;
pub(super) mod explicit_layout;
pub(super) mod formatless_reads;
pub(super) mod image_queries;
pub(super) mod narrow_interfaces;
pub(super) mod non_uniform;
pub(super) mod sample_mask;
