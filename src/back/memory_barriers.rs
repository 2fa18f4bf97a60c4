//! Memory barriers in MSL and WGSL, whose writers make every barrier wait.
//!
//! Not all invocations need come to a memory barrier, so waiting there may hang. It is only sure
//! to be allowed beside a barrier that waits for as many.

use naga::{Barrier, Block, Module, Span, Statement};

use crate::ir::{self, walk};

pub(super) const WHAT: &str = "a memory barrier that does not wait";
pub(super) const WAY_OUT: &str = "put a `barrier()` beside it, or use atomics";

/// The first memory barrier that has no such neighbour.
pub(super) fn find_unpaired(module: &Module) -> Option<Span> {
    ir::functions(module).find_map(|(_, function)| {
        let nested = walk::statements(&function.body).flat_map(walk::blocks);
        std::iter::once(&function.body).chain(nested).find_map(in_block)
    })
}

fn in_block(block: &Block) -> Option<Span> {
    let (mut subgroup_waits, mut workgroup_waits) = (false, false);
    for statement in block {
        if let Statement::ControlBarrier(barrier) = statement {
            subgroup_waits = true;
            workgroup_waits |= *barrier != Barrier::SUB_GROUP;
        }
    }
    block.span_iter().find_map(|(statement, &span)| match *statement {
        Statement::MemoryBarrier(Barrier::SUB_GROUP) if subgroup_waits => None,
        Statement::MemoryBarrier(_) if !workgroup_waits => Some(span),
        _ => None,
    })
}
