//! Which local variables can be followed, and what a loop does to them.

use naga::{BinaryOperator, Expression, Function, Handle, LocalVariable, Module, Range, Statement};

use crate::ir::{
    self, Value,
    walk::{self, Reference},
};

/// For each local variable, whether a statement other than a store is given a pointer to it.
///
/// Expressions change no memory, and no pointer is derived from one to a scalar. `function` is
/// mutable only for the walker's sake.
pub(super) fn escaping(function: &mut Function) -> Vec<bool> {
    let Function { local_variables, expressions, body, .. } = function;
    let mut escapes = vec![false; local_variables.len()];
    if escapes.is_empty() {
        return escapes;
    }
    walk::statements_mut(body, |statement| {
        if !matches!(statement, Statement::Store { .. } | Statement::Emit(_)) {
            walk::statement(statement, |reference| {
                if let Reference::Operand(operand) = reference
                    && let Expression::LocalVariable(local) = expressions[*operand]
                {
                    escapes[local.index()] = true;
                }
            });
        }
    });
    escapes
}

/// The variable that `pointer` is the whole of.
pub(super) fn local(function: &Function, pointer: Value) -> Option<Handle<LocalVariable>> {
    match function.expressions[pointer] {
        Expression::LocalVariable(local) => Some(local),
        _ => None,
    }
}

/// What the blocks of a loop or switch store to local variables.
#[derive(Default)]
pub(super) struct Stores {
    /// By variable. The value, if it is stored at most once each time the statement's body runs.
    by_variable: naga::FastIndexMap<Handle<LocalVariable>, Option<Value>>,
    emitted: Vec<Range<Expression>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Runs {
    AtMostOnce,
    Repeatedly,
}

impl Stores {
    pub(super) fn inside(function: &Function, statement: &Statement) -> Self {
        let mut stores = Self::default();
        walk::blocks(statement).for_each(|block| stores.scan(function, block, Runs::AtMostOnce));
        stores
    }

    fn scan(&mut self, function: &Function, block: &[Statement], runs: Runs) {
        for statement in block {
            match *statement {
                Statement::Emit(ref range) => self.emitted.push(range.clone()),
                Statement::Store { pointer, value } => {
                    if let Some(local) = local(function, pointer) {
                        let only = (runs == Runs::AtMostOnce).then_some(value);
                        self.by_variable
                            .entry(local)
                            .and_modify(|value| *value = None)
                            .or_insert(only);
                    }
                }
                _ if !walk::has_blocks(statement) => {}
                _ => {
                    let runs = if matches!(statement, Statement::Loop { .. }) {
                        Runs::Repeatedly
                    } else {
                        runs
                    };
                    walk::blocks(statement).for_each(|block| self.scan(function, block, runs));
                }
            }
        }
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = Handle<LocalVariable>> {
        self.by_variable.keys().copied()
    }

    /// The constant that the loop adds to `variable`, at most once a turn, if it does nothing else.
    pub(super) fn step(
        &self,
        module: &Module,
        function: &Function,
        variable: Handle<LocalVariable>,
    ) -> Option<i64> {
        let Expression::Binary { op, left, right } =
            function.expressions[(*self.by_variable.get(&variable)?)?]
        else {
            return None;
        };
        let Expression::Load { pointer } = function.expressions[left] else { return None };
        let amount = ir::constant_integer(module, function, right)?;
        let step = match op {
            BinaryOperator::Add => amount,
            BinaryOperator::Subtract => amount.checked_neg()?,
            _ => return None,
        };
        // A load from before the loop would give a stale value.
        let is_fresh = || {
            self.emitted.iter().any(|range| range.index_range().contains(&(left.index() as u32)))
        };
        (local(function, pointer) == Some(variable) && is_fresh()).then_some(step)
    }
}
