//! WebGPU's automatic layout holds every resource that an entry point mentions. naga's writer drops
//! a mention that computes nothing, such as `_ = &buffer`, and bind groups then no longer match.

use naga::{
    AddressSpace, Expression, Function, Module, Statement,
    proc::NameKey,
    valid::{FunctionInfo, ModuleInfo},
};

use super::names;
use crate::ir::{
    self,
    walk::{self, Reference},
};

/// Adds a phony assignment to the entry point for each used resource that `code` does not mention.
pub(super) fn restore(code: &mut String, module: &Module, info: &ModuleInfo, entry_point: &str) {
    let mut is_mentioned = vec![false; module.global_variables.len()];
    for (id, function) in ir::functions(module) {
        let is_written = written_expressions(function, id.info(info));
        for (value, expression) in function.expressions.iter() {
            if let Expression::GlobalVariable(global) = *expression {
                is_mentioned[global.index()] |= is_written[value.index()];
            }
        }
    }
    let uses = info.get_entry_point(0);
    let mut dropped = (module.global_variables.iter())
        .filter(|(_, global)| global.binding.is_some())
        .filter(|&(handle, _)| !is_mentioned[handle.index()] && !uses[handle].is_empty())
        .peekable();
    if dropped.peek().is_none() {
        return;
    }

    let names = names::all(module);
    let assignments = dropped.map(|(handle, global)| {
        let operator = if global.space == AddressSpace::Handle { "" } else { "&" };
        format!("    _ = {operator}{};\n", names[&NameKey::GlobalVariable(handle)])
    });
    if let Some(header) = code.rfind(&format!("\nfn {entry_point}("))
        && let Some(brace) = code[header..].find("{\n")
    {
        code.insert_str(header + brace + "{\n".len(), &assignments.collect::<String>());
    }
}

/// For each expression, whether the text is sure to have it: in a statement, or in a `let`.
fn written_expressions(function: &Function, info: &FunctionInfo) -> Vec<bool> {
    let mut is_written = vec![false; function.expressions.len()];
    for statement in walk::statements(&function.body) {
        match statement {
            Statement::Emit(range) => range.clone().for_each(|value| {
                is_written[value.index()] |= function.named_expressions.contains_key(&value)
                    || info[value].ref_count >= function.expressions[value].bake_ref_count();
            }),
            Statement::If { condition: value, .. }
            | Statement::Switch { selector: value, .. }
            | Statement::Loop { break_if: Some(value), .. } => is_written[value.index()] = true,
            Statement::Block(_) | Statement::Loop { .. } => {}
            _ => walk::statement(&mut statement.clone(), |reference| {
                if let Reference::Operand(value) = reference {
                    is_written[value.index()] = true;
                }
            }),
        }
    }
    for (value, expression) in function.expressions.iter().rev() {
        if is_written[value.index()] {
            walk::operands(expression, |operand| is_written[operand.index()] = true);
        }
    }
    is_written
}
