//! Metal takes the layer to sample as unsigned, so naga's -1 is clamped to the last layer, and not
//! to the first.

use naga::{Expression, Literal, Module, Scalar, TypeInner};

use super::rewrite_where;
use crate::ir::{Builder, Rules, Value};

/// Clamps a negative layer to zero.
///
/// ```wgsl
/// textureSample(t, s, uv, layer)           // before
/// textureSample(t, s, uv, max(layer, 0))   // after
/// ```
pub(super) fn raise(module: &mut Module) {
    rewrite_where(module, &mut Raise, may_apply);
}

pub(super) fn may_apply(expression: &Expression) -> bool {
    matches!(expression, Expression::ImageSample { array_index: Some(_), .. })
}

struct Raise;

impl Rules for Raise {
    fn expression(&mut self, b: &Builder<'_>, _: Value, mut expression: Expression) -> Value {
        if let Expression::ImageSample { array_index: Some(layer), .. } = &mut expression
            && may_be_negative(b, *layer)
        {
            *layer = b.max(*layer, 0);
        }
        b.append(expression)
    }
}

fn may_be_negative(b: &Builder<'_>, layer: Value) -> bool {
    b.shape_of(layer) == Some(TypeInner::Scalar(Scalar::I32))
        && b.inspect(|_, function| {
            !matches!(function.expressions[layer], Expression::Literal(Literal::I32(0..)))
        })
}
