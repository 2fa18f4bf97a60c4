//! Operations whose result is defined for NaN.
//!
//! naga's reader treats unordered comparisons as ordered ones, and `NMin`, `NMax` and `NClamp` as
//! the versions that are undefined for NaN. naga's `!=` is false for NaN in SPIR-V and true in MSL,
//! and its WGSL writer has no `isnan` or `isinf`.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use crate::{
    Result,
    front::spirv::binary::{Code, Edit, Id, Instruction, Numeric},
};

const INFINITY_BITS: u32 = f32::INFINITY.to_bits();

pub(super) fn fix(code: &mut Code, instruction: &Instruction) -> Result<Edit> {
    let ty = instruction.ty;
    let not = |code: &mut Code, op, a, b| {
        let opposite = code.op(op, ty, &[a, b]);
        code.op(Op::LogicalNot, ty, &[opposite])
    };
    let less_or_greater = |code: &mut Code, a, b| {
        let less = code.op(Op::FOrdLessThan, ty, &[a, b]);
        let greater = code.op(Op::FOrdGreaterThan, ty, &[a, b]);
        code.op(Op::LogicalOr, ty, &[less, greater])
    };
    let either_is_nan = |code: &mut Code, a, b| {
        let each = [is_nan(code, a)?, is_nan(code, b)?];
        Ok::<_, crate::Error>(code.op(Op::LogicalOr, ty, &each))
    };

    Ok(Edit::Becomes(match (instruction.parts(), instruction.glsl()) {
        ((Op::FUnordLessThan, &[a, b]), _) => not(code, Op::FOrdGreaterThanEqual, a, b),
        ((Op::FUnordLessThanEqual, &[a, b]), _) => not(code, Op::FOrdGreaterThan, a, b),
        ((Op::FUnordGreaterThan, &[a, b]), _) => not(code, Op::FOrdLessThanEqual, a, b),
        ((Op::FUnordGreaterThanEqual, &[a, b]), _) => not(code, Op::FOrdLessThan, a, b),
        ((Op::FUnordNotEqual, &[a, b]), _) => not(code, Op::FOrdEqual, a, b),
        ((Op::FOrdNotEqual, &[a, b]), _) => less_or_greater(code, a, b),
        ((Op::FUnordEqual, &[a, b]), _) => {
            let differ = less_or_greater(code, a, b);
            code.op(Op::LogicalNot, ty, &[differ])
        }
        ((Op::Unordered, &[a, b]), _) => either_is_nan(code, a, b)?,
        ((Op::Ordered, &[a, b]), _) => {
            let unordered = either_is_nan(code, a, b)?;
            code.op(Op::LogicalNot, ty, &[unordered])
        }
        ((Op::IsNan, &[value]), _) => is_nan(code, value)?,
        // A finite double may become an infinite float.
        ((Op::IsInf, &[value]), _) if code.numeric_of(value)?.bits <= 32 => {
            compare_with_infinity(code, Op::IEqual, value)?
        }
        (_, Some((Glsl::NMin, &[a, b]))) => skipping_nan(code, Glsl::FMin, a, b)?,
        (_, Some((Glsl::NMax, &[a, b]))) => skipping_nan(code, Glsl::FMax, a, b)?,
        (_, Some((Glsl::NClamp, &[value, low, high]))) => {
            let raised = skipping_nan(code, Glsl::FMax, value, low)?;
            skipping_nan(code, Glsl::FMin, raised, high)?
        }
        _ => return Ok(Edit::Keep),
    }))
}

fn is_nan(code: &mut Code, value: Id) -> Result<Id> {
    compare_with_infinity(code, Op::UGreaterThan, value)
}

/// Compares bits, without the sign. Metal's fast math does not optimize that away.
fn compare_with_infinity(code: &mut Code, op: Op, value: Id) -> Result<Id> {
    let count = code.numeric_of(value)?.count;
    let words = Numeric::UINT.with_count(count);
    let value = code.resize(value, 32)?;
    let bits = code.bitcast(value, words)?;
    let (mask, infinity) = (code.splat(words, u32::MAX >> 1), code.splat(words, INFINITY_BITS));
    let magnitude = code.compute(Op::BitwiseAnd, words, &[bits, mask]);
    Ok(code.compute(op, Numeric::BOOL.with_count(count), &[magnitude, infinity]))
}

/// `op(a, b)`, or the other operand where one is NaN.
fn skipping_nan(code: &mut Code, op: Glsl, a: Id, b: Id) -> Result<Id> {
    let numeric = code.numeric_of(a)?;
    let mut result = code.glsl(op, numeric, &[a, b]);
    for (operand, other) in [(a, b), (b, a)] {
        // Constants that are still global at this point are finite.
        if !code.globals.contains(&operand) {
            let is_nan = is_nan(code, operand)?;
            result = code.compute(Op::Select, numeric, &[is_nan, other, result]);
        }
    }
    Ok(result)
}
