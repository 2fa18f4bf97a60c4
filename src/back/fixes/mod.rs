//! Workarounds for naga's writers that are made in the IR, and shared by several targets.

mod chosen_indices;
pub(super) mod cooperative_types;
pub(super) mod draw_parameters;
pub(super) mod fall_through;
pub(super) mod final_return;
mod frexp;
pub(super) mod half_parts;
pub(super) mod image_atomics;
mod integer_conversions;
pub(crate) mod padding;
pub(super) mod pointer_arguments;
pub(super) mod shift_counts;
pub(super) mod signed_texels;

use naga::Module;

use crate::Result;

/// Rewrites what naga's SPIR-V writer gets wrong, into IR that every other writer accepts too.
pub(super) fn for_spirv_writer(module: &mut Module) -> Result<()> {
    chosen_indices::make_non_uniform(module);
    cooperative_types::declare(module);
    fall_through::lower_after_shared_cases(module);
    frexp::use_32_bit_exponents(module);
    integer_conversions::widen_before_changing_sign(module);
    shift_counts::wrap(module);
    pointer_arguments::pass_whole_variables(module)
}
