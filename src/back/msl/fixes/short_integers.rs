//! naga panics on a float converted to a 16-bit integer, and its `firstLeadingBit` of one is an
//! ambiguous call in C++.

use naga::{Expression, MathFunction, Module, Scalar, ScalarKind};

use super::rewrite_where;
use crate::ir::{Builder, Rules, Value};

/// Does both in 32 bits.
///
/// ```wgsl
/// i16(x)                                  // before
/// i16(min(max(i32(x), -32768), 32767))    // after
/// ```
pub(super) fn widen(module: &mut Module) {
    rewrite_where(module, &mut Widen, may_apply);
}

pub(super) fn may_apply(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::As { target: Scalar::I16 | Scalar::U16, .. }
            | Expression::Math { fun: MathFunction::FirstLeadingBit, .. }
    )
}

struct Widen;

impl Rules for Widen {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        widened(b, &expression).unwrap_or_else(|| b.append(expression))
    }
}

fn widened(b: &Builder<'_>, expression: &Expression) -> Option<Value> {
    let (&Expression::As { expr: operand, .. } | &Expression::Math { arg: operand, .. }) =
        expression
    else {
        return None;
    };
    let (size, from) = b.shape_of(operand)?.vector_size_and_scalar()?;
    let is_float = from.kind == ScalarKind::Float;
    let (wide, narrow) = match *expression {
        Expression::As { target: Scalar::U16, .. } if is_float => {
            (b.min(b.to_u32(operand), b.splat(size, u32::from(u16::MAX))), Scalar::U16)
        }
        Expression::As { target: Scalar::I16, .. } if is_float => {
            let [low, high] = [i16::MIN, i16::MAX].map(|limit| b.splat(size, i32::from(limit)));
            (b.min(b.max(b.convert(operand, Scalar::I32), low), high), Scalar::I16)
        }
        Expression::Math { fun: fun @ MathFunction::FirstLeadingBit, .. } if from.width == 2 => {
            (b.math(fun, b.convert(operand, Scalar { width: 4, ..from }), &[]), from)
        }
        _ => return None,
    };
    Some(b.convert(wide, narrow))
}
