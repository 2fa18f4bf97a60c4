//! No constant in WGSL can be infinite or NaN. naga's validator lets one of `f16` through, and its
//! writer spells those `infh` and `NaNh`.
//!
//! ```wgsl
//! var<private> nearest: f16 = infh;                                 // naga
//! let bits = u32(2139095040u); nearest = f16(bitcast<f32>(bits));   // here, in the entry point
//! ```

use naga::{Arena, Expression, Literal, Module, Scalar, TypeInner};

use super::constant_operands::at_run_time;
use crate::ir::{
    self, Builder, FunctionId, Global, Rules, Value,
    walk::{self, Reference},
};

/// Moves each such value into the code that uses it. Returns whether there was one.
pub(super) fn make_at_run_time(module: &mut Module) -> bool {
    let is_non_finite =
        |each: &Expression| matches!(*each, Expression::Literal(it) if non_finite(it).is_some());
    if !ir::expressions(module)
        .chain(module.global_expressions.iter().map(|(_, each)| each))
        .any(is_non_finite)
    {
        return false;
    }

    let at_module_scope = holds_non_finite(module, &module.global_expressions, None);
    let globals: Vec<(Global, Value)> = (module.global_variables.iter_mut())
        .filter_map(|(handle, variable)| {
            Some((handle, variable.init.take_if(|init| at_module_scope[init.index()])?))
        })
        .collect();
    let mut rules = AtRunTime { at_module_scope };

    let functions: Vec<_> = ir::functions(module).map(|(id, _)| id).collect();
    for id in functions {
        let mut function = std::mem::take(id.get_mut(module));
        let local = holds_non_finite(module, &function.expressions, Some(&rules.at_module_scope));
        let locals: Vec<_> = (function.local_variables.iter_mut())
            .filter_map(|(handle, variable)| {
                Some((handle, variable.init.take_if(|init| local[init.index()])?))
            })
            .collect();

        // The initializers that were taken become stores, ahead of the old body.
        let mut body = std::mem::take(&mut function.body);
        let b = Builder::new(module, function);
        if let FunctionId::EntryPoint(_) = id {
            globals.iter().for_each(|&(at, init)| b.store(b.global(at), inline(&b, init)));
        }
        for (variable, init) in locals {
            b.store(b.append(Expression::LocalVariable(variable)), init);
        }
        let mut function = b.finish();
        function.body.append(&mut body);
        *id.get_mut(module) = function;
        ir::rewrite(module, id, &mut rules);
    }
    true
}

/// The same value as an `f32`, if `literal` is infinite or NaN.
fn non_finite(literal: Literal) -> Option<f32> {
    match literal {
        Literal::F16(value) if !value.is_finite() => Some(value.to_f32()),
        _ => None,
    }
}

/// For each expression, whether it is made of such a value. A function's arena needs the answers
/// for the module's.
fn holds_non_finite(
    module: &Module,
    arena: &Arena<Expression>,
    at_module_scope: Option<&[bool]>,
) -> Vec<bool> {
    walk::derived(arena, |expression, earlier| match *expression {
        Expression::Literal(literal) => non_finite(literal).is_some(),
        Expression::Constant(constant) => {
            at_module_scope.unwrap_or(earlier)[module.constants[constant].init.index()]
        }
        _ => false,
    })
}

/// A copy in the function of an expression at module scope, with its literals made at run time.
fn inline(b: &Builder<'_>, root: Value) -> Value {
    let mut copies = naga::FastHashMap::<Value, Value>::default();
    let mut waiting = vec![root];
    while let Some(&value) = waiting.last() {
        let mut expression = b.inspect(|module, _| module.global_expressions[value].clone());
        let before = waiting.len();
        let mut copy_of = |operand: Value| {
            copies.get(&operand).copied().unwrap_or_else(|| {
                waiting.push(operand);
                operand
            })
        };
        let named = match expression {
            Expression::Constant(constant) => {
                Some(copy_of(b.inspect(|module, _| module.constants[constant].init)))
            }
            _ => None,
        };
        walk::expression(&mut expression, |reference| {
            if let Reference::Operand(operand) = reference {
                *operand = copy_of(*operand);
            }
        });
        if waiting.len() == before {
            waiting.pop();
            copies.insert(value, named.unwrap_or_else(|| append(b, expression)));
        }
    }
    copies[&root]
}

fn append(b: &Builder<'_>, expression: Expression) -> Value {
    if let Expression::Literal(literal) = expression
        && let Some(value) = non_finite(literal)
    {
        let bits = at_run_time(b, "bits", b.value(value.to_bits()));
        return b.convert(b.bitcast(bits, TypeInner::Scalar(Scalar::F32)), Scalar::F16);
    }
    b.append(expression)
}

struct AtRunTime {
    at_module_scope: Vec<bool>,
}

impl Rules for AtRunTime {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        if let Expression::Constant(constant) = expression {
            let init = b.inspect(|module, _| module.constants[constant].init);
            if self.at_module_scope[init.index()] {
                return inline(b, init);
            }
        }
        append(b, expression)
    }
}
