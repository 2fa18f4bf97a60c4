//! The order of the safety passes.

use super::{Robustness, State, program::ProgramStage};
use crate::{
    Result,
    back::{Lengths, Traits},
    ir::Global,
    passes::{
        array_lengths::lower_array_lengths,
        parameters::Declared,
        robustness,
        safety::{self, add_checks, hoist_constant_tables, merge_barriers},
    },
};

/// Makes `stage` safe. Its entry point has been generated, and the `guarded` variables are checked
/// already.
pub(super) fn guard(
    stage: &mut ProgramStage<'_>,
    state: &State,
    target: Traits<'_>,
    parameters: &Declared,
    guarded: &[Global],
) -> Result<()> {
    let bounds = (state.robustness == Robustness::On).then_some(robustness::Config {
        binding_array_counts: &state.binding_array_counts,
        guarded,
        sizes: parameters,
        storage_layers: target.storage_layers,
    });
    let config = safety::Config {
        bounds,
        bound_loops: target.checks.bound_loops,
        check_division: target.checks.check_division,
        zero_workgroup_memory: target.checks.zero_workgroup_memory,
        unsigned_division: target.platform.unsigned_division(),
    };
    // While runtime-sized arrays are still that.
    stage.run_on_module("robustness", |module| add_checks(module, &config))?;
    // After the range analysis, which sees the entries of a table only where it is written out.
    stage.run_on_module("tables_and_barriers", |module| {
        hoist_constant_tables(module, target.platform.table_storage());
        merge_barriers(module);
        Ok(())
    })?;
    if let Lengths::Parameters { .. } = target.lengths {
        stage.run_on_module("array_lengths", |module| lower_array_lengths(module, parameters))?;
    }
    Ok(())
}
