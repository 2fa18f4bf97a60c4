//! Integer operations on operands of the other signedness.
//!
//! In SPIR-V the instruction says whether bits are signed, and in naga's IR the type does. The
//! reader goes by the type, so `OpShiftRightLogical` of an `int` shifts the sign in, and
//! `findMSB` of a `uint` gives a `uint` where an `int` is due. Bitcasts make the two agree.

use std::ops::Range;

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use crate::{
    Result,
    front::spirv::{
        binary::{Code, Edit, Instruction, Kind, Numeric},
        errors::unsupported,
    },
};

pub(super) fn fix(code: &mut Code, instruction: &Instruction) -> Result<Edit> {
    let Some((kind, positions)) = rule(instruction) else { return Ok(Edit::Keep) };
    let declared = code.numeric(instruction.ty)?;
    let kind = kind.unwrap_or(declared.kind);
    if instruction.is_atomic() {
        if kind != declared.kind {
            return Err(unsupported(
                "an atomic minimum or maximum whose signedness differs from its variable's",
            ));
        }
        return Ok(Edit::Keep);
    }

    let mut operands = instruction.operands.clone();
    for operand in operands.iter_mut().take(positions.end).skip(positions.start) {
        let numeric = code.numeric_of(*operand)?;
        if numeric.is_integer() {
            *operand = code.bitcast(*operand, numeric.with_kind(kind))?;
        }
    }
    if let (true, [_, amount]) = (is_shift(instruction.op), operands.as_mut_slice()) {
        let numeric = code.numeric_of(*amount)?;
        if numeric.bits != 32 {
            *amount =
                code.compute(Op::UConvert, Numeric::UINT.with_count(numeric.count), &[*amount]);
        }
    }
    let computed = if declared.is_integer() { declared.with_kind(kind) } else { declared };
    let result = code.compute(instruction.op, computed, &operands);
    Ok(Edit::Becomes(code.bitcast(result, declared)?))
}

/// The signedness that an instruction computes in, or `None` for that of its result, and the
/// positions of the operands that have to have it.
fn rule(instruction: &Instruction) -> Option<(Option<Kind>, Range<usize>)> {
    const SIGNED: Option<Kind> = Some(Kind::Signed);
    const UNSIGNED: Option<Kind> = Some(Kind::Unsigned);

    if let Some((op, _)) = instruction.glsl() {
        use Glsl::*;
        let kind = match op {
            SAbs | SSign | SMin | SMax | SClamp | FindSMsb | Ldexp => SIGNED,
            UMin | UMax | UClamp | FindUMsb => UNSIGNED,
            _ if (PackSnorm4x8..=UnpackUnorm4x8).contains(&op) => UNSIGNED,
            FindILsb => None,
            _ => return None,
        };
        return Some((kind, 2..5));
    }
    use Op::*;
    Some(match instruction.op {
        SDiv | SRem | SNegate | SConvert | ConvertSToF | ConvertFToS => (SIGNED, 0..2),
        UDiv | UMod | UConvert | ConvertUToF | ConvertFToU => (UNSIGNED, 0..2),
        ShiftRightArithmetic | BitFieldSExtract | AtomicSMin | AtomicSMax => (SIGNED, 0..1),
        ShiftRightLogical | BitFieldUExtract | AtomicUMin | AtomicUMax => (UNSIGNED, 0..1),
        ShiftLeftLogical | BitCount | BitReverse => (None, 0..1),
        GroupNonUniformSMin | GroupNonUniformSMax => (SIGNED, 2..3),
        GroupNonUniformUMin | GroupNonUniformUMax => (UNSIGNED, 2..3),
        _ => return None,
    })
}

fn is_shift(op: Op) -> bool {
    matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic)
}
