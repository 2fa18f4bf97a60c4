//! The names in a module, and the limit on their length.

use naga::{Module, Span};

use super::{MAX_MODULE_NAME_BYTES, too_many};
use crate::{
    Result,
    ir::{self, types::members},
};

pub(super) fn check(module: &Module) -> Result<()> {
    if all(module).any(|name| name.len() > MAX_MODULE_NAME_BYTES) {
        return Err(too_many(MAX_MODULE_NAME_BYTES, "bytes in one name", Span::UNDEFINED));
    }
    Ok(())
}

/// Every name that a writer may declare.
pub(crate) fn all(module: &Module) -> impl Iterator<Item = &String> {
    let in_functions = ir::functions(module).flat_map(|(_, function)| {
        let arguments = function.arguments.iter().map(|argument| &argument.name);
        let locals = function.local_variables.iter().map(|(_, local)| &local.name);
        let declared = arguments.chain(locals).chain([&function.name]).flatten();
        declared.chain(function.named_expressions.values())
    });
    let in_types = module
        .types
        .iter()
        .flat_map(|(_, ty)| members(&ty.inner).iter().map(|member| &member.name).chain([&ty.name]));
    let globals = module.global_variables.iter().map(|(_, global)| &global.name);
    let constants = module.constants.iter().map(|(_, constant)| &constant.name);
    let overrides = module.overrides.iter().map(|(_, constant)| &constant.name);
    let entry_points = module.entry_points.iter().map(|entry_point| &entry_point.name);
    let at_module_scope = in_types.chain(globals).chain(constants).chain(overrides).flatten();
    at_module_scope.chain(entry_points).chain(in_functions)
}
