//! naga writes an expression inline unless it has a name. Some only mean the same in C++ when they
//! have one, and one kind panics when it does.

use naga::{
    BinaryOperator, Expression, Function, ImageClass, MathFunction, Module, Scalar, ScalarKind,
    Statement, TypeInner, UnaryOperator, VectorSize,
    valid::{FunctionInfo, ModuleInfo},
};

use crate::ir::{self, Value, walk};

/// Metal refuses brackets nested over 256 deep, and naga writes up to four for one operation.
const DEEPEST_INLINE: u8 = 48;

/// Names the expressions that need a variable of their own.
///
/// ```wgsl
/// min(a + b, c)                 // before: for `u16`, C++ makes the sum an `int`
/// let sum = a + b; min(sum, c)  // after
/// ```
pub(super) fn name(module: &mut Module, info: &ModuleInfo) {
    for id in ir::functions(module).map(|(id, _)| id).collect::<Vec<_>>() {
        let (function, info) = (id.get(module), id.info(info));
        let needed = needed(module, function, info);
        // The writer cannot spell the type of a storage texture that it takes from a binding array.
        let is_storage_texture = |&value: &Value| {
            let shape = info[value].ty.inner_with(&module.types);
            matches!(shape, TypeInner::Image { class: ImageClass::Storage { .. }, .. })
        };
        let unwanted: Vec<_> =
            function.named_expressions.keys().copied().filter(is_storage_texture).collect();

        let names = &mut id.get_mut(module).named_expressions;
        for value in needed {
            names.entry(value).or_insert_with(|| "value".to_owned());
        }
        for value in unwanted {
            names.swap_remove(&value);
        }
    }
}

fn needed(module: &Module, function: &Function, info: &FunctionInfo) -> Vec<Value> {
    use MathFunction::{Pack4xI8, Pack4xI8Clamp, Pack4xU8, Pack4xU8Clamp};
    let shape = |value: Value| info[value].ty.inner_with(&module.types);
    let mut needed = Vec::new();
    for (value, expression) in function.expressions.iter() {
        if is_promoted(expression, || shape(value)) {
            needed.push(value);
        }
        // Before MSL 2.1 these are written as `a | b | c | d`, with no brackets around them.
        if let Expression::Math {
            fun: Pack4xI8 | Pack4xU8 | Pack4xI8Clamp | Pack4xU8Clamp, ..
        } = expression
        {
            needed.push(value);
        }
        // `c ? packed_float3 : float3` converts both ways.
        if let Expression::Select { accept, reject, .. } = *expression
            && matches!(shape(value), TypeInner::Vector { size: VectorSize::Tri, .. })
        {
            let is_member = |&operand: &Value| {
                matches!(function.expressions[operand], Expression::AccessIndex { .. })
            };
            needed.extend([accept, reject].into_iter().filter(is_member));
        }
    }
    // naga appends `.x` to these, with no brackets around them.
    needed.extend(walk::statements(&function.body).filter_map(|statement| match *statement {
        Statement::ImageAtomic { coordinate, .. } => Some(coordinate),
        Statement::SubgroupBallotFindBit { argument, .. } => Some(argument),
        _ => None,
    }));
    if function.expressions.len() > DEEPEST_INLINE.into() {
        needed.extend(too_deep(function, |value| {
            shape(value).pointer_space().is_none() && !shape(value).is_handle()
        }));
    }
    needed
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

/// Where to cut chains of operands, so that none is deeper than [`DEEPEST_INLINE`].
fn too_deep(function: &Function, can_be_named: impl Fn(Value) -> bool) -> Vec<Value> {
    let mut cuts = Vec::new();
    let mut depths = vec![0_u8; function.expressions.len()];
    for (value, expression) in function.expressions.iter() {
        let mut depth = 0;
        walk::operands(expression, |operand| {
            depth = depths[operand.index()].saturating_add(1).max(depth);
        });
        if depth >= DEEPEST_INLINE && can_be_named(value) {
            cuts.push(value);
            depth = 0;
        }
        depths[value.index()] = depth;
    }
    cuts
}
