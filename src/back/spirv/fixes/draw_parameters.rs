//! naga declares the `DrawParameters` capability for `DrawIndex`, but not for `BaseVertex` and
//! `BaseInstance`.

use naga::BuiltIn;
use rspirv::spirv::{Capability, Word};

use crate::{back::spirv::binary, reflection::StageReflection};

/// Declares the capability, and before SPIR-V 1.3 its extension.
pub(in crate::back::spirv) fn declare(words: &mut Vec<Word>, stage: &StageReflection) {
    if stage.has_builtin(BuiltIn::BaseVertex) || stage.has_builtin(BuiltIn::BaseInstance) {
        binary::require_capability(words, Capability::DrawParameters);
        if stage.language_version < Some((1, 3)) {
            binary::require_extension(words, "SPV_KHR_shader_draw_parameters");
        }
    }
}
