//! Zeroing workgroup memory, from all invocations and only where a read could see it.

mod lanes;
mod reads;
mod simulation;
mod zeroing;

use naga::{ArraySize, EntryPoint, Module, ShaderStage, TypeInner};

pub(super) use self::{reads::Reads, zeroing::zero};
use super::UnsignedDivision;
use crate::{
    Error, ErrorKind, Result,
    ir::{FunctionId, Global},
};

/// `None` if the size of the workgroup is an override.
fn invocations(entry_point: &EntryPoint) -> Option<u32> {
    let count = entry_point.workgroup_size.into_iter().try_fold(1, u32::checked_mul)?;
    (count > 0 && entry_point.workgroup_size_overrides.is_none()).then_some(count)
}

/// For each entry point that has any, the variables that may be read before they are written.
pub(super) fn plan(
    module: &Module,
    reads: &Reads,
    unsigned_division: UnsignedDivision,
) -> Result<Vec<(usize, Vec<Global>)>> {
    let mut plan = Vec::new();
    for (index, entry_point) in module.entry_points.iter().enumerate() {
        let read = reads.through(FunctionId::EntryPoint(index));
        let mut zeroed =
            simulation::read_before_written(module, index, reads, read, unsigned_division);
        // The next stage reads these.
        let output = match entry_point.stage {
            ShaderStage::Task => entry_point.task_payload,
            _ => entry_point.mesh_info.as_ref().map(|mesh| mesh.output_variable),
        };
        zeroed.extend(output.filter(|output| !zeroed.contains(output)));
        zeroed.iter().try_for_each(|&variable| require_length(module, variable))?;
        if !zeroed.is_empty() {
            plan.push((index, zeroed));
        }
    }
    Ok(plan)
}

fn require_length(module: &Module, variable: Global) -> Result<()> {
    match module.types[module.global_variables[variable].ty].inner {
        TypeInner::Array { size: ArraySize::Pending(_), .. } => {
            Err(Error::new(ErrorKind::Override, "the length of this array is an override")
                .label(module.global_variables.get_span(variable), "declared here")
                .note("resolve overrides before zeroing workgroup memory"))
        }
        _ => Ok(()),
    }
}
