//! naga takes a function's result to be the same for all invocations if each value that it returns
//! is, though they may take different `return`s. A resource that is picked by such a result is then
//! not marked `NonUniform`, and a driver may use one invocation's for all.

use naga::{Expression, Function, Module, Statement, TypeInner};

use crate::ir::{self, Builder, FunctionId, Rules, Value, walk};

/// Passes such an index through a variable, which naga never takes to be uniform.
///
/// ```wgsl
/// fn pick() -> u32 { if is_wet { return 1; } return 0; }
/// maps[pick()]                        // before
/// var chosen = pick(); maps[chosen]   // after
/// ```
pub(super) fn make_non_uniform(module: &mut Module) {
    let is_binding_array = |inner: &TypeInner| matches!(inner, TypeInner::BindingArray { .. });
    if !module.types.iter().any(|(_, ty)| is_binding_array(&ty.inner)) {
        return;
    }
    // By function: whether its result may depend on which `return` is taken, there or in a callee.
    let mut chooses = Vec::with_capacity(module.functions.len());
    let mut users = Vec::new();
    for (id, function) in ir::functions(module) {
        let is_chosen = chosen_values(function, &chooses);
        let accesses = function.expressions.iter().filter_map(|(access, expression)| {
            let Expression::Access { base, index } = *expression else { return None };
            let Expression::GlobalVariable(array) = function.expressions[base] else { return None };
            let inner = &module.types[module.global_variables[array].ty].inner;
            (is_binding_array(inner) && is_chosen[index.index()]).then_some(access)
        });
        let accesses: Vec<_> = accesses.collect();
        users.extend((!accesses.is_empty()).then_some((id, accesses)));

        if let FunctionId::Ordinary(_) = id {
            let mut returned = walk::statements(&function.body).filter_map(|each| match *each {
                Statement::Return { value } => value,
                _ => None,
            });
            let first_is_chosen = returned.next().is_some_and(|value| is_chosen[value.index()]);
            chooses.push(first_is_chosen || returned.next().is_some());
        }
    }
    for (id, accesses) in users {
        ir::rewrite(module, id, &mut ThroughVariables { accesses });
    }
}

/// For each expression, whether it is computed from the result of a function that `chooses`.
fn chosen_values(function: &Function, chooses: &[bool]) -> Vec<bool> {
    let mut is_chosen: Vec<bool> = Vec::with_capacity(function.expressions.len());
    for (_, expression) in function.expressions.iter() {
        let mut own =
            matches!(*expression, Expression::CallResult(callee) if chooses[callee.index()]);
        walk::operands(expression, |operand| own |= is_chosen[operand.index()]);
        is_chosen.push(own);
    }
    is_chosen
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
