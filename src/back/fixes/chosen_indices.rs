//! naga takes a function's result to be the same for all invocations if each value that it returns
//! is, though they may take different `return`s. A resource that is picked by such a result is then
//! not marked `NonUniform`, and a driver may use one invocation's for all.

use naga::{Expression, Module, Statement};

use crate::ir::{self, Builder, Rules, Value, types, walk};

/// Passes such an index through a variable, which naga never takes to be uniform.
///
/// ```wgsl
/// fn pick() -> u32 { if is_wet { return 1; } return 0; }
/// maps[pick()]                        // before
/// var chosen = pick(); maps[chosen]   // after
/// ```
pub(super) fn make_non_uniform(module: &mut Module) {
    if !types::has_binding_array(module) {
        return;
    }
    // By function: whether its result may depend on which `return` is taken, there or in a callee.
    let mut chooses: Vec<bool> = Vec::new();
    let mut users = Vec::new();
    for (id, function) in ir::functions(module) {
        let is_chosen = walk::derived(
            &function.expressions,
            |expression, _| matches!(*expression, Expression::CallResult(callee) if chooses[callee.index()]),
        );
        let accesses = function.expressions.iter().filter_map(|(access, expression)| {
            let (_, index) = ir::binding_array_access(module, function, expression)?;
            is_chosen[index.index()].then_some(access)
        });
        let accesses: Vec<_> = accesses.collect();
        users.extend((!accesses.is_empty()).then_some((id, accesses)));

        let mut returned = walk::statements(&function.body).filter_map(|each| match *each {
            Statement::Return { value } => value,
            _ => None,
        });
        let first_is_chosen = returned.next().is_some_and(|value| is_chosen[value.index()]);
        chooses.push(first_is_chosen || returned.next().is_some());
    }
    for (id, accesses) in users {
        ir::rewrite(module, id, &mut ThroughVariables { accesses });
    }
}

struct ThroughVariables {
    /// In order.
    accesses: Vec<Value>,
}

impl Rules for ThroughVariables {
    fn expression(
        &mut self,
        b: &Builder<'_>,
        original: Value,
        mut expression: Expression,
    ) -> Value {
        if let Expression::Access { index, .. } = &mut expression
            && self.accesses.binary_search(&original).is_ok()
            && let Some(shape) = b.shape_of(*index)
        {
            let chosen = b.local("chosen", b.ty(shape));
            b.store(chosen, *index);
            *index = b.load(chosen);
        }
        b.append(expression)
    }
}
