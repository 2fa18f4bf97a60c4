//! WGSL evaluates a constant expression when the shader is created, and refuses the shader if that
//! overflows or leaves a function's domain. At run time the same is allowed. naga's writer makes
//! a run-time expression constant, because it drops each `let` of a literal.
//!
//! ```wgsl
//! return (2147483647i + 1i);                          // naga
//! let big = i32(2147483647i); return (big + 1i);      // here
//! ```

use naga::{
    BinaryOperator, Expression, FastHashMap, Function, MathFunction, Module, ScalarKind,
    UnaryOperator,
};

use crate::ir::{
    self, Builder, Rules, Value,
    walk::{self, Reference},
};

/// Binds the operands with `let` wherever being constant could make an operation an error.
pub(super) fn bind_with_let(module: &mut Module) {
    // naga's parser cannot convert a 64-bit constant to every other type.
    let has_64_bits = ir::types::unusual_scalars(module).any(|scalar| scalar.width == 8);
    let can_fail = |each: &Expression| {
        can_fail(each) || (has_64_bits && matches!(each, Expression::As { .. }))
    };
    let plans: Vec<_> =
        ir::functions(module).map(|(id, each)| (id, plan(each, can_fail))).collect();
    for (id, mut plan) in plans.into_iter().filter(|(_, plan)| !plan.0.is_empty()) {
        ir::rewrite(module, id, &mut plan);
    }
}

/// `value`, bound with `let`. The writer does that only for what is emitted, which a literal is not.
pub(super) fn at_run_time(b: &Builder<'_>, name: &str, value: Value) -> Value {
    let is_emitted = b.inspect(|_, function| !function.expressions[value].needs_pre_emit());
    match b.shape_of(value).and_then(|ty| ty.scalar()) {
        Some(target) if !is_emitted => {
            b.named(name, b.append(Expression::As { expr: value, target }))
        }
        _ => b.named(name, value),
    }
}

/// What an expression is in the text that the writer would give.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Written {
    Constant,
    /// Constant, though the source had a `let`.
    LostLet,
    RunTime,
}

/// For each expression to change, the name for each of its operands that is to be bound.
struct Plan(FastHashMap<Value, Vec<Option<String>>>);

fn plan(function: &Function, can_fail: impl Fn(&Expression) -> bool) -> Plan {
    let mut plan = Plan(FastHashMap::default());
    let mut written = Vec::with_capacity(function.expressions.len());
    let mut operands = Vec::new();
    for (value, expression) in function.expressions.iter() {
        operands.clear();
        walk::operands(expression, |operand| operands.push(operand));
        let kinds = || operands.iter().map(|operand| written[operand.index()]);
        let combined = kinds().max().unwrap_or(Written::Constant);
        let is_named = function.named_expressions.contains_key(&value);

        let bound_from = match checked_operands(expression) {
            _ if combined != Written::RunTime && can_fail(expression) => Some(Written::Constant),
            Some(first) if kinds().skip(first).any(|each| each == Written::LostLet) => {
                Some(Written::LostLet)
            }
            _ => None,
        };
        if let Some(kind) = bound_from {
            let name = |&operand: &Value| {
                let own = written[operand.index()];
                let name = function.named_expressions.get(&operand).map_or("operand", |name| name);
                (own >= kind && own != Written::RunTime).then(|| name.to_owned())
            };
            plan.0.insert(value, operands.iter().map(name).collect());
        }
        written.push(match expression {
            _ if bound_from.is_some() || !can_be_constant(expression) => Written::RunTime,
            _ if is_named && expression.needs_pre_emit() => Written::LostLet,
            _ if is_named => Written::RunTime,
            _ => combined,
        });
    }
    plan
}

fn can_be_constant(expression: &Expression) -> bool {
    use Expression as E;
    matches!(
        expression,
        E::Literal(_)
            | E::Constant(_)
            | E::ZeroValue(_)
            | E::Compose { .. }
            | E::Splat { .. }
            | E::Swizzle { .. }
            | E::Access { .. }
            | E::AccessIndex { .. }
            | E::Unary { .. }
            | E::Binary { .. }
            | E::Select { .. }
            | E::Relational { .. }
            | E::Math { .. }
            | E::As { .. }
            | E::Bitcast { .. }
    )
}

/// Whether some constant operands make it an error.
fn can_fail(expression: &Expression) -> bool {
    use BinaryOperator::{Add, Divide, Modulo, Multiply, ShiftLeft, ShiftRight, Subtract};
    match *expression {
        Expression::Binary { op, .. } => {
            matches!(op, Add | Subtract | Multiply | Divide | Modulo | ShiftLeft | ShiftRight)
        }
        Expression::Unary { op, .. } => op == UnaryOperator::Negate,
        Expression::Math { fun, .. } => !matches!(fun, MathFunction::Min | MathFunction::Max),
        Expression::As { target, .. } => target.kind == ScalarKind::Float,
        Expression::Bitcast { .. } => true,
        _ => false,
    }
}

/// The first of the operands that are checked if they are constant, even if the others are not.
fn checked_operands(expression: &Expression) -> Option<usize> {
    use BinaryOperator::{Divide, Modulo, ShiftLeft, ShiftRight};
    use MathFunction::{Clamp, ExtractBits, InsertBits, Ldexp, SmoothStep};
    match expression {
        Expression::Math { fun: SmoothStep, .. } => Some(0),
        Expression::Access { .. }
        | Expression::Binary { op: Divide | Modulo | ShiftLeft | ShiftRight, .. }
        | Expression::Math { fun: Clamp | ExtractBits | InsertBits | Ldexp, .. } => Some(1),
        _ => None,
    }
}

impl Rules for Plan {
    fn expression(
        &mut self,
        b: &Builder<'_>,
        original: Value,
        mut expression: Expression,
    ) -> Value {
        let mut names = self.0.get(&original).into_iter().flatten();
        walk::expression(&mut expression, |reference| {
            if let (Reference::Operand(operand), Some(Some(name))) = (reference, names.next()) {
                *operand = at_run_time(b, name, *operand);
            }
        });
        b.append(expression)
    }
}
