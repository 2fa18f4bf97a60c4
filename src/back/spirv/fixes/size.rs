//! naga's SPIR-V writer cannot be stopped while it writes. Its output grows in step with the module,
//! except that every function starts with an instruction for each resource that it or a callee uses.

use naga::{
    Module,
    valid::{Capabilities, ValidationFlags, Validator},
};

use crate::{Result, ir, limits};

/// The size of an `OpLoad`.
const BYTES_PER_RESOURCE: usize = 16;

/// Refuses a module for which those instructions alone pass the limit on output.
pub(super) fn check(module: &Module) -> Result<()> {
    let resources = || module.global_variables.iter().filter(|(_, each)| each.binding.is_some());
    let most = resources().count().saturating_mul(module.functions.len() + 1);
    if limits::output::check(most.saturating_mul(BYTES_PER_RESOURCE)).is_ok() {
        return Ok(());
    }
    // An invalid module is reported later.
    let mut validator = Validator::new(ValidationFlags::empty(), Capabilities::all());
    let Ok(info) = validator.validate(module) else { return Ok(()) };
    let used = ir::functions(module)
        .map(|(id, _)| resources().filter(|&(each, _)| !id.info(&info)[each].is_empty()).count());
    limits::output::check(used.sum::<usize>().saturating_mul(BYTES_PER_RESOURCE))
}
