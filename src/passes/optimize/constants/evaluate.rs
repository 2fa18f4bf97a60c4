//! Evaluates scalar operations exactly as a GPU does, or not at all.
//!
//! naga's evaluator follows the rules for constant expressions, where overflow is an error. These
//! are the rules of run time. Floats are only compared, because GPUs may round arithmetic
//! differently.

use std::cmp::Ordering;

use naga::{
    BinaryOperator as Op, Expression, Literal, MathFunction, Module, Scalar, ScalarKind, TypeInner,
    UnaryOperator,
};

use crate::ir::Value;

/// The value of `expression`, given those of its operands that are `known`.
pub(super) fn evaluate(
    module: &Module,
    expression: &Expression,
    known: impl Fn(Value) -> Option<Literal>,
) -> Option<Literal> {
    match *expression {
        Expression::Unary { op, expr } => {
            let operand = known(expr)?;
            let number = integer(operand)?;
            let result = match op {
                UnaryOperator::Negate => -number,
                UnaryOperator::LogicalNot => 1 - number,
                UnaryOperator::BitwiseNot => !number,
            };
            wrap(result, operand.scalar())
        }
        Expression::Binary { op, left, right } => match (op, known(left), known(right)) {
            (_, Some(left), Some(right)) => binary(op, left, right),
            (Op::LogicalAnd | Op::And, a, b) => a.or(b).filter(|&it| it == Literal::Bool(false)),
            (Op::LogicalOr | Op::InclusiveOr, a, b) => {
                a.or(b).filter(|&it| it == Literal::Bool(true))
            }
            _ => None,
        },
        Expression::Select { condition, accept, reject } => {
            known(if known(condition)? == Literal::Bool(true) { accept } else { reject })
        }
        Expression::Math { fun, arg, arg1: Some(other), .. } => {
            let first = known(arg)?;
            let (a, b) = (integer(first)?, integer(known(other)?)?);
            match fun {
                MathFunction::Min => wrap(a.min(b), first.scalar()),
                MathFunction::Max => wrap(a.max(b), first.scalar()),
                _ => None,
            }
        }
        Expression::As { expr, target } => wrap(integer(known(expr)?)?, target),
        Expression::Bitcast { expr, ty } => match module.types[ty].inner {
            TypeInner::Scalar(target) => wrap(integer(known(expr)?)?, target),
            _ => None,
        },
        _ => None,
    }
}

fn binary(op: Op, left: Literal, right: Literal) -> Option<Literal> {
    let compare = |holds: fn(Ordering) -> bool| Some(Literal::Bool(holds(order(left, right)?)));
    match op {
        Op::Equal => compare(Ordering::is_eq),
        Op::NotEqual => compare(Ordering::is_ne),
        Op::Less => compare(Ordering::is_lt),
        Op::LessEqual => compare(Ordering::is_le),
        Op::Greater => compare(Ordering::is_gt),
        Op::GreaterEqual => compare(Ordering::is_ge),
        _ => wrap(arithmetic(op, integer(left)?, integer(right)?)?, left.scalar()),
    }
}

/// `None` where the result may depend on the target or on the source language.
fn arithmetic(op: Op, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a.wrapping_mul(b),
        Op::Divide if b > 0 => a / b,
        Op::Modulo if a >= 0 && b > 0 => a % b,
        Op::And | Op::LogicalAnd => a & b,
        Op::InclusiveOr | Op::LogicalOr => a | b,
        Op::ExclusiveOr => a ^ b,
        Op::ShiftLeft if (0..32).contains(&b) => a << b,
        Op::ShiftRight if (0..32).contains(&b) => a >> b,
        _ => return None,
    })
}

fn order(left: Literal, right: Literal) -> Option<Ordering> {
    // A GPU may flush subnormals to zero, and may assume that there is no NaN or infinity.
    let is_ordinary = |number: f32| number.is_normal() || number == 0.0;
    match (left, right) {
        (Literal::F32(a), Literal::F32(b)) if is_ordinary(a) && is_ordinary(b) => a.partial_cmp(&b),
        _ => Some(integer(left)?.cmp(&integer(right)?)),
    }
}

fn integer(literal: Literal) -> Option<i64> {
    match literal {
        Literal::Bool(value) => Some(value.into()),
        Literal::I32(value) => Some(value.into()),
        Literal::U32(value) => Some(value.into()),
        _ => None,
    }
}

/// `number`, wrapped around into the type `scalar`.
fn wrap(number: i64, scalar: Scalar) -> Option<Literal> {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Some(Literal::Bool(number != 0)),
        (ScalarKind::Sint, 4) => Some(Literal::I32(number as i32)),
        (ScalarKind::Uint, 4) => Some(Literal::U32(number as u32)),
        _ => None,
    }
}
