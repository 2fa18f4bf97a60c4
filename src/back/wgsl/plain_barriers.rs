//! WGSL names a barrier by the memory that it orders. naga's writer drops one that only
//! waits, and orders no memory.

use naga::{Barrier, Module, Statement};

use crate::ir::{self, walk};

/// Makes each of those a `workgroupBarrier()`.
pub(super) fn spell_out(module: &mut Module) {
    for function in ir::functions_mut(module) {
        walk::statements_mut(&mut function.body, |statement| {
            if let Statement::ControlBarrier(barrier) = statement
                && barrier.is_empty()
            {
                *barrier = Barrier::WORK_GROUP;
            }
        });
    }
}
