//! Metal's fast `tanh` is NaN for large arguments, and its fast `atan2` is wrong along the axes.

use naga::{Expression, Function, MathFunction, Module, Scalar};

use super::rewrite_where;
use crate::{
    intrinsics::{self, Intrinsic},
    ir::{Builder, Rules, Value},
};

/// Calls the precise functions, which Metal has only for `float`.
///
/// ```text
/// metal::tanh(x)            // before
/// metal::precise::tanh(x)   // after
/// ```
pub(super) fn call_precise(module: &mut Module) {
    let applies = |_: &Module, function: &Function| {
        function.expressions.iter().any(|(_, each)| precise_version(each).is_some())
    };
    intrinsics::rewrite_where(module, applies, &mut CallPrecise);
}

fn precise_version(expression: &Expression) -> Option<(Intrinsic, Value, Option<Value>)> {
    match *expression {
        Expression::Math { fun: MathFunction::Tanh, arg, .. } => {
            Some((Intrinsic::PreciseTanh, arg, None))
        }
        Expression::Math { fun: MathFunction::Atan2, arg, arg1, .. } => {
            Some((Intrinsic::PreciseAtan2, arg, arg1))
        }
        _ => None,
    }
}

struct CallPrecise;

impl Rules for CallPrecise {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        let call = |(intrinsic, first, second): (_, Value, Option<Value>)| {
            let scalar = b.shape_of(first)?.scalar().filter(|&scalar| scalar != Scalar::F64)?;
            let arguments: Vec<_> =
                [first].into_iter().chain(second).map(|it| b.to_f32(it)).collect();
            Some(b.convert(intrinsics::call(b, intrinsic, &arguments)?, scalar))
        };
        precise_version(&expression).and_then(call).unwrap_or_else(|| b.append(expression))
    }
}

/// From here on, the `tanh` of an `f32` is 1.
const TANH_IS_ONE: f32 = 10.0;

/// What naga's IR can do by itself.
///
/// ```wgsl
/// tanh(x)                       // before
/// tanh(clamp(x, -10.0, 10.0))   // after
/// ```
pub(super) fn clamp_tanh(module: &mut Module) {
    rewrite_where(module, &mut ClampTanh, |each| {
        matches!(each, Expression::Math { fun: MathFunction::Tanh, .. })
    });
}

struct ClampTanh;

impl Rules for ClampTanh {
    fn expression(&mut self, b: &Builder<'_>, _: Value, mut expression: Expression) -> Value {
        if let Expression::Math { fun: MathFunction::Tanh, arg, .. } = &mut expression
            && let Some(scalar) = b.shape_of(*arg).and_then(|shape| shape.scalar())
        {
            let limits = [-TANH_IS_ONE, TANH_IS_ONE]
                .map(|limit| b.convert(b.splat(b.vector_size_of(*arg), limit), scalar));
            *arg = b.math(MathFunction::Clamp, *arg, &limits);
        }
        b.append(expression)
    }
}
