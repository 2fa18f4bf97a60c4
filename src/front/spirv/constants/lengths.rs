//! Evaluates array lengths and workgroup sizes that come from specialization constants.
//!
//! naga's reader rejects such an array, and ignores such a workgroup size. Outside workgroup
//! memory, the IR cannot hold the array either. So the sizes are evaluated here, before there is
//! any IR for `passes::overrides` to work on, and the module is read again for a pipeline that
//! changes them.

use std::collections::{BTreeSet, HashMap};

use naga::Literal;
use rspirv::spirv::{Decoration, Op, Word};

use crate::{
    Error, ErrorKind, Result,
    front::spirv::{
        Specialization,
        binary::{Binary, Id, Kind, Numeric},
        errors::{malformed, unsupported},
    },
};

/// Evaluates constants, with the pipeline's values for the specialization constants.
pub(in crate::front::spirv) struct Evaluator<'a> {
    values: &'a Specialization,
    known: HashMap<Id, Word>,
    /// The `SpecId`s that a result has depended on.
    pub consulted: BTreeSet<u32>,
}

/// Gives every array a plain constant for its length.
pub(in crate::front::spirv) fn fix(binary: &mut Binary, evaluator: &mut Evaluator) -> Result<()> {
    for mut array in binary.globals_of(Op::TypeArray) {
        let length = array.operand(1)?;
        if binary.constant_value(length).is_some() {
            continue;
        }
        let value = evaluator.evaluate(binary, length)?;
        if value.cast_signed() <= 0 {
            let (name, value) = (binary.describe(length), value.cast_signed());
            let message = format!("the array length {name} is {value}, and must be positive");
            return Err(Error::new(ErrorKind::Override, message));
        }
        array.operands = vec![array.operand(0)?, binary.uint(value)];
        binary.define(array);
    }
    Ok(())
}

impl<'a> Evaluator<'a> {
    pub fn new(values: &'a Specialization) -> Self {
        Self { values, known: HashMap::new(), consulted: BTreeSet::new() }
    }

    pub fn evaluate(&mut self, binary: &Binary, id: Id) -> Result<Word> {
        if let Some(&value) = self.known.get(&id) {
            return Ok(value);
        }
        if !binary.globals.contains(&id) {
            return Err(malformed(format!("%{id} is not a constant")));
        }
        let value = self.compute(binary, id)?;
        self.known.insert(id, value);
        Ok(value)
    }

    /// The literal of a scalar constant, which is the pipeline's value if it gives one.
    pub fn specialized(&mut self, binary: &Binary, id: Id) -> Result<Vec<Word>> {
        let spec_id = binary.decoration(id, Decoration::SpecId);
        self.consulted.extend(spec_id);
        let ty = binary.numeric_of(id)?;
        let split = |bits: u64| [bits as Word, (bits >> 32) as Word];
        let given = spec_id.and_then(|spec_id| Some((spec_id, *self.values.get(&spec_id)?)));
        let words = match given {
            Some((spec_id, Literal::F64(value))) if ty.is_integer() => {
                split(checked_integer(spec_id, value, ty)?)
            }
            Some((spec_id, Literal::I32(value))) if ty.bits != 32 => {
                split(checked_integer(spec_id, value.into(), ty)?)
            }
            Some((spec_id, Literal::U32(value))) if ty.bits != 32 => {
                split(checked_integer(spec_id, value.into(), ty)?)
            }
            Some((_, Literal::Bool(value))) => [value.into(), 0],
            Some((_, Literal::I32(value))) => [value.cast_unsigned(), 0],
            Some((_, Literal::U32(value))) => [value, 0],
            Some((_, Literal::F16(value))) => [value.to_bits().into(), 0],
            Some((_, Literal::F32(value))) => [value.to_bits(), 0],
            Some((_, Literal::F64(value))) => split(value.to_bits()),
            _ => match binary.definition(id)?.parts() {
                (Op::ConstantTrue | Op::SpecConstantTrue, _) => [1, 0],
                (_, &[low, high]) => [low, high],
                (_, &[word]) => [word, 0],
                _ => [0, 0],
            },
        };
        Ok(words.into_iter().take(ty.bits.div_ceil(Word::BITS) as usize).collect())
    }

    fn compute(&mut self, binary: &Binary, id: Id) -> Result<Word> {
        let definition = binary.definition(id)?;
        let not_evaluated = || {
            let (name, op) = (binary.describe(id), definition.op);
            unsupported(format!("the size {name}, which `Op{op:?}` computes,"))
        };
        let value = match definition.parts() {
            (op, _) if op.is_constant() => match *self.specialized(binary, id)? {
                [value] | [value, 0] => value,
                _ => return Err(not_evaluated()),
            },
            (Op::CompositeExtract, &[composite, index]) => {
                let part = part_of(binary, composite, index).ok_or_else(not_evaluated)?;
                self.evaluate(binary, part)?
            }
            (op, _) => {
                let operands = definition.ids().map(|operand| self.evaluate(binary, operand));
                let operands = operands.collect::<Result<Vec<_>>>()?;
                let is_exact = binary.numeric(definition.ty)?.bits == 32
                    || matches!(op, Op::SConvert | Op::UConvert);
                apply(op, &operands).filter(|_| is_exact).ok_or_else(not_evaluated)?
            }
        };
        // Other widths are only followed while they mean the same as an `i32`.
        let bits = binary.numeric(definition.ty)?.bits;
        if bits != 32 && value >> (bits.min(32) - 1) != 0 {
            return Err(not_evaluated());
        }
        Ok(value)
    }
}

/// The bits of `value` as an integer of type `ty`.
fn checked_integer(spec_id: u32, value: f64, ty: Numeric) -> Result<u64> {
    // A pipeline's values are `f64`, so a larger one may have been rounded.
    let exact = (1_i64 << f64::MANTISSA_DIGITS) - 1;
    let range = match (ty.kind, ty.bits) {
        (Kind::Signed, 16) => i16::MIN.into()..=i16::MAX.into(),
        (_, 16) => 0..=u16::MAX.into(),
        (Kind::Signed, _) => -exact..=exact,
        _ => 0..=exact,
    };
    if !range.contains(&(value as i64)) {
        let message = format!("{value} is out of range for the override with id {spec_id}");
        return Err(Error::new(ErrorKind::Override, message).note(format!(
            "it takes values from {} to {}",
            range.start(),
            range.end()
        )));
    }
    Ok((value as i64).cast_unsigned())
}

/// The constant that is part number `index` of the constant `composite`.
fn part_of(binary: &Binary, composite: Id, index: u32) -> Option<Id> {
    match binary.definition(composite).ok()?.parts() {
        (Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
            parts.get(index as usize).copied()
        }
        (Op::VectorShuffle, &[first, second, ref picks @ ..]) => {
            let pick = *picks.get(index as usize)?;
            match pick.checked_sub(binary.numeric_of(first).ok()?.count) {
                Some(pick) => part_of(binary, second, pick),
                None => part_of(binary, first, pick),
            }
        }
        _ => None,
    }
}

fn apply(op: Op, operands: &[Word]) -> Option<Word> {
    match (op, operands) {
        (Op::Bitcast | Op::SConvert | Op::UConvert, &[a]) => Some(a),
        (Op::SNegate, &[a]) => Some(a.wrapping_neg()),
        (Op::Not, &[a]) => Some(!a),
        (Op::LogicalNot, &[a]) => Some(a ^ 1),
        (Op::Select, &[condition, a, b]) => Some(if condition != 0 { a } else { b }),
        (_, &[a, b]) => apply_binary(op, a, b),
        _ => None,
    }
}

fn apply_binary(op: Op, a: Word, b: Word) -> Option<Word> {
    let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
    Some(match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::UMod => a.checked_rem(b)?,
        Op::SDiv => signed_a.checked_div(signed_b)?.cast_unsigned(),
        Op::SRem => signed_a.checked_rem(signed_b)?.cast_unsigned(),
        Op::SMod => match signed_a.checked_rem(signed_b)? {
            rest if rest != 0 && (rest ^ signed_b) < 0 => (rest + signed_b).cast_unsigned(),
            rest => rest.cast_unsigned(),
        },
        Op::ShiftLeftLogical => a.checked_shl(b)?,
        Op::ShiftRightLogical => a.checked_shr(b)?,
        Op::ShiftRightArithmetic => signed_a.checked_shr(b)?.cast_unsigned(),
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed_a < signed_b).into(),
        Op::SLessThanEqual => (signed_a <= signed_b).into(),
        Op::SGreaterThan => (signed_a > signed_b).into(),
        Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
        _ => return None,
    })
}
