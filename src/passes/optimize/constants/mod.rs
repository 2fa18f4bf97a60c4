//! Constant propagation, to decide branches at compile time.

mod branches;
mod evaluate;
mod values;

use naga::{
    Expression, FastHashMap, Function, Module, Span, Statement,
    proc::{ExpressionKindTracker, TypeResolution},
};

use crate::ir::{self, Builder, Rules, Value, walk};

/// Decides each `if`, `switch`, loop test and `select` that depends only on constants, and removes
/// the code that cannot run.
///
/// ```wgsl
/// const FOG = false;
/// var on = FOG && depth > 1.0; if on { return fog(color); } return color;    // before
/// var on = false; return color;                                              // after
/// ```
///
/// Constants are followed through scalar expressions and local variables, within one function. An
/// override counts as unknown. Arithmetic is not replaced by its result: every driver does that
/// itself, and an index or a divisor that became a constant could make the shader invalid.
/// [`remove_dead_code`](super::remove_dead_code) removes the computations that are left unused.
pub fn fold_constants(module: &mut Module) {
    let candidates = ir::functions(module).filter(|(_, function)| has_choices(function));
    for id in candidates.map(|(id, _)| id).collect::<Vec<_>>() {
        let mut body = std::mem::take(&mut id.get_mut(module).body);
        let outcome = branches::prune(module, id.get(module), &mut body);
        let function = id.get_mut(module);
        function.body = body;
        if outcome.has_removed_code && outcome.has_endless_loop {
            add_unreachable_exits(function);
        }
        // Rewriting also drops the expressions of the removed code.
        let mut selects = Selects::new(function, &outcome.selects);
        if outcome.has_removed_code || !selects.0.is_empty() {
            ir::rewrite(module, id, &mut selects);
        }
    }
}

fn has_choices(function: &Function) -> bool {
    let has_jump_before_the_end = function.body.iter().rev().skip(1).any(Statement::is_terminator);
    has_jump_before_the_end
        || function.body.iter().any(walk::has_blocks)
        || function.expressions.iter().any(|(_, each)| matches!(each, Expression::Select { .. }))
}

/// WGSL refuses a loop that has no exit, even one that never starts. This adds `break if false` to
/// the loops of `function`, and the `return` that it then needs at its end.
fn add_unreachable_exits(function: &mut Function) {
    let mut append = |expression| function.expressions.append(expression, Span::UNDEFINED);
    let never = append(Expression::Literal(naga::Literal::Bool(false)));
    let value = function.result.as_ref().map(|result| append(Expression::ZeroValue(result.ty)));
    walk::statements_mut(&mut function.body, |statement| {
        if let Statement::Loop { break_if, .. } = statement {
            break_if.get_or_insert(never);
        }
    });
    if !function.body.last().is_some_and(Statement::is_terminator) {
        function.body.push(Statement::Return { value }, Span::UNDEFINED);
    }
}

/// Replaces each `select` whose condition is known by the operand that it chooses.
struct Selects(FastHashMap<Value, Choice>);

struct Choice {
    condition: bool,
    is_constant: bool,
}

impl Selects {
    fn new(function: &Function, known: &[(Value, bool)]) -> Self {
        let mut choices = FastHashMap::default();
        if known.is_empty() {
            return Self(choices);
        }
        let kinds = ExpressionKindTracker::from_arena(&function.expressions);
        for &(value, condition) in known {
            if let Expression::Select { accept, reject, .. } = function.expressions[value]
                && !kinds.is_const_or_override(value)
            {
                let chosen = if condition { accept } else { reject };
                let is_constant = kinds.is_const_or_override(chosen);
                choices.insert(value, Choice { condition, is_constant });
            }
        }
        Self(choices)
    }
}

impl Rules for Selects {
    fn expression(&mut self, b: &Builder<'_>, original: Value, expression: Expression) -> Value {
        let (&Expression::Select { accept, reject, .. }, Some(choice)) =
            (&expression, self.0.get(&original))
        else {
            return b.append(expression);
        };
        let chosen = if choice.condition { accept } else { reject };
        // naga's validator looks into vectors for a divisor of zero or a shift that is too large.
        let is_vector = b.inspect(|_, function| {
            matches!(function.expressions[chosen], Expression::Compose { .. })
        });
        if !choice.is_constant && !is_vector {
            return chosen;
        }
        // A constant divisor or index can be an error where the same value in a variable is none.
        let ty = match b.type_of(chosen) {
            Some(TypeResolution::Handle(ty)) => ty,
            Some(TypeResolution::Value(inner)) => b.ty(inner),
            None => return b.append(expression),
        };
        let variable = b.local("selected", ty);
        b.store(variable, chosen);
        b.load(variable)
    }
}
