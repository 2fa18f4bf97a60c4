//! Integer division by a constant zero, and shifts by a constant that is too large.
//!
//! SPIR-V only leaves the result undefined, and a specialization constant may well be zero where
//! the division is not reached. naga's validator refuses both, so the operand goes through a
//! variable, where it does not look.

use rspirv::spirv::Op;

use crate::{
    Result,
    front::spirv::binary::{Binary, Code, Edit, Id, Instruction},
};

pub(super) fn mend(code: &mut Code, instruction: &Instruction) -> Result<Edit> {
    use Op::*;
    let (op, &[left, right]) = instruction.parts() else { return Ok(Edit::Keep) };
    let allowed = match op {
        SDiv | UDiv | SRem | UMod => 1..=u32::MAX,
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => {
            0..=code.numeric_of(left)?.bits - 1
        }
        _ => return Ok(Edit::Keep),
    };
    if !may_be_constant(code, right, &|value| !allowed.contains(&value)) {
        return Ok(Edit::Keep);
    }
    let ty = code.type_of(right)?;
    let variable = code.variable(ty);
    code.store(variable, &[], right)?;
    let hidden = code.load(variable, &[])?;
    Ok(Edit::Becomes(code.op(op, instruction.ty, &[left, hidden])))
}

/// Whether `id`, or a component of it, is a constant that `is_refused` or that a pipeline sets.
fn may_be_constant(binary: &Binary, id: Id, is_refused: &impl Fn(u32) -> bool) -> bool {
    /// Anything more involved is taken for one.
    const MOST_VISITS: usize = 32;

    let mut pending = vec![id];
    for _ in 0..MOST_VISITS {
        let Some(id) = pending.pop() else { return false };
        let Ok(definition) = binary.definition(id) else { continue };
        match definition.op {
            Op::SpecConstant => return true,
            Op::CopyObject | Op::CompositeConstruct | Op::ConstantComposite => {
                pending.extend(definition.ids())
            }
            _ if binary.constant_value(id).is_some_and(is_refused) => return true,
            _ => {}
        }
    }
    true
}
