//! Reading shaders into naga's IR.

pub(crate) mod late_operands;
mod primitive;
#[cfg(feature = "spv-in")]
pub(crate) mod spirv;
pub(crate) mod wgsl;

use crate::reflection::{InputAttachment, MovedBinding, SplitSampler};

/// A module as a reader leaves it: not yet legalized or validated.
#[derive(Debug, Default)]
pub(crate) struct Read {
    pub(crate) module: naga::Module,
    pub(crate) split_samplers: Vec<SplitSampler>,
    pub(crate) moved_bindings: Vec<MovedBinding>,
    pub(crate) input_attachments: Vec<InputAttachment>,
    #[cfg(feature = "spv-in")]
    pub(crate) primitive_entry_points: Vec<spirv::PrimitiveEntryPoint>,
}
