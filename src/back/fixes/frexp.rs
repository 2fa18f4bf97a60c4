//! naga makes the exponent of `frexp` as wide as its argument. In SPIR-V it is always 32 bits.

use naga::{Module, PredeclaredType, Scalar, Span};

use crate::{back::builtin_results, ir::types};

/// Has `frexp` give a struct with an `i32`, and converts that to the one that the code expects.
pub(super) fn use_32_bit_exponents(module: &mut Module) {
    builtin_results::replace(module, |module, kind, old| {
        let PredeclaredType::FrexpResult { size, scalar } = *kind else { return None };
        let exponent = types::members(&module.types[old].inner).last()?.ty;
        if module.types[exponent].inner.scalar() == Some(Scalar::I32) {
            return None;
        }
        let members = [("fract", scalar), ("exp", Scalar::I32)].map(|(name, scalar)| {
            (name.to_owned(), types::intern(module, types::numeric(scalar, size)), None)
        });
        Some(types::structure(module, kind.struct_name(), members, Span::UNDEFINED))
    });
}
