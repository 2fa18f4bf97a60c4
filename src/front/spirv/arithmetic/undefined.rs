//! Integer division by a constant zero, and constant shifts and indices that are too large.
//!
//! SPIR-V only leaves the result undefined, and a specialization constant may well be zero where
//! the division is not reached, or make an array short. naga's validator refuses them all, so the
//! operand goes through a variable, where it does not look.

use rspirv::spirv::{Op, StorageClass};

use crate::{
    Result,
    front::spirv::binary::{Binary, Code, Edit, Id, Instruction, Type},
};

pub(super) fn mend(code: &mut Code, instruction: &Instruction) -> Result<Edit> {
    use Op::*;
    if instruction.op == AccessChain {
        return mend_indices(code, instruction);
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
    let hidden = hide(code, right)?;
    Ok(Edit::Becomes(code.op(op, instruction.ty, &[left, hidden])))
}

fn mend_indices(code: &mut Code, chain: &Instruction) -> Result<Edit> {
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
            *index = hide(code, *index)?;
        }
        (ty, is_binding) = (code.part_type(ty, fixed)?, false);
    }
    code.push(changed);
    Ok(Edit::Remove)
}

fn hide(code: &mut Code, value: Id) -> Result<Id> {
    let ty = code.type_of(value)?;
    let variable = code.variable(ty);
    code.store(variable, &[], value)?;
    code.load(variable, &[])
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
