//! The inverse of a matrix, which neither MSL nor WGSL has.

use naga::{Expression, MathFunction, Module, Scalar, TypeInner, UnaryOperator, VectorSize};

use crate::ir::{self, Builder, Rules, Value};

/// Replaces each `inverse` by the adjugate over the determinant.
///
/// ```wgsl
/// inverse(m)                                                     // before, for a `mat3x3f`
///
/// let rows = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
/// transpose(rows) * (1.0 / dot(m[0], rows[0]))                   // after
/// ```
pub fn expand_inverse(module: &mut Module) {
    ir::rewrite_where(
        module,
        |_, function| function.expressions.fetch_if(is_inverse).is_some(),
        &mut ExpandInverse,
    );
}

pub(crate) fn is_inverse(expression: &Expression) -> bool {
    matches!(expression, Expression::Math { fun: MathFunction::Inverse, .. })
}

struct ExpandInverse;

impl Rules for ExpandInverse {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        let Expression::Math { fun: MathFunction::Inverse, arg: matrix, .. } = expression else {
            return b.append(expression);
        };
        let Some(shape @ TypeInner::Matrix { columns, scalar, .. }) = b.shape_of(matrix) else {
            return b.append(expression);
        };
        let rows = match columns {
            VectorSize::Bi => adjugate_of_two(b, matrix, scalar),
            VectorSize::Tri => adjugate_of_three(b, matrix),
            VectorSize::Quad => adjugate_of_four(b, matrix, scalar),
        };
        let rows = b.compose(b.ty(shape), rows);
        let determinant = dot(b, b.field(matrix, 0), b.field(rows, 0));
        let one = b.convert(b.value(1.0), scalar);
        b.multiply(b.math(MathFunction::Transpose, rows, &[]), b.divide(one, determinant))
    }
}

/// This function and the next two return the adjugate's rows.
fn adjugate_of_two(b: &Builder<'_>, matrix: Value, scalar: Scalar) -> Vec<Value> {
    let at = |column, row| b.field(b.field(matrix, column), row);
    vec![
        b.vector(scalar, vec![at(1, 1), negate(b, at(1, 0))]),
        b.vector(scalar, vec![negate(b, at(0, 1)), at(0, 0)]),
    ]
}

fn adjugate_of_three(b: &Builder<'_>, matrix: Value) -> Vec<Value> {
    let [x, y, z] = [0, 1, 2].map(|column| b.field(matrix, column));
    vec![cross(b, y, z), cross(b, z, x), cross(b, x, y)]
}

/// Each row is orthogonal to three of the columns, as a cross product is to two.
fn adjugate_of_four(b: &Builder<'_>, matrix: Value, scalar: Scalar) -> Vec<Value> {
    let [first, second, third, fourth] = [0, 1, 2, 3].map(|index| {
        let column = b.field(matrix, index);
        let xyz = b.vector(scalar, (0..3).map(|row| b.field(column, row)).collect());
        (xyz, b.field(column, 3))
    });
    // The six 2×2 minors of two columns: those without the last row, and those with it.
    let minors = |(p, p_w): (Value, Value), (q, q_w): (Value, Value)| {
        (cross(b, p, q), b.subtract(b.multiply(p, q_w), b.multiply(q, p_w)))
    };
    let row_type = b.ty(TypeInner::Vector { size: VectorSize::Quad, scalar });
    let normal = |(p, p_w): (Value, Value), (upper, lower): (Value, Value)| {
        let xyz = b.add(cross(b, p, lower), b.multiply(upper, p_w));
        b.compose(row_type, vec![xyz, negate(b, dot(b, p, upper))])
    };
    let (left, right) = (minors(first, second), minors(third, fourth));
    vec![
        normal(second, right),
        negate(b, normal(first, right)),
        normal(fourth, left),
        negate(b, normal(third, left)),
    ]
}

fn cross(b: &Builder<'_>, left: Value, right: Value) -> Value {
    b.math(MathFunction::Cross, left, &[right])
}

fn dot(b: &Builder<'_>, left: Value, right: Value) -> Value {
    b.math(MathFunction::Dot, left, &[right])
}

fn negate(b: &Builder<'_>, value: Value) -> Value {
    b.append(Expression::Unary { op: UnaryOperator::Negate, expr: value })
}
