//! Array lengths and workgroup sizes that come from specialization constants.
//!
//! naga's reader refuses such an array, and ignores such a workgroup size. The IR cannot hold the
//! array either, outside workgroup memory. So these numbers are worked out here, and a pipeline
//! that gives their constants other values has the module read again.

use std::collections::{BTreeSet, HashMap};

use naga::Literal;
use rspirv::spirv::{Decoration, Op, Word};

use crate::{
    Error, ErrorKind, Result,
    front::spirv::{
        Specialization,
        binary::{Binary, Id},
        refusal::{malformed, unsupported},
    },
};

/// Evaluates constants of 32 bits.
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
        let spec_id = binary.decoration(id, Decoration::SpecId);
        self.consulted.extend(spec_id);
        let value = match spec_id.and_then(|spec_id| self.values.get(&spec_id)) {
            Some(&Literal::Bool(value)) => value.into(),
            Some(&Literal::I32(value)) => value.cast_unsigned(),
            Some(&Literal::U32(value)) => value,
            Some(&Literal::F32(value)) => value.to_bits(),
            _ => self.compute(binary, id)?,
        };
        self.known.insert(id, value);
        Ok(value)
    }

    fn compute(&mut self, binary: &Binary, id: Id) -> Result<Word> {
        let definition = binary.definition(id)?;
        let too_hard = || {
            let (name, op) = (binary.describe(id), definition.op);
            unsupported(format!("the size {name}, which `Op{op:?}` computes,"))
        };
        if binary.numeric(definition.ty)?.bits != 32 {
            return Err(too_hard());
        }
        match definition.parts() {
            (Op::Constant | Op::SpecConstant, &[value]) => Ok(value),
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => Ok(1),
            (Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull, _) => Ok(0),
            (Op::CompositeExtract, &[composite, index]) => {
                match binary.definition(composite)?.parts() {
                    (Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
                        self.evaluate(binary, *parts.get(index as usize).ok_or_else(too_hard)?)
                    }
                    _ => Err(too_hard()),
                }
            }
            (op, _) => {
                let operands = definition.ids().map(|operand| self.evaluate(binary, operand));
                apply(op, &operands.collect::<Result<Vec<_>>>()?).ok_or_else(too_hard)
            }
        }
    }
}

fn apply(op: Op, operands: &[Word]) -> Option<Word> {
    match (op, operands) {
        (Op::Bitcast, &[a]) => Some(a),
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
