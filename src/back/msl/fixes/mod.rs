//! Workarounds for valid IR that naga's MSL writer, or Metal itself, gets wrong.
//!
//! Each file says what the fault is, and does not change a module that lacks it. Each of naga's has
//! a test that stock naga still fails, so an upgrade tells which can go.

mod builtins;
mod gaps;
mod kill;
mod lane_index;
mod level_zero;
mod named_textures;
mod negative_layer;
mod packed_dot;
mod pointer_arguments;
mod precise_math;
mod printf_text;
pub(super) mod ray_flags;
mod short_integers;
mod switch_returns;
mod taken_names;
mod temporaries;
mod texture_fences;
mod whole_buffers;

use naga::{Expression, Function, Module, valid::ModuleInfo};

use super::{
    entry_point::body,
    support::{DEBUG_PRINTF, Version},
};
use crate::{
    Result,
    back::fixes::{cooperative_types, final_return, half_parts, image_atomics, shift_counts},
    ir::{self, FunctionId, Rules, Value, functions_mut},
    passes::inverse::expand_inverse,
    stage::has_interface,
};

/// The fixes that change the code, for a module that someone else gives to naga's writer.
pub(in crate::back) fn rewrite_for_naga(module: &mut Module) -> Result<()> {
    precise_math::clamp_tanh(module);
    rewrite_code(module)
}

/// The fixes that need nothing but naga's IR. They leave the module valid.
fn rewrite_code(module: &mut Module) -> Result<()> {
    half_parts::widen(module);
    expand_inverse(module);
    cooperative_types::declare(module);
    short_integers::widen(module);
    packed_dot::unpack(module);
    negative_layer::raise(module);
    shift_counts::wrap(module);
    builtins::replace(module);
    gaps::fill(module)?;
    pointer_arguments::widen(module)?;
    whole_buffers::split(module);
    kill::end_invocation(module);
    final_return::add(module);
    Ok(())
}

/// The fixes that only add or change names, for a module whose entry point naga writes. `info`
/// stays valid.
pub(in crate::back) fn settle_names_for_naga(module: &mut Module, info: &ModuleInfo) {
    settle_names(module, info);
    lane_index::rename(module);
}

fn settle_names(module: &mut Module, info: &ModuleInfo) {
    temporaries::name(module, info);
    taken_names::rename(module);
    named_textures::inline(module, info);
}

/// The fixes to run before validation, when this crate calls the writer.
pub(super) fn before_validation(module: &mut Module) -> Result<()> {
    rewrite_code(module)?;
    precise_math::call_precise(module);
    image_atomics::replace_on_texture_arrays(module);
    texture_fences::add(module);
    switch_returns::hide(module);
    if has_interface(module.entry_points[0].stage) {
        body::outline(module);
    }
    // After every rewrite, so that the literal stays the last expression.
    level_zero::add_literal(module);
    Ok(())
}

/// The fixes to run after validation. The module is then only for the writer, but `info` stays valid.
pub(super) fn before_writing(module: &mut Module, info: &ModuleInfo, version: Version) {
    if has_interface(module.entry_points[0].stage) {
        settle_names(module, info);
    } else {
        settle_names_for_naga(module, info);
    }
    level_zero::spell_out(module);
    if version >= DEBUG_PRINTF {
        printf_text::escape(module);
    }
}

/// Rewrites the functions that have an expression for which `applies`.
fn rewrite_where(
    module: &mut Module,
    rules: &mut impl Rules,
    applies: impl Fn(&Expression) -> bool,
) {
    ir::rewrite_where(module, |_, each| each.expressions.fetch_if(&applies).is_some(), rules);
}

/// Has the writer give each of `values` a variable.
fn name_all(function: &mut Function, values: Vec<Value>) {
    for value in values {
        function.named_expressions.entry(value).or_insert_with(|| "value".to_owned());
    }
}

fn function_ids(module: &Module) -> Vec<FunctionId> {
    ir::functions(module).map(|(id, _)| id).collect()
}
