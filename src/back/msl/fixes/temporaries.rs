//! naga writes an expression inline unless it has a name. Some only mean the same in C++ when they
//! have one.

use naga::{
    BinaryOperator, Expression, Function, MathFunction, Module, Scalar, ScalarKind, Statement,
    TypeInner, UnaryOperator, VectorSize,
    valid::{FunctionInfo, ModuleInfo},
};

use super::{function_ids, name_all};
use crate::ir::{Value, walk};

/// Names the expressions that need a variable of their own.
///
/// ```wgsl
/// min(a + b, c)                       // before: for `u16`, C++ makes the sum an `int`
/// let value = a + b; min(value, c)    // after
/// ```
pub(super) fn name(module: &mut Module, info: &ModuleInfo) {
    for id in function_ids(module) {
        let function = id.get(module);
        let mut needed = of_expressions(module, function, id.info(info));
        needed.extend(of_statements(function));
        name_all(id.get_mut(module), needed);
    }
}

fn of_expressions(module: &Module, function: &Function, info: &FunctionInfo) -> Vec<Value> {
    use MathFunction::{Pack4xI8, Pack4xI8Clamp, Pack4xU8, Pack4xU8Clamp};
    let shape = |value: Value| info[value].ty.inner_with(&module.types);
    let is_member =
        |&value: &Value| matches!(function.expressions[value], Expression::AccessIndex { .. });

    let mut needed = Vec::new();
    for (value, expression) in function.expressions.iter() {
        match *expression {
            // `c ? packed_float3 : float3` converts both ways.
            Expression::Select { accept, reject, .. } if is_vec3(shape(value)) => {
                needed.extend([accept, reject].into_iter().filter(is_member));
            }
            // Before MSL 2.1 these are written as `a | b | c | d`, with no brackets around them.
            Expression::Math {
                fun: Pack4xI8 | Pack4xU8 | Pack4xI8Clamp | Pack4xU8Clamp, ..
            } => {
                needed.push(value);
            }
            _ if is_promoted(expression, || shape(value)) => needed.push(value),
            _ => {}
        }
    }
    needed
}

/// naga appends `.x` to these, with no brackets around them.
fn of_statements(function: &Function) -> impl Iterator<Item = Value> {
    walk::statements(&function.body).filter_map(|statement| match *statement {
        Statement::ImageAtomic { coordinate, .. } => Some(coordinate),
        Statement::SubgroupBallotFindBit { argument, .. } => Some(argument),
        _ => None,
    })
}

fn is_vec3(ty: &TypeInner) -> bool {
    matches!(ty, TypeInner::Vector { size: VectorSize::Tri, .. })
}

/// Whether C++ computes `expression` in a wider type than its own.
fn is_promoted<'a>(expression: &Expression, shape: impl Fn() -> &'a TypeInner) -> bool {
    use BinaryOperator::{And, ExclusiveOr, InclusiveOr};
    let is_short_integer = || matches!(*shape(), TypeInner::Scalar(Scalar::I16 | Scalar::U16));
    match *expression {
        Expression::Binary { op: And | InclusiveOr | ExclusiveOr, .. } => {
            matches!(shape(), TypeInner::Scalar(Scalar { kind: ScalarKind::Bool, .. }))
                || is_short_integer()
        }
        Expression::Binary { .. }
        | Expression::Unary { op: UnaryOperator::BitwiseNot, .. }
        | Expression::Math { fun: MathFunction::FirstTrailingBit, .. } => is_short_integer(),
        Expression::Math { fun: MathFunction::Degrees | MathFunction::Radians, .. } => {
            *shape() == TypeInner::Scalar(Scalar::F16)
        }
        _ => false,
    }
}
