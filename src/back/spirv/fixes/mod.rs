//! What naga's SPIR-V writer gets wrong, one file per fault.
//!
//! Each has a test in `tests/spirv/` that fails when naga no longer needs it.

mod barriers;
mod buffer_arrays;
mod descriptor_indexing;
mod device_scope;
mod draw_parameters;
mod explicit_layout;
mod formatless_reads;
mod image_queries;
mod narrow_interfaces;
mod non_uniform;
pub(super) mod non_writable;
mod sample_mask;
mod size;

use naga::{Module, valid::ModuleInfo};

use super::{unsupported, version};
use crate::{
    Result,
    back::fixes::{for_spirv_writer, image_atomics},
    reflection::StageReflection,
};

/// The fixes that are made in the IR. `chosen` is the version that the caller asked for, if any.
pub(super) fn before_validation(module: &mut Module, chosen: Option<(u8, u8)>) -> Result<()> {
    for_spirv_writer(module)?;
    image_atomics::replace_on_binding_arrays(module);
    unsupported::check(module)?;
    size::check(module)?;
    let version = version::choose(module, chosen)?;
    barriers::order_some_memory(module);
    buffer_arrays::separate_elements(module)?;
    explicit_layout::separate_types(module, version)
}

/// The fixes that are made in the binary.
pub(super) fn in_binary(
    words: &mut Vec<u32>,
    module: &Module,
    info: &ModuleInfo,
    stage: &StageReflection,
    version: (u8, u8),
) -> Result<()> {
    sample_mask::make_array(words, stage)?;
    image_queries::correct(words, module)?;
    explicit_layout::strip(words, module, version);
    buffer_arrays::decorate_blocks(words, stage)?;
    draw_parameters::declare(words, stage);
    formatless_reads::declare(words, module);
    descriptor_indexing::declare(words, module, info, stage);
    non_uniform::decorate(words)?;
    non_writable::decorate(words, module, info, stage);
    narrow_interfaces::declare(words);
    device_scope::declare(words, module);
    Ok(())
}
