//! naga declares a variable for each operand of a packed dot product, twice if two products share
//! one, and gives the unsigned product a signed type.

use naga::{
    Expression,
    MathFunction::{Dot, Dot4I8Packed, Dot4U8Packed, Unpack4xI8, Unpack4xU8},
    Module,
};

use super::rewrite_where;
use crate::ir::{Builder, Rules, Value};

/// Unpacks the operands in the IR.
///
/// ```wgsl
/// dot4U8Packed(a, b)                  // before
/// dot(unpack4xU8(a), unpack4xU8(b))   // after
/// ```
pub(super) fn unpack(module: &mut Module) {
    rewrite_where(module, &mut Unpack, may_apply);
}

pub(super) fn may_apply(expression: &Expression) -> bool {
    matches!(expression, Expression::Math { fun: Dot4I8Packed | Dot4U8Packed, .. })
}

struct Unpack;

impl Rules for Unpack {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        let (unpack, left, right) = match expression {
            Expression::Math { fun: Dot4I8Packed, arg, arg1: Some(right), .. } => {
                (Unpack4xI8, arg, right)
            }
            Expression::Math { fun: Dot4U8Packed, arg, arg1: Some(right), .. } => {
                (Unpack4xU8, arg, right)
            }
            other => return b.append(other),
        };
        b.math(Dot, b.math(unpack, left, &[]), &[b.math(unpack, right, &[])])
    }
}
