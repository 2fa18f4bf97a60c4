//! Polyfills for operations that naga's reader, validator or writers lack.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use crate::{
    Result,
    front::spirv::binary::{Code, Edit, Id, Instruction, Kind, Numeric},
};

pub(super) fn fix(code: &mut Code, instruction: &Instruction) -> Result<Edit> {
    let ty = instruction.ty;
    Ok(Edit::Becomes(match (instruction.parts(), instruction.glsl()) {
        ((Op::SMod, &[a, b]), _) => floored_remainder(code, ty, a, b)?,
        ((Op::OuterProduct, &[column, row]), _) => code.construct(ty, |code, index, ty| {
            let factor = code.extract(row, index)?;
            Ok(code.op(Op::VectorTimesScalar, ty, &[column, factor]))
        })?,
        // naga only takes derivatives of `f32`.
        ((op, &[value]), _) if (Op::DPdx..=Op::FwidthCoarse).contains(&op) => {
            let (numeric, wide) = (code.numeric(ty)?, code.resize(value, 32)?);
            let slope = code.compute(op, Numeric { bits: 32, ..numeric }, &[wide]);
            code.resize(slope, numeric.bits)?
        }
        (_, Some((Glsl::Ldexp, &[value, exponent]))) => {
            let exponent = exponent_in_32_bits(code, exponent)?;
            code.glsl_of_type(Glsl::Ldexp, ty, &[value, exponent])
        }
        (_, Some((Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32, &[value]))) => {
            code.op(Op::Bitcast, ty, &[value])
        }
        ((Op::QuantizeToF16, &[value]), _) => quantize(code, value)?,
        ((op @ (Op::IAddCarry | Op::ISubBorrow), &[a, b]), _) => with_carry(code, op, ty, a, b)?,
        ((op @ (Op::UMulExtended | Op::SMulExtended), &[a, b]), _) => {
            wide_product(code, op, ty, a, b)?
        }
        (
            _,
            Some((
                op @ (Glsl::Normalize | Glsl::Reflect | Glsl::Refract | Glsl::FaceForward),
                arguments,
            )),
        ) if code.numeric(ty)?.count == 1 => as_vec2(code, op, ty, arguments)?,
        _ => return Ok(Edit::Keep),
    }))
}

/// The reader divides as floats, which is wrong above 2²⁴ and ill-typed for vectors.
fn floored_remainder(code: &mut Code, ty: Id, a: Id, b: Id) -> Result<Id> {
    let booleans = Numeric::BOOL.with_count(code.numeric(ty)?.count);
    let zero = code.zero(ty);
    let remainder = code.op(Op::SRem, ty, &[a, b]);
    let signs = code.op(Op::BitwiseXor, ty, &[remainder, b]);
    let signs_differ = code.compute(Op::SLessThan, booleans, &[signs, zero]);
    let is_inexact = code.compute(Op::INotEqual, booleans, &[remainder, zero]);
    let wraps = code.compute(Op::LogicalAnd, booleans, &[signs_differ, is_inexact]);
    let wrapped = code.op(Op::IAdd, ty, &[remainder, b]);
    Ok(code.op(Op::Select, ty, &[wraps, wrapped, remainder]))
}

fn quantize(code: &mut Code, value: Id) -> Result<Id> {
    let mut components = code.components(value)?;
    for component in &mut components {
        let pair = code.vector(Numeric::FLOAT, &[*component; 2]);
        let packed = code.glsl(Glsl::PackHalf2x16, Numeric::UINT, &[pair]);
        let pair = code.glsl(Glsl::UnpackHalf2x16, Numeric::FLOAT.with_count(2), &[packed]);
        *component = code.extract(pair, 0)?;
    }
    Ok(code.vector(Numeric::FLOAT, &components))
}

/// An exponent of any width, as the `i32` that naga wants.
fn exponent_in_32_bits(code: &mut Code, exponent: Id) -> Result<Id> {
    let ty = code.numeric_of(exponent)?.with_kind(Kind::Signed);
    let mut exponent = code.bitcast(exponent, ty)?;
    if ty.bits > 32 {
        let lowest = code.integer(ty, i32::MIN.cast_unsigned())?;
        let highest = code.integer(ty, i32::MAX.cast_unsigned())?;
        exponent = code.glsl(Glsl::SClamp, ty, &[exponent, lowest, highest]);
    }
    code.resize(exponent, 32)
}

fn with_carry(code: &mut Code, op: Op, pair: Id, a: Id, b: Id) -> Result<Id> {
    let word = code.numeric_of(a)?;
    let is_sum = op == Op::IAddCarry;
    let result = code.compute(if is_sum { Op::IAdd } else { Op::ISub }, word, &[a, b]);
    let compared = if is_sum { [result, a] } else { [a, b] };
    let wrapped = code.compute(Op::ULessThan, Numeric::BOOL.with_count(word.count), &compared);
    let (one, zero) = (code.integer(word, 1)?, code.integer(word, 0)?);
    let carry = code.compute(Op::Select, word, &[wrapped, one, zero]);
    Ok(code.op(Op::CompositeConstruct, pair, &[result, carry]))
}

/// Long multiplication, with digits of half the operands' width.
fn wide_product(code: &mut Code, op: Op, pair: Id, a: Id, b: Id) -> Result<Id> {
    let declared = code.numeric_of(a)?;
    let word = declared.with_kind(Kind::Unsigned);
    let (a, b) = (code.bitcast(a, word)?, code.bitcast(b, word)?);
    let shift = Numeric::UINT.with_count(word.count);
    let [half, sign_position] = [word.bits / 2, word.bits - 1].map(|bits| code.splat(shift, bits));
    let mask = code.integer(word, u32::MAX >> (32 - word.bits / 2))?;
    let mut apply = |op, left, right| code.compute(op, word, &[left, right]);

    let [a_low, b_low] = [a, b].map(|value| apply(Op::BitwiseAnd, value, mask));
    let [a_high, b_high] = [a, b].map(|value| apply(Op::ShiftRightLogical, value, half));
    let lowest = apply(Op::IMul, a_low, b_low);
    let mut middle = apply(Op::ShiftRightLogical, lowest, half);
    let mut high = apply(Op::IMul, a_high, b_high);
    for (left, right) in [(a_low, b_high), (a_high, b_low)] {
        let product = apply(Op::IMul, left, right);
        let low_digit = apply(Op::BitwiseAnd, product, mask);
        let high_digit = apply(Op::ShiftRightLogical, product, half);
        middle = apply(Op::IAdd, middle, low_digit);
        high = apply(Op::IAdd, high, high_digit);
    }
    let carry = apply(Op::ShiftRightLogical, middle, half);
    high = apply(Op::IAdd, high, carry);
    if op == Op::SMulExtended {
        // Taken as unsigned, a negative factor is too large by 2 to the power of its width.
        for (factor, other) in [(a, b), (b, a)] {
            let is_negative = apply(Op::ShiftRightLogical, factor, sign_position);
            let excess = apply(Op::IMul, is_negative, other);
            high = apply(Op::ISub, high, excess);
        }
    }
    let low = apply(Op::IMul, a, b);
    let halves = [code.bitcast(low, declared)?, code.bitcast(high, declared)?];
    Ok(code.op(Op::CompositeConstruct, pair, &halves))
}

/// A geometric function of scalars, computed on `vec2(x, 0)`.
fn as_vec2(code: &mut Code, op: Glsl, ty: Id, arguments: &[Id]) -> Result<Id> {
    let (scalar, zero) = (code.numeric(ty)?, code.zero(ty));
    let mut arguments = arguments.to_vec();
    let vectors = if op == Glsl::Refract { 2 } else { arguments.len() };
    for argument in arguments.iter_mut().take(vectors) {
        *argument = code.vector(scalar, &[*argument, zero]);
    }
    let result = code.glsl(op, scalar.with_count(2), &arguments);
    code.extract(result, 0)
}
