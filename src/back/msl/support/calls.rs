//! MSL has no global variables, so each call passes on all that its callee reaches.

use naga::{Module, Statement, valid::ModuleInfo};

use crate::{
    Result,
    ir::{self, walk},
    limits::{MAX_PASSED_VARIABLES, too_many},
};

/// With no more variables than this, the text is at most a fixed multiple of the source.
const FEW_VARIABLES: usize = 32;

pub(super) fn check(module: &Module, info: &ModuleInfo) -> Result<()> {
    let globals = &module.global_variables;
    if globals.len() <= FEW_VARIABLES {
        return Ok(());
    }
    let reached = module.functions.iter().map(|(function, _)| {
        globals.iter().filter(|&(global, _)| !info[function][global].is_empty()).count()
    });
    let reached: Vec<usize> = reached.collect();
    let statements = ir::functions(module).flat_map(|(_, each)| walk::statements(&each.body));
    let mut passed = 0;
    for statement in statements {
        let Statement::Call { function, .. } = *statement else { continue };
        passed += reached[function.index()];
        if passed > MAX_PASSED_VARIABLES {
            let what = "global variables to pass in its calls, as MSL must";
            return Err(too_many(MAX_PASSED_VARIABLES, what, module.functions.get_span(function))
                .note("gather them in structs"));
        }
    }
    Ok(())
}
