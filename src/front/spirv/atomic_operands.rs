//! The memory order and the value of atomic operations.
//!
//! naga's reader drops the memory order, since all atomics in the IR are relaxed. It also fails to
//! make a value from another block visible to an atomic. It does that for `OpCopyObject`, so the
//! value is copied first.

use rspirv::spirv::{MemorySemantics, Op};

use super::{
    binary::{Binary, Edit, Instruction},
    errors::unsupported,
};
use crate::Result;

/// After the pointer and the scope.
const SEMANTICS: usize = 2;
const VALUE: usize = 3;

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    binary.rewrite(|code, instruction| {
        if !instruction.is_atomic() {
            return Ok(Edit::Keep);
        }
        check_relaxed(code, instruction)?;
        let mut changed = instruction.clone();
        if let Some(value) = changed.operands.get_mut(VALUE) {
            let ty = code.type_of(*value)?;
            *value = code.op(Op::CopyObject, ty, &[*value]);
        }
        code.push(changed);
        Ok(Edit::Remove)
    })
}

pub(super) fn check_relaxed(binary: &Binary, instruction: &Instruction) -> Result<()> {
    let orders = MemorySemantics::ACQUIRE
        | MemorySemantics::RELEASE
        | MemorySemantics::ACQUIRE_RELEASE
        | MemorySemantics::SEQUENTIALLY_CONSISTENT;
    let semantics = binary.constant_value(instruction.operand(SEMANTICS)?);
    if semantics.is_none_or(|bits| bits & orders.bits() != 0) {
        return Err(unsupported("an atomic operation that acquires or releases memory")
            .note("use a relaxed one, and a barrier"));
    }
    Ok(())
}
