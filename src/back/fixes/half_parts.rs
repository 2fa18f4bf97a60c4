//! naga's MSL writer declares its `modf` and `frexp` helpers for `float` even when they are for
//! `half`. And in WGSL, the exponent of an `f16` is an `i32` to a browser but an `i16` to naga.

use naga::{Expression, MathFunction, Module, PredeclaredType, Scalar};

use crate::ir::{self, Builder, Rules, Value};

/// Splits an `f16` as an `f32`, which is exact.
///
/// ```wgsl
/// modf(x)                                                    // before
/// let p = modf(f32(x)); Result(f16(p.fract), f16(p.whole))   // after
/// ```
pub(in crate::back) fn widen(module: &mut Module) {
    if module.special_types.predeclared_types.keys().any(is_for_half) {
        let splits = |expression: &Expression| {
            use MathFunction::{Frexp, Modf};
            matches!(expression, Expression::Math { fun: Modf | Frexp, .. })
        };
        ir::rewrite_where(
            module,
            |_, each| each.expressions.fetch_if(splits).is_some(),
            &mut Widen,
        );
        // The MSL writer makes a helper for each of these, used or not.
        module.special_types.predeclared_types.retain(|result, _| !is_for_half(result));
    }
}

fn is_for_half(result: &PredeclaredType) -> bool {
    use PredeclaredType::{FrexpResult, ModfResult};
    matches!(
        result,
        ModfResult { scalar: Scalar::F16, .. } | FrexpResult { scalar: Scalar::F16, .. }
    )
}

struct Widen;

impl Rules for Widen {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        widened(b, &expression).unwrap_or_else(|| b.append(expression))
    }
}

fn widened(b: &Builder<'_>, expression: &Expression) -> Option<Value> {
    let &Expression::Math { fun, arg, .. } = expression else { return None };
    let (size, Scalar::F16) = b.shape_of(arg)?.vector_size_and_scalar()? else { return None };
    let result_for = |scalar| match fun {
        MathFunction::Modf => Some(PredeclaredType::ModfResult { size, scalar }),
        MathFunction::Frexp => Some(PredeclaredType::FrexpResult { size, scalar }),
        _ => None,
    };
    let (narrow, wide) = (result_for(Scalar::F16)?, result_for(Scalar::F32)?);
    let narrow = b.with_module(|module| {
        module.generate_predeclared_type(wide);
        module.generate_predeclared_type(narrow)
    });
    let second = b.inspect(|module, _| {
        let member = module.types[narrow].inner.component_type(1)?;
        member.inner_with(&module.types).scalar()
    })?;
    let parts = b.math(fun, b.to_f32(arg), &[]);
    let members = [b.convert(b.field(parts, 0), Scalar::F16), b.convert(b.field(parts, 1), second)];
    Some(b.compose(narrow, members.into()))
}
