//! Control flow that naga's reader miscompiles.

mod dead_blocks;
mod fall_through;
mod phis;
mod shared_merges;
mod switch_exits;

use naga::Statement;

use super::binary::{Binary, Id, structure};
use crate::{Result, ir::walk};

/// Leaves every function without phis and fall-through, and with its blocks in source order.
///
/// The reader needs that order: it misses the exit of a `do`-`while` loop whose merge block comes
/// before its continue target. Returns the depth of the deepest construct.
pub(super) fn fix(binary: &mut Binary) -> Result<usize> {
    let mut deepest = 0;
    for id in binary.functions.keys().copied().collect::<Vec<Id>>() {
        binary.with_function(id, |binary, function| {
            // First, because phis name the edges that the others change.
            phis::fix(binary, function)?;
            shared_merges::fix(binary, function);
            dead_blocks::fix(binary, function)?;
            switch_exits::fix(binary, function)?;
            fall_through::fix(binary, function)?;
            deepest =
                structure(function)?.values().map(|scope| scope.depth).fold(deepest, usize::max);
            Ok(())
        })?;
    }
    Ok(deepest)
}

/// The reader takes any case that does not end in a jump to fall through, such as one that ends
/// in an `if` with a `break` in both arms. After [`fix`], only empty cases do.
pub(super) fn close_cases(module: &mut naga::Module) {
    for (_, function) in module.functions.iter_mut() {
        walk::statements_mut(&mut function.body, |statement| {
            if let Statement::Switch { cases, .. } = statement {
                cases.iter_mut().for_each(|case| case.fall_through &= case.body.is_empty());
            }
        });
    }
}
