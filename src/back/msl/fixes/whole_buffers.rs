//! An element of a binding array of buffers is a pointer in MSL. naga follows it to reach a member,
//! but not to load or store the whole.

use naga::{AddressSpace, Expression, Handle, Module, Statement, Type, TypeInner};

use super::rewrite_where;
use crate::ir::{self, Builder, Global, Rules, Value};

/// Loads and stores such a buffer member by member.
///
/// ```wgsl
/// let light = lights[i];                                  // before
/// let light = Light(lights[i].place, lights[i].color);    // after
/// ```
pub(super) fn split(module: &mut Module) {
    let arrays: Vec<Global> = (module.global_variables.iter())
        .filter(|(_, global)| global.space != AddressSpace::Handle)
        .filter(|(_, global)| {
            matches!(module.types[global.ty].inner, TypeInner::BindingArray { .. })
        })
        .map(|(handle, _)| handle)
        .collect();
    if !arrays.is_empty() {
        rewrite_where(module, &mut Split, |expression| match expression {
            Expression::GlobalVariable(global) => arrays.contains(global),
            _ => false,
        });
    }
}

struct Split;

impl Rules for Split {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        if let Expression::Load { pointer } = expression
            && let Some((ty, members)) = buffer_at(b, pointer)
        {
            return b.compose(ty, (0..members).map(|at| b.load(b.field(pointer, at))).collect());
        }
        b.append(expression)
    }

    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        if let Statement::Store { pointer, value } = statement
            && let Some((_, members)) = buffer_at(b, pointer)
        {
            (0..members).for_each(|at| b.store(b.field(pointer, at), b.field(value, at)));
        } else {
            b.push(statement);
        }
        None
    }
}

/// The struct at `pointer` and its number of members, if it is an element of a binding array.
fn buffer_at(b: &Builder<'_>, pointer: Value) -> Option<(Handle<Type>, u32)> {
    b.inspect(|module, function| {
        if let Some(base) = ir::access_base(function, pointer)
            && let Expression::GlobalVariable(global) = function.expressions[base]
            && let TypeInner::BindingArray { base: buffer, .. } =
                module.types[module.global_variables[global].ty].inner
            && let TypeInner::Struct { members, .. } = &module.types[buffer].inner
        {
            return Some((buffer, members.len() as u32));
        }
        None
    })
}
