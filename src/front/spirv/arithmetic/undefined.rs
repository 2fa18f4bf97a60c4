//! Integer division by a constant zero, and constant shifts and indices that are out of range.
//!
//! In SPIR-V only the result is undefined, and such code is common: a specialization constant can
//! be zero in a branch that is never taken, or make an array short. naga's validator rejects all of
//! it, so the operand is passed through a variable, which hides that it is constant.

use rspirv::spirv::{Op, StorageClass};

use crate::{
    Result,
    front::spirv::binary::{Binary, Code, Edit, Id, Instruction, Type},
};

pub(super) fn fix(code: &mut Code, instruction: &Instruction) -> Result<Edit> {
    use Op::*;
    if instruction.op == AccessChain {
        return fix_indices(code, instruction);
    }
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
    let hidden = through_variable(code, right)?;
    Ok(Edit::Becomes(code.op(op, instruction.ty, &[left, hidden])))
}

fn fix_indices(code: &mut Code, chain: &Instruction) -> Result<Edit> {
    use StorageClass::*;
    let (class, mut ty) = code.pointer(chain.operand(0)?)?;
    // The length of an array of bindings is only put in after reading.
    let mut is_binding = matches!(class, Uniform | UniformConstant | StorageBuffer);
    let mut changed = chain.clone();
    for index in changed.operands.iter_mut().skip(1) {
        let fixed = code.constant_value(*index);
        if let Type::Array { length: Some(length), .. } = code.ty(ty)?
            && fixed.is_some_and(|index| index >= length && !is_binding)
        {
            *index = through_variable(code, *index)?;
        }
        (ty, is_binding) = (code.part_type(ty, fixed)?, false);
    }
    code.push(changed);
    Ok(Edit::Remove)
}

fn through_variable(code: &mut Code, value: Id) -> Result<Id> {
    let ty = code.type_of(value)?;
    let variable = code.variable(ty);
    code.store(variable, &[], value)?;
    code.load(variable, &[])
}

/// Whether `id`, or a component of it, is a constant that `is_rejected` or that a pipeline sets.
fn may_be_constant(binary: &Binary, id: Id, is_refused: &impl Fn(u32) -> bool) -> bool {
    /// A larger expression is assumed to be such a constant.
    const MAX_VISITS: usize = 32;

    let mut pending = vec![id];
    for _ in 0..MAX_VISITS {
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
