//! Expressions that WGSL lacks or that naga's writer misspells. Most come from SPIR-V.

use naga::{
    BinaryOperator, Expression, Function, ImageClass, Literal, MathFunction, Module,
    RelationalFunction, SampleLevel, Scalar, TypeInner,
};

use crate::ir::{self, Builder, Rules, Value, types};

const F32_MAGNITUDE: u32 = 0x7fff_ffff;
const F32_INFINITY: u32 = 0x7f80_0000;

/// ```text
/// isNan(x)                         (bitcast<u32>(x) & 0x7fffffff) > 0x7f800000
/// isInf(x)                         (bitcast<u32>(x) & 0x7fffffff) == 0x7f800000
/// outer(a, b)                      mat2x2(a * b.x, a * b.y)
/// level 0.0 of a depth texture     level 0
/// ```
pub(super) fn lower(module: &mut Module) {
    let applies = |_: &Module, function: &Function| {
        function.expressions.iter().any(|(_, expression)| {
            use RelationalFunction::{IsInf, IsNan};
            matches!(
                expression,
                Expression::Relational { fun: IsNan | IsInf, .. }
                    | Expression::Math { fun: MathFunction::Outer, .. }
                    | Expression::ImageSample { level: SampleLevel::Zero, .. }
            )
        })
    };
    ir::rewrite_where(module, applies, &mut Lower);
}

struct Lower;

impl Rules for Lower {
    fn expression(&mut self, b: &Builder<'_>, _: Value, mut expression: Expression) -> Value {
        match &mut expression {
            Expression::Relational { fun: RelationalFunction::IsNan, argument } => {
                return compare_with_infinity(b, BinaryOperator::Greater, *argument);
            }
            Expression::Relational { fun: RelationalFunction::IsInf, argument } => {
                return is_infinite(b, *argument);
            }
            Expression::Math { fun: MathFunction::Outer, arg, arg1: Some(row), .. } => {
                if let Some(product) = outer_product(b, *arg, *row) {
                    return product;
                }
            }
            Expression::ImageSample {
                image,
                level: level @ SampleLevel::Zero,
                gather: None,
                depth_ref: None,
                ..
            } if is_depth_texture(b, *image) => *level = SampleLevel::Exact(b.value(0_i32)),
            _ => {}
        }
        b.append(expression)
    }
}

fn is_depth_texture(b: &Builder<'_>, image: Value) -> bool {
    matches!(b.shape_of(image), Some(TypeInner::Image { class: ImageClass::Depth { .. }, .. }))
}

/// By the bits: a WGSL compiler may take every float for finite.
fn compare_with_infinity(b: &Builder<'_>, op: BinaryOperator, value: Value) -> Value {
    let size = b.vector_size_of(value);
    let bits = b.bitcast(b.to_f32(value), types::numeric(Scalar::U32, size));
    b.binary(op, b.and(bits, b.splat(size, F32_MAGNITUDE)), b.splat(size, F32_INFINITY))
}

fn is_infinite(b: &Builder<'_>, value: Value) -> Value {
    if b.shape_of(value).and_then(|ty| ty.scalar()) != Some(Scalar::F64) {
        return compare_with_infinity(b, BinaryOperator::Equal, value);
    }
    let largest = b.append(Expression::Literal(Literal::F64(f64::MAX)));
    b.less(b.splat(b.vector_size_of(value), largest), b.math(MathFunction::Abs, value, &[]))
}

fn outer_product(b: &Builder<'_>, column: Value, row: Value) -> Option<Value> {
    let TypeInner::Vector { size: rows, scalar } = b.shape_of(column)? else { return None };
    let columns = b.vector_size_of(row)?;
    let scaled = (0..columns as u32).map(|index| b.multiply(column, b.field(row, index)));
    Some(b.compose(b.ty(TypeInner::Matrix { columns, rows, scalar }), scaled.collect()))
}
