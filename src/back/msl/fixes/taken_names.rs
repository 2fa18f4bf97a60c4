//! Metal's headers define some names that naga does not avoid.

use naga::{Module, TypeInner};

use super::functions_mut;
use crate::ir::types;

/// Renames whatever has such a name.
///
/// ```wgsl
/// fn assert(holds: bool)        // before: `assert` is a macro in Metal
/// fn user_assert(holds: bool)   // after
/// ```
pub(super) fn rename(module: &mut Module) {
    for function in functions_mut(module) {
        let arguments = function.arguments.iter_mut().map(|argument| &mut argument.name);
        let locals = function.local_variables.iter_mut().map(|(_, local)| &mut local.name);
        let declared = arguments.chain(locals).chain([&mut function.name]).flatten();
        declared.chain(function.named_expressions.values_mut()).for_each(avoid_clash);
    }
    let globals = module.global_variables.iter_mut().map(|(_, global)| &mut global.name);
    let constants = module.constants.iter_mut().map(|(_, constant)| &mut constant.name);
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.name);
    globals.chain(constants).flatten().chain(entry_points).for_each(avoid_clash);

    let clashing = module.types.iter().filter(|(_, ty)| {
        let members = types::members(&ty.inner).iter().map(|member| &member.name);
        members.chain([&ty.name]).flatten().any(|name| is_taken(name))
    });
    for (handle, mut ty) in clashing.map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        ty.name.iter_mut().for_each(avoid_clash);
        if let TypeInner::Struct { members, .. } = &mut ty.inner {
            members.iter_mut().flat_map(|member| &mut member.name).for_each(avoid_clash);
        }
        // The arena holds no type twice.
        while module.types.get(&ty).is_some() {
            ty.name.get_or_insert_default().push('_');
        }
        module.types.replace(handle, ty);
    }
}

fn avoid_clash(name: &mut String) {
    if is_taken(name) {
        name.insert_str(0, "user_");
    }
}

fn is_taken(name: &str) -> bool {
    // naga drops underscores at the end of a name.
    let name = name.trim_end_matches('_');
    matches!(name, "assert" | "simd" | "ulong" | "NULL" | "is_function_constant_defined")
        || name.starts_with("METAL_")
}
