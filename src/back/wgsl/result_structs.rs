//! The structs that `modf`, `frexp` and compare-exchange give have no name in WGSL. naga's writer
//! uses one all the same, for a variable of such a type, and never declares it.

use naga::{Expression, Function, Handle, Module, Type, TypeInner};

use crate::{
    back::builtin_results,
    ir::{self, types},
};

/// Makes an ordinary struct of each one that the text has to name.
pub(super) fn declare(module: &mut Module) {
    if module.special_types.predeclared_types.is_empty() {
        return;
    }
    let named = named_types(module);
    builtin_results::replace(module, |module, _, old| {
        let (ty, span) = (module.types[old].clone(), module.types.get_span(old));
        named[old.index()].then(|| types::insert_distinct(module, ty, span))
    });
}

fn named_types(module: &Module) -> Vec<bool> {
    let mut named = vec![false; module.types.len()];
    let mut name = |ty: Handle<Type>| named[ty.index()] = true;
    for (_, ty) in module.types.iter() {
        match ty.inner {
            TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => name(base),
            TypeInner::Struct { ref members, .. } => members.iter().for_each(|each| name(each.ty)),
            _ => {}
        }
    }
    module.global_variables.iter().for_each(|(_, variable)| name(variable.ty));
    for (_, Function { arguments, result, local_variables, .. }) in ir::functions(module) {
        arguments.iter().for_each(|argument| name(argument.ty));
        result.iter().for_each(|result| name(result.ty));
        local_variables.iter().for_each(|(_, variable)| name(variable.ty));
    }
    for expression in
        ir::expressions(module).chain(module.global_expressions.iter().map(|(_, each)| each))
    {
        if let Expression::Compose { ty, .. } | Expression::ZeroValue(ty) = *expression {
            name(ty);
        }
    }
    named
}
