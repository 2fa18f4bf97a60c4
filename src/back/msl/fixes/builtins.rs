//! Operations that Metal's GPUs get wrong, or that MSL leaves undefined where WGSL does not.

use naga::{
    BinaryOperator, Expression, Function, MathFunction, Module, Scalar, ScalarKind, TypeInner,
    VectorSize,
};

use crate::ir::{self, Builder, Rules, TypeCache, Value, types};

/// Writes them with other operations.
///
/// | Before | Fault | After |
/// |---|---|---|
/// | `unpack2x16unorm(w)`, `snorm` | wrong from the M3 on, inexact on AMD | shifts and a division |
/// | `clamp(i, low, high)` of integers | undefined if `low > high` | `min(max(i, low), high)` |
/// | `insertBits(e, n, 32, c)` | changes `e` | `e` |
/// | `i << n` of signed integers | undefined if it overflows | shifted as unsigned |
pub(super) fn replace(module: &mut Module) {
    ir::rewrite_where(module, applies, &mut Replace);
}

fn applies(module: &Module, function: &Function) -> bool {
    let mut types = TypeCache::default();
    let mut kind = |value| types.inner(module, function, value)?.scalar_kind();
    function.expressions.iter().any(|(_, expression)| match *expression {
        Expression::Math { fun, arg, .. } => match fun {
            MathFunction::Unpack2x16unorm
            | MathFunction::Unpack2x16snorm
            | MathFunction::InsertBits => true,
            MathFunction::Clamp => kind(arg) != Some(ScalarKind::Float),
            _ => false,
        },
        Expression::Binary { op: BinaryOperator::ShiftLeft, left, .. } => {
            kind(left) == Some(ScalarKind::Sint)
        }
        _ => false,
    })
}

struct Replace;

impl Rules for Replace {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        replacement(b, &expression).unwrap_or_else(|| b.append(expression))
    }
}

fn replacement(b: &Builder<'_>, expression: &Expression) -> Option<Value> {
    use MathFunction as F;
    Some(match *expression {
        Expression::Math { fun: F::Unpack2x16unorm, arg: word, .. } => {
            let halves =
                b.vector(Scalar::U32, vec![b.and(word, 0xffff_u32), b.shift_right(word, 16_u32)]);
            b.divide(b.to_f32(halves), b.splat(Some(VectorSize::Bi), 65535.0))
        }
        Expression::Math { fun: F::Unpack2x16snorm, arg: word, .. } => {
            let high_half =
                |word| b.shift_right(b.bitcast(word, TypeInner::Scalar(Scalar::I32)), 16_u32);
            let halves = vec![high_half(b.shift_left(word, 16_u32)), high_half(word)];
            let both = |value: f32| b.splat(Some(VectorSize::Bi), value);
            b.max(b.divide(b.to_f32(b.vector(Scalar::I32, halves)), both(32767.0)), both(-1.0))
        }
        Expression::Math { fun: F::Clamp, arg, arg1: Some(low), arg2: Some(high), .. }
            if b.shape_of(arg)?.scalar_kind()? != ScalarKind::Float =>
        {
            b.min(b.max(arg, low), high)
        }
        Expression::Math { fun: F::InsertBits, arg, arg2: Some(offset), .. } => {
            let bits = u32::from(b.shape_of(arg)?.scalar_width()?) * 8;
            let constant =
                b.inspect(|module, function| ir::constant_integer(module, function, offset));
            if constant.is_some_and(|offset| offset < i64::from(bits)) {
                return None;
            }
            b.select(b.less(offset, bits), b.append(expression.clone()), arg)
        }
        Expression::Binary { op: BinaryOperator::ShiftLeft, left, right } => {
            let signed = b.shape_of(left)?;
            let (size, scalar) = signed.vector_size_and_scalar()?;
            // C++ widens 16 bits to an `int`, which such a shift cannot overflow.
            if scalar.kind != ScalarKind::Sint || scalar.width < 4 {
                return None;
            }
            let unsigned = types::numeric(Scalar { kind: ScalarKind::Uint, ..scalar }, size);
            b.bitcast(b.shift_left(b.bitcast(left, unsigned), right), signed)
        }
        _ => return None,
    })
}
