//! Zeroing workgroup memory, from all invocations and only where a read could see it.

mod lanes;
mod reads;
mod simulation;
mod zeroing;

use naga::{AddressSpace, ArraySize, EntryPoint, Module, ShaderStage, TypeInner};

pub(super) use self::{reads::Reads, zeroing::zero};
use super::UnsignedDivision;
use crate::ir::{FunctionId, Global, types};

/// Whether [`add_checks`](super::add_checks) sees to the workgroup memory of `entry_point`. It does
/// for a compute stage whose workgroup size and array lengths are no unresolved overrides. For any
/// other, that is left to the writer.
pub fn can_zero_workgroup_memory(module: &Module, entry_point: &EntryPoint) -> bool {
    let is_pending =
        |ty: &TypeInner| matches!(ty, TypeInner::Array { size: ArraySize::Pending(_), .. });
    let has_pending_length = module.global_variables.iter().any(|(_, global)| {
        global.space == AddressSpace::WorkGroup
            && is_pending(types::resource_type(&module.types, global))
    });
    entry_point.stage == ShaderStage::Compute
        && entry_point.workgroup_size_overrides.is_none()
        && invocations(entry_point).is_some()
        && !has_pending_length
}

fn invocations(entry_point: &EntryPoint) -> Option<u32> {
    entry_point.workgroup_size.into_iter().try_fold(1, u32::checked_mul).filter(|&count| count > 0)
}

/// For each entry point that has any, the variables that may be read before they are written.
pub(super) fn plan(
    module: &Module,
    reads: &Reads,
    unsigned_division: UnsignedDivision,
) -> Vec<(usize, Vec<Global>)> {
    let of_entry_point = |(index, entry_point)| {
        let read = reads.through(FunctionId::EntryPoint(index));
        if read.is_empty() || !can_zero_workgroup_memory(module, entry_point) {
            return None;
        }
        let zeroed = simulation::read_before_written(module, index, reads, read, unsigned_division);
        (!zeroed.is_empty()).then_some((index, zeroed))
    };
    module.entry_points.iter().enumerate().filter_map(of_entry_point).collect()
}
