//! Subgroup operations in forms that naga's validator rejects.
//!
//! It accepts no booleans, no 16-bit bitwise reductions, only `u32` lane indices, only constant
//! lanes in a broadcast, and only sums and products in a scan.

use rspirv::spirv::{GroupOperation, Op};

use crate::{
    Result,
    front::spirv::{
        binary::{Code, Edit, Id, Instruction, Kind, Numeric},
        errors::unsupported,
    },
};

const REDUCE: u32 = GroupOperation::Reduce as u32;

pub(super) fn fix(code: &mut Code, instruction: &Instruction) -> Result<Edit> {
    use Op::*;
    let is_arithmetic = |op| (GroupNonUniformIAdd..=GroupNonUniformLogicalXor).contains(&op);
    Ok(Edit::Becomes(match instruction.parts() {
        (GroupNonUniformElect, &[scope]) => {
            let (scan, one, zero) =
                (GroupOperation::ExclusiveScan as u32, code.uint(1), code.uint(0));
            let earlier = code.compute(GroupNonUniformIAdd, Numeric::UINT, &[scope, scan, one]);
            code.op(IEqual, instruction.ty, &[earlier, zero])
        }
        (GroupNonUniformAllEqual, &[scope, value]) => all_equal(code, scope, value)?,
        (op @ GroupNonUniformBroadcastFirst, &[scope, value]) => {
            widened(code, value, |code, ty, value| gather(code, op, ty, &[scope, value]))?
        }
        (
            op @ (GroupNonUniformBroadcast
            | GroupNonUniformShuffle
            | GroupNonUniformShuffleXor
            | GroupNonUniformShuffleUp
            | GroupNonUniformShuffleDown
            | GroupNonUniformQuadBroadcast
            | GroupNonUniformQuadSwap),
            &[scope, value, lane],
        ) => widened(code, value, |code, ty, value| gather(code, op, ty, &[scope, value, lane]))?,
        (op, [_, _, _, _]) if is_arithmetic(op) => {
            return Err(unsupported("a clustered subgroup operation"));
        }
        (
            op @ (GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor),
            &[scope, extent, value],
        ) => logical(code, op, scope, extent, value)?,
        (
            op @ (GroupNonUniformBitwiseAnd | GroupNonUniformBitwiseOr | GroupNonUniformBitwiseXor),
            &[scope, REDUCE, value],
        ) => widened(code, value, |code, ty, value| {
            Ok(code.compute(op, ty, &[scope, REDUCE, value]))
        })?,
        (op, &[_, extent, _])
            if is_arithmetic(op) && op > GroupNonUniformFMul && extent != REDUCE =>
        {
            return Err(unsupported(format!("an inclusive or exclusive scan with `Op{op:?}`"))
                .note("scans can add, multiply or combine booleans"));
        }
        _ => return Ok(Edit::Keep),
    }))
}

/// Applies `operation` to `value`, as 32-bit integers if it holds booleans or 16-bit integers.
fn widened(
    code: &mut Code,
    value: Id,
    operation: impl FnOnce(&mut Code, Numeric, Id) -> Result<Id>,
) -> Result<Id> {
    let ty = code.numeric_of(value)?;
    if ty.kind == Kind::Bool {
        let words = Numeric::UINT.with_count(ty.count);
        let (one, zero) = (code.splat(words, 1), code.splat(words, 0));
        let wide = code.compute(Op::Select, words, &[value, one, zero]);
        let result = operation(code, words, wide)?;
        Ok(code.compute(Op::INotEqual, ty, &[result, zero]))
    } else if ty.is_integer() && ty.bits == 16 {
        let wide = code.resize(value, 32)?;
        let result = operation(code, Numeric { bits: 32, ..ty }, wide)?;
        code.resize(result, 16)
    } else {
        operation(code, ty, value)
    }
}

/// Reads a value from another lane. `operands` are the scope, the value and maybe the lane.
fn gather(code: &mut Code, op: Op, ty: Numeric, operands: &[Id]) -> Result<Id> {
    let &[scope, value, lane] = operands else { return Ok(code.compute(op, ty, operands)) };
    if let Some(lane) = code.constant_value(lane) {
        let lane = code.uint(lane);
        return Ok(code.compute(op, ty, &[scope, value, lane]));
    }
    let lane = code.resize(lane, 32)?;
    let lane = code.bitcast(lane, Numeric::UINT)?;
    if op != Op::GroupNonUniformQuadBroadcast {
        let op = if op == Op::GroupNonUniformBroadcast { Op::GroupNonUniformShuffle } else { op };
        return Ok(code.compute(op, ty, &[scope, value, lane]));
    }
    let first = code.uint(0);
    let mut result = code.compute(op, ty, &[scope, value, first]);
    for other in 1..4 {
        let other = code.uint(other);
        let theirs = code.compute(op, ty, &[scope, value, other]);
        let is_wanted = code.compute(Op::IEqual, Numeric::BOOL, &[lane, other]);
        result = code.compute(Op::Select, ty, &[is_wanted, theirs, result]);
    }
    Ok(result)
}

/// Reduces or scans booleans by counting the lanes where they are true (for `and`, false).
fn logical(code: &mut Code, op: Op, scope: Id, extent: u32, value: Id) -> Result<Id> {
    let ty = code.numeric_of(value)?;
    let negate_for_and = |code: &mut Code, value| match op {
        Op::GroupNonUniformLogicalAnd => code.compute(Op::LogicalNot, ty, &[value]),
        _ => value,
    };
    let counted = negate_for_and(code, value);
    let result = widened(code, counted, |code, words, value| {
        let count = code.compute(Op::GroupNonUniformIAdd, words, &[scope, extent, value]);
        if op != Op::GroupNonUniformLogicalXor {
            return Ok(count);
        }
        let one = code.splat(words, 1);
        Ok(code.compute(Op::BitwiseAnd, words, &[count, one]))
    })?;
    Ok(negate_for_and(code, result))
}

fn all_equal(code: &mut Code, scope: Id, value: Id) -> Result<Id> {
    let first = widened(code, value, |code, ty, value| {
        gather(code, Op::GroupNonUniformBroadcastFirst, ty, &[scope, value])
    })?;
    let ty = code.numeric_of(value)?;
    let equal = match ty.kind {
        Kind::Bool => Op::LogicalEqual,
        Kind::Float => Op::FOrdEqual,
        Kind::Signed | Kind::Unsigned => Op::IEqual,
    };
    let mut same = code.compute(equal, Numeric::BOOL.with_count(ty.count), &[value, first]);
    if ty.count > 1 {
        same = code.compute(Op::All, Numeric::BOOL, &[same]);
    }
    Ok(code.compute(Op::GroupNonUniformAll, Numeric::BOOL, &[scope, same]))
}
