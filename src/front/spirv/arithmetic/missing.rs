//! Operations that naga's reader, validator or writers lack, spelt out with ones that they have.

use rspirv::spirv::{GlslStd450Op as Glsl, GroupOperation, Op};

use crate::{
    Result,
    front::spirv::{
        binary::{Code, Edit, Id, Instruction, Kind, Numeric},
        refusal::unsupported_instruction,
    },
};

pub(super) fn mend(code: &mut Code, instruction: &Instruction) -> Result<Edit> {
    let ty = instruction.ty;
    Ok(Edit::Becomes(match (instruction.parts(), instruction.glsl()) {
        ((Op::SMod, &[a, b]), _) => floored_remainder(code, ty, a, b)?,
        ((Op::OuterProduct, &[column, row]), _) => code.construct(ty, |code, index, ty| {
            let factor = code.extract(row, index)?;
            Ok(code.op(Op::VectorTimesScalar, ty, &[column, factor]))
        })?,
        ((Op::GroupNonUniformElect, &[scope]), _) => {
            let (scan, one, zero) =
                (GroupOperation::ExclusiveScan as u32, code.uint(1), code.uint(0));
            let earlier = code.compute(Op::GroupNonUniformIAdd, Numeric::UINT, &[scope, scan, one]);
            code.op(Op::IEqual, ty, &[earlier, zero])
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
        ) if code.numeric(ty)?.count == 1 => on_a_line(code, op, ty, arguments)?,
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

/// The type of the operands of `op`, which is only spelt out for 32 bits.
fn word_operands(code: &Code, op: Op, operand: Id) -> Result<Numeric> {
    let numeric = Some(code.numeric_of(operand)?).filter(|numeric| numeric.bits == 32);
    numeric.ok_or_else(|| unsupported_instruction(op))
}

fn with_carry(code: &mut Code, op: Op, pair: Id, a: Id, b: Id) -> Result<Id> {
    let word = word_operands(code, op, a)?;
    let is_sum = op == Op::IAddCarry;
    let result = code.compute(if is_sum { Op::IAdd } else { Op::ISub }, word, &[a, b]);
    let compared = if is_sum { [result, a] } else { [a, b] };
    let wrapped = code.compute(Op::ULessThan, Numeric::BOOL.with_count(word.count), &compared);
    let (one, zero) = (code.splat(word, 1), code.splat(word, 0));
    let carry = code.compute(Op::Select, word, &[wrapped, one, zero]);
    Ok(code.op(Op::CompositeConstruct, pair, &[result, carry]))
}

/// Long multiplication, with 16-bit digits.
fn wide_product(code: &mut Code, op: Op, pair: Id, a: Id, b: Id) -> Result<Id> {
    let declared = word_operands(code, op, a)?;
    let word = declared.with_kind(Kind::Unsigned);
    let (a, b) = (code.bitcast(a, word)?, code.bitcast(b, word)?);
    let [sixteen, sign_position, mask] = [16, 31, 0xffff].map(|bits| code.splat(word, bits));
    let mut apply = |op, left, right| code.compute(op, word, &[left, right]);

    let [a_low, b_low] = [a, b].map(|value| apply(Op::BitwiseAnd, value, mask));
    let [a_high, b_high] = [a, b].map(|value| apply(Op::ShiftRightLogical, value, sixteen));
    let lowest = apply(Op::IMul, a_low, b_low);
    let mut middle = apply(Op::ShiftRightLogical, lowest, sixteen);
    let mut high = apply(Op::IMul, a_high, b_high);
    for (left, right) in [(a_low, b_high), (a_high, b_low)] {
        let product = apply(Op::IMul, left, right);
        let low_digit = apply(Op::BitwiseAnd, product, mask);
        let high_digit = apply(Op::ShiftRightLogical, product, sixteen);
        middle = apply(Op::IAdd, middle, low_digit);
        high = apply(Op::IAdd, high, high_digit);
    }
    let carry = apply(Op::ShiftRightLogical, middle, sixteen);
    high = apply(Op::IAdd, high, carry);
    if op == Op::SMulExtended {
        // Taken as unsigned, a negative factor is 2³² too large.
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

/// A geometric function of scalars, done on the x axis of a plane.
fn on_a_line(code: &mut Code, op: Glsl, ty: Id, arguments: &[Id]) -> Result<Id> {
    let (scalar, zero) = (code.numeric(ty)?, code.zero(ty));
    let mut arguments = arguments.to_vec();
    let vectors = if op == Glsl::Refract { 2 } else { arguments.len() };
    for argument in arguments.iter_mut().take(vectors) {
        *argument = code.vector(scalar, &[*argument, zero]);
    }
    let result = code.glsl(op, scalar.with_count(2), &arguments);
    code.extract(result, 0)
}
