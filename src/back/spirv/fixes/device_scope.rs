//! A cooperative matrix brings in Vulkan's memory model, under which the `Device` scope of atomics
//! and barriers needs a capability. naga does not declare it.

use naga::{Barrier, Module, Statement, TypeInner};
use rspirv::spirv::{Capability, Word};

use crate::{
    back::{buffer_types, spirv::binary},
    intrinsics::{Effects, Intrinsic},
    ir::{self, types, walk},
};

pub(in crate::back::spirv) fn declare(words: &mut Vec<Word>, module: &Module) {
    if binary::has_capability(words, Capability::VulkanMemoryModel) && uses_device_scope(module) {
        binary::require_capability(words, Capability::VulkanMemoryModelDeviceScope);
    }
}

fn uses_device_scope(module: &Module) -> bool {
    let in_buffer = types::contained(module, buffer_types::buffers(module).map(|(_, ty)| ty));
    let mut statements = ir::functions(module).flat_map(|(_, each)| walk::statements(&each.body));
    let mut types = module.types.iter();
    types.any(|(handle, ty)| in_buffer[handle.index()] && matches!(ty.inner, TypeInner::Atomic(_)))
        || statements.any(|statement| match statement {
            Statement::ControlBarrier(barrier) | Statement::MemoryBarrier(barrier) => {
                barrier.contains(Barrier::STORAGE)
            }
            Statement::ImageAtomic { .. } => true,
            _ => Intrinsic::called_by(module, statement)
                .is_some_and(|it| it.effects() == Effects::Writes),
        })
}
