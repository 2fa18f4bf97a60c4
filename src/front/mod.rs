//! Reading shaders into naga's IR.

pub(crate) mod late_operands;
pub(crate) mod module;
#[cfg(feature = "spv-in")]
pub(crate) mod spirv;
pub(crate) mod wgsl;

use crate::{
    passes::Parked,
    reflection::{InputAttachment, SplitSampler},
};

/// A module as a reader leaves it: not yet legalized or validated.
#[derive(Debug, Default)]
pub(crate) struct Read {
    pub(crate) module: naga::Module,
    pub(crate) parked: Parked,
    pub(crate) split_samplers: Vec<SplitSampler>,
    pub(crate) input_attachments: Vec<InputAttachment>,
    pub(crate) scopes: Scopes,
}

/// Whether each expression is known to be in scope where it is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Scopes {
    /// The module comes from one of the readers.
    #[default]
    Trusted,
    Unchecked,
}
