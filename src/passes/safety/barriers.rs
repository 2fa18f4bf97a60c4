//! Fewer barriers that order the same memory.

use naga::{AddressSpace, Barrier, Block, ImageClass, Module, Statement, TypeInner};

use crate::ir::{self, types, walk};

/// Replaces barriers in a row by one, which orders only the kinds of memory that the module has.
///
/// ```glsl
/// memoryBarrier(); barrier();     // before, in a shader with buffers and no shared memory
/// storageBarrier();               // after
/// ```
///
/// naga's MSL, WGSL and HLSL writers write one barrier for each kind of memory.
pub fn merge_barriers(module: &mut Module) {
    let present = memory_of(module);
    for function in ir::functions_mut(module) {
        merge_in(&mut function.body, present);
    }
}

fn memory_of(module: &Module) -> Barrier {
    let kind = |(_, global): (_, &naga::GlobalVariable)| match global.space {
        AddressSpace::Storage { .. } => Barrier::STORAGE,
        AddressSpace::WorkGroup | AddressSpace::TaskPayload => Barrier::WORK_GROUP,
        _ => match types::resource_type(&module.types, global) {
            // In SPIR-V, `STORAGE` is also what widens a barrier's scope to the device.
            TypeInner::Image { class: ImageClass::Storage { .. }, .. } => {
                Barrier::TEXTURE | Barrier::STORAGE
            }
            _ => Barrier::empty(),
        },
    };
    module.global_variables.iter().map(kind).collect()
}

fn merge_in(block: &mut Block, present: Barrier) {
    let mut has_barriers = false;
    for statement in block.iter_mut() {
        has_barriers |= flags(statement).is_some();
        if walk::has_blocks(statement) {
            walk::blocks_mut(statement).for_each(|inner| merge_in(inner, present));
        }
    }
    if !has_barriers {
        return;
    }
    for (statement, span) in std::mem::take(block).span_into_iter() {
        match block.last_mut().and_then(|last| Some((merged(last, &statement)?, last))) {
            Some((merged, last)) => *last = merged,
            None => block.push(statement, span),
        }
    }
    for statement in block.iter_mut() {
        if let Statement::ControlBarrier(flags) | Statement::MemoryBarrier(flags) = statement
            && !flags.contains(Barrier::SUB_GROUP)
            // With no memory at all, some writers would drop the wait too.
            && flags.intersects(present)
        {
            *flags &= present;
        }
    }
}

fn flags(statement: &Statement) -> Option<Barrier> {
    match *statement {
        Statement::ControlBarrier(flags) | Statement::MemoryBarrier(flags) => Some(flags),
        _ => None,
    }
}

fn merged(first: &Statement, second: &Statement) -> Option<Statement> {
    let (one, other) = (flags(first)?, flags(second)?);
    // `SUB_GROUP` is no kind of memory: it narrows who waits.
    if (one | other).contains(Barrier::SUB_GROUP) && one != other {
        return None;
    }
    Some(match (first, second) {
        (Statement::MemoryBarrier(_), Statement::MemoryBarrier(_)) => {
            Statement::MemoryBarrier(one | other)
        }
        _ => Statement::ControlBarrier(one | other),
    })
}
