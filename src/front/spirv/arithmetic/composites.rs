//! Splits operations on whole composites into one for each member.
//!
//! naga's reader lacks `OpCopyLogical`. It accepts a select of matrices, arrays or structs, which
//! its validator then rejects, and `&&` and `||` of vectors, which WGSL does not have.

use rspirv::spirv::Op;

use crate::{
    Result,
    front::spirv::binary::{Code, Edit, Id, Instruction, Type},
};

pub(super) fn fix(code: &mut Code, instruction: &Instruction) -> Result<Edit> {
    let ty = instruction.ty;
    Ok(Edit::Becomes(match instruction.parts() {
        (Op::CopyLogical, &[value]) => copy_as(code, ty, value)?,
        (Op::Select, &[condition, a, b]) => select(code, ty, condition, a, b)?,
        (Op::LogicalAnd, &[a, b]) if code.numeric(ty)?.count > 1 => select(code, ty, a, b, a)?,
        (Op::LogicalOr, &[a, b]) if code.numeric(ty)?.count > 1 => select(code, ty, a, a, b)?,
        _ => return Ok(Edit::Keep),
    }))
}

fn copy_as(code: &mut Code, ty: Id, value: Id) -> Result<Id> {
    if code.type_of(value)? == ty {
        return Ok(value);
    }
    code.construct(ty, |code, index, part_type| {
        let part = code.extract(value, index)?;
        copy_as(code, part_type, part)
    })
}

fn select(code: &mut Code, ty: Id, condition: Id, accept: Id, reject: Id) -> Result<Id> {
    if let Type::Numeric(_) = code.ty(ty)? {
        return Ok(code.op(Op::Select, ty, &[condition, accept, reject]));
    }
    code.construct(ty, |code, index, part_type| {
        let (accept, reject) = (code.extract(accept, index)?, code.extract(reject, index)?);
        select(code, part_type, condition, accept, reject)
    })
}
