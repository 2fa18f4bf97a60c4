//! The values of atomic operations.
//!
//! naga's reader does not carry one out of the block that computes it, as it does other operands.
//! It does carry the operand of a copy.

use rspirv::spirv::Op;

use super::binary::{Binary, Edit};
use crate::Result;

/// After the pointer, the scope and the semantics.
const VALUE: usize = 3;

pub(super) fn mend(binary: &mut Binary) -> Result<()> {
    binary.rewrite(|code, instruction| {
        if !instruction.is_atomic() {
            return Ok(Edit::Keep);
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
