//! Valid IR that naga's MSL writer gets wrong, changed into IR that it gets right.
//!
//! Each file says what the fault is, and leaves alone a module that does not have it. Each has a
//! test that stock naga still fails, so an upgrade tells which can go.

mod half_parts;
mod level_zero;
mod negative_layer;
mod packed_dot;
mod pointer_arguments;
mod printf_text;
mod short_integers;
mod taken_names;
mod temporaries;
mod whole_buffers;

use naga::{Expression, Module, valid::ModuleInfo};

use crate::{
    back::fixes::{cooperative_types, final_return},
    ir::{self, Rules, functions_mut},
};

/// The fixes that leave the module valid.
pub(super) fn before_validation(module: &mut Module) {
    cooperative_types::declare(module);
    half_parts::widen(module);
    short_integers::widen(module);
    packed_dot::unpack(module);
    negative_layer::raise(module);
    pointer_arguments::copy(module);
    whole_buffers::split(module);
    final_return::add(module);
    // After every rewrite, so that the literal stays the last expression.
    level_zero::add_literal(module);
}

/// The fixes that only concern the text, and leave `info` true.
pub(super) fn before_writing(module: &mut Module, info: &ModuleInfo) {
    temporaries::name(module, info);
    level_zero::spell_out(module);
    printf_text::escape(module);
    taken_names::rename(module);
}

/// Rewrites the functions that have an expression for which `applies`.
fn rewrite_where(
    module: &mut Module,
    rules: &mut impl Rules,
    applies: impl Fn(&Expression) -> bool,
) {
    ir::rewrite_where(module, |_, each| each.expressions.fetch_if(&applies).is_some(), rules);
}
