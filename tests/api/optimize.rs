//! What constant folding and dead code elimination remove, and what they must not.

mod constants;
mod dead_code;
mod generated;

use naga_pipeline::{
    ir,
    naga::Module,
    passes::optimize::{Usage, fold_constants, remove_dead_code},
};

/// Runs both passes, each of which must leave the module valid.
#[track_caller]
fn optimize(module: &mut Module) -> Usage {
    fold_constants(module);
    ir::validate(module).unwrap();
    let usage = remove_dead_code(module, |_, _| false);
    ir::validate(module).unwrap();
    usage
}

/// The names of the global variables that are still used.
fn used_globals<'a>(module: &'a Module, usage: &Usage) -> Vec<&'a str> {
    let used = module.global_variables.iter().filter(|&(global, _)| usage.uses_global(global));
    used.filter_map(|(_, global)| global.name.as_deref()).collect()
}
