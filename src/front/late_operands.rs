//! naga's WGSL reader puts a `coopStore` before the `Emit` of its last operands.

use naga::{Block, Module, Statement};

use crate::ir::{self, walk};

/// Moves each such store behind its operands.
pub(crate) fn emit_first(module: &mut Module) {
    ir::functions_mut(module).for_each(|function| reorder(&mut function.body));
}

fn reorder(block: &mut Block) {
    for at in 0..block.len() {
        if let [Statement::CooperativeStore { target, data }, Statement::Emit(ref range), ..] =
            block[at..]
            && range.clone().any(|each| [target, data.pointer, data.stride].contains(&each))
        {
            block.swap(at, at + 1);
        }
        walk::blocks_mut(&mut block[at]).for_each(reorder);
    }
}
