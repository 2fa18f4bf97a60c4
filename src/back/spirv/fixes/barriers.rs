//! In Vulkan a barrier must order uniform, workgroup or image memory
//! (VUID-StandaloneSpirv-MemorySemantics-10870). naga's `subgroupBarrier()` orders none of them.

use naga::{Barrier, Module, Statement};

use crate::ir::{self, walk};

/// Has such a barrier order workgroup memory. Its scope stays what it was.
pub(in crate::back::spirv) fn order_some_memory(module: &mut Module) {
    for function in ir::functions_mut(module) {
        walk::statements_mut(&mut function.body, |statement| {
            if let Statement::ControlBarrier(barrier) | Statement::MemoryBarrier(barrier) =
                statement
                && Barrier::SUB_GROUP.contains(*barrier)
            {
                *barrier |= Barrier::WORK_GROUP;
            }
        });
    }
}
