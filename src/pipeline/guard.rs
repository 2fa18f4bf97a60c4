//! The order of the safety passes.

use super::{Robustness, State, program::ProgramStage};
use crate::{
    Result,
    back::{Lengths, Traits},
    ir::Global,
    passes::{
        array_lengths::lower_array_lengths,
        parameters::Declared,
        robustness::{self, add_bounds_checks},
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
    // While runtime-sized arrays are still that.
    if state.robustness == Robustness::On {
        let config = robustness::Config {
            binding_array_counts: &state.binding_array_counts,
            guarded,
            sizes: parameters,
            storage_layers: target.storage_layers,
        };
        stage.run_on_module("robustness", |module| add_bounds_checks(module, &config))?;
    }
    if let Lengths::Parameters { .. } = target.lengths {
        stage.run_on_module("array_lengths", |module| lower_array_lengths(module, parameters))?;
    }
    Ok(())
}
