//! The operands of atomic operations.
//!
//! naga's reader drops their memory order, since the IR's atomics are all relaxed. And it does not
//! carry their value out of the block that computes it, though it does the operand of a copy.

use rspirv::spirv::{MemorySemantics, Op};

use super::{
    binary::{Binary, Edit},
    refusal::unsupported,
};
use crate::Result;

/// After the pointer and the scope.
const SEMANTICS: usize = 2;
const VALUE: usize = 3;

pub(super) fn mend(binary: &mut Binary) -> Result<()> {
    binary.rewrite(|code, instruction| {
        if !instruction.is_atomic() {
            return Ok(Edit::Keep);
        }
        let orders = MemorySemantics::ACQUIRE
            | MemorySemantics::RELEASE
            | MemorySemantics::ACQUIRE_RELEASE
            | MemorySemantics::SEQUENTIALLY_CONSISTENT;
        let semantics = code.constant_value(instruction.operand(SEMANTICS)?);
        if semantics.is_none_or(|bits| bits & orders.bits() != 0) {
            return Err(unsupported("an atomic operation that acquires or releases memory")
                .note("use a relaxed one, and a barrier"));
        }
        let mut changed = instruction.clone();
        if let Some(value) = changed.operands.get_mut(VALUE) {
            let ty = code.type_of(*value)?;
            *value = code.op(Op::CopyObject, ty, &[*value]);
        }
        code.push(changed);
        Ok(Edit::Remove)
    })
}
