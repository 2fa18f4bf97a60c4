//! To WGSL a `let` is a run-time value, even if its initializer is a constant or an override. In
//! naga's IR it is only a name for that initializer, so naga's validator refuses `let i = 2; a[i]`
//! for an array of two, whether or not the access ever happens.

use naga::{
    BinaryOperator, Expression, FastHashSet, Function, Literal, Module, ScalarKind,
    proc::{ExpressionKindTracker, IndexableLength},
};

use super::scalars;
use crate::ir::{self, Builder, Rules, TypeCache, Value, walk};

/// For each expression, by its index: whether it is a `let`, or is computed from one.
pub(super) fn derived(function: &Function) -> Vec<bool> {
    let mut is_named = vec![false; function.expressions.len()];
    function.named_expressions.keys().for_each(|value| is_named[value.index()] = true);
    walk::derived(&function.expressions, |_, earlier| is_named[earlier.len()])
}

/// Passes an index, a divisor or a shift count through a variable, if it is a run-time value that
/// would be an error as a constant. The module need not have been validated.
///
/// ```wgsl
/// let d = 0; x = 8 / d;                // before
/// var operand = 0; x = 8 / operand;    // after
/// ```
pub(crate) fn keep_at_run_time(module: &mut Module) {
    let plans = ir::functions(module).filter_map(|(id, each)| Some((id, plan(module, each)?)));
    for (id, mut rules) in plans.collect::<Vec<_>>() {
        ir::rewrite(module, id, &mut rules);
    }
}

/// The expressions whose checked operand is to go through a variable.
struct ThroughVariables(FastHashSet<Value>);

fn plan(module: &Module, function: &Function) -> Option<ThroughVariables> {
    let mut types = TypeCache::default();
    let refused: Vec<_> = (function.expressions.iter())
        .filter_map(|(value, each)| {
            Some((value, refused_operand(module, function, &mut types, each)?))
        })
        .collect();
    if refused.is_empty() {
        return None;
    }
    let from_let = derived(function);
    let kinds = ExpressionKindTracker::from_arena(&function.expressions);
    let at_run_time = (refused.into_iter())
        .filter(|&(_, operand)| from_let[operand.index()] || !kinds.is_const_or_override(operand));
    Some(ThroughVariables(at_run_time.map(|(value, _)| value).collect()))
}

/// The operand of `expression` that would be an error as a constant, if it has one.
fn refused_operand(
    module: &Module,
    function: &Function,
    types: &mut TypeCache,
    expression: &Expression,
) -> Option<Value> {
    use BinaryOperator::{Divide, Modulo, ShiftLeft, ShiftRight};
    let (operand, is_refused) = match *expression {
        Expression::Access { base, index } => {
            let number = *integers(module, function, index).first()?;
            let length =
                types.inner(module, function, base)?.indexable_length_pending(module).ok()?;
            let is_past_end = matches!(length, IndexableLength::Known(end) if number >= end.into());
            (index, number < 0 || is_past_end)
        }
        Expression::Binary { op: Divide | Modulo, right, .. } => {
            (right, integers(module, function, right).contains(&0))
        }
        Expression::Binary { op: ShiftLeft | ShiftRight, left, right } => {
            let counts = integers(module, function, right);
            // No integer is narrower than 16 bits, so most shifts need no look at the type.
            counts.iter().find(|count| !(0..16).contains(*count))?;
            let bits = 8 * i128::from(types.inner(module, function, left)?.scalar_width()?);
            (right, counts.iter().any(|count| !(0..bits).contains(count)))
        }
        _ => return None,
    };
    is_refused.then_some(operand)
}

/// The components of `value` that are constant integers.
fn integers(module: &Module, function: &Function, value: Value) -> Vec<i128> {
    use Expression as E;
    let value = match function.expressions[value] {
        // When WGSL output is read again, a conversion of a constant is a constant.
        E::As { expr, target } if matches!(target.kind, ScalarKind::Sint | ScalarKind::Uint) => {
            expr
        }
        E::Literal(_) | E::Constant(_) | E::ZeroValue(_) | E::Splat { .. } | E::Compose { .. } => {
            value
        }
        _ => return Vec::new(),
    };
    let integer = |literal| match literal {
        Literal::I16(number) => Some(number.into()),
        Literal::U16(number) => Some(number.into()),
        Literal::I32(number) => Some(number.into()),
        Literal::U32(number) => Some(number.into()),
        Literal::I64(number) => Some(number.into()),
        Literal::U64(number) => Some(number.into()),
        _ => None,
    };
    scalars::of(module, &function.expressions, value)
        .into_iter()
        .flatten()
        .filter_map(integer)
        .collect()
}

impl Rules for ThroughVariables {
    fn expression(
        &mut self,
        b: &Builder<'_>,
        original: Value,
        mut expression: Expression,
    ) -> Value {
        if let Expression::Access { index: operand, .. } | Expression::Binary { right: operand, .. } =
            &mut expression
            && self.0.contains(&original)
            && let Some(ty) = b.shape_of(*operand)
        {
            let variable = b.local("operand", b.ty(ty));
            b.store(variable, *operand);
            *operand = b.load(variable);
        }
        b.append(expression)
    }
}
