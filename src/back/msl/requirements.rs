//! Completes a stage's reflection with what a Metal host must do.

use naga::{Binding, BuiltIn, Module};

use super::{MathMode, support::Version};
use crate::{
    ir::types,
    reflection::{Access, Residency, Resource, ResourceKind, Slot, StageReflection},
    stage::{ExtraBuiltIn, Port, has_interface},
};

/// The first version that has `#pragma METAL fp math_mode`.
const MATH_MODE_PRAGMA: Version = (3, 2);

/// Sets the math mode in `code`, behind its first line, for a compiler that knows how.
pub(super) fn set_math_mode(code: &mut String, mode: MathMode, version: Version) {
    let pragma = match mode {
        MathMode::Fast => return,
        MathMode::Relaxed => "#pragma METAL fp math_mode(relaxed)\n",
        MathMode::Safe => "#pragma METAL fp math_mode(safe)\n",
    };
    let at = code.find('\n').map_or(0, |end| end + 1);
    if version >= MATH_MODE_PRAGMA {
        code.insert_str(at, pragma);
    } else {
        code.insert_str(at, &["#if __METAL_VERSION__ >= 320\n", pragma, "#endif\n"].concat());
    }
}

/// Fills in all that is known once `stage` has its slots.
pub(super) fn describe(
    module: &Module,
    stage: &mut StageReflection,
    mode: MathMode,
    version: Version,
) {
    stage.language_version = Some(version);
    set_min_sizes(module, &mut stage.resources);
    // The entry point asks the device for these.
    stage.inputs.retain(|input| {
        use ExtraBuiltIn::{CentroidOffset, SampleOffset, SamplePosition};
        !matches!(
            Port::of(&input.binding),
            Port::Extra(SampleOffset(_) | CentroidOffset | SamplePosition)
        )
    });

    let invariant = Binding::BuiltIn(BuiltIn::Position { invariant: true });
    let metal = stage.metal.get_or_insert_default();
    metal.math_mode = mode;
    metal.sets_math_mode = mode != MathMode::Fast && version >= MATH_MODE_PRAGMA;
    metal.preserve_invariance = stage.outputs.iter().any(|output| output.binding == invariant);
    metal.resident = stage.resources.iter().filter_map(residency).collect();
    if has_interface(stage.stage) {
        // A length that the host set for one of these would be allocated a second time.
        let sizes = stage.workgroup_memory.drain(..).map(|variable| variable.size);
        metal.static_threadgroup_memory = sizes.fold(0, u32::saturating_add);
    }
}

/// Metal's validation layer wants a buffer to be as long as the type that the code declares for it,
/// with one element for a runtime-sized array.
fn set_min_sizes(module: &Module, resources: &mut [Resource]) {
    for (_, global) in module.global_variables.iter() {
        let Some(at) = global.binding.filter(|_| global.space != naga::AddressSpace::Handle) else {
            continue;
        };
        let ty = match module.types[global.ty].inner {
            naga::TypeInner::BindingArray { base, .. } => base,
            _ => global.ty,
        };
        if let Ok(index) = resources.binary_search_by_key(&at, Resource::resource_binding) {
            let size = types::alignment_of(module, ty).round_up(types::size_of(module, ty));
            resources[index].min_size = Some(size);
        }
    }
}

/// Metal makes resident only what is bound to a slot. Samplers always are.
fn residency(resource: &Resource) -> Option<Residency> {
    let is_indirect = match resource.slot {
        Slot::Argument { .. } => true,
        Slot::Buffer(_) => resource.count.is_some(),
        _ => false,
    };
    let usage = match resource.kind {
        ResourceKind::Sampler => return None,
        ResourceKind::StorageBuffer(access)
        | ResourceKind::StorageTexture(access)
        | ResourceKind::StorageTexelBuffer(access) => access,
        _ => Access::Read,
    };
    let Resource { group, binding, used, .. } = *resource;
    (is_indirect && used).then_some(Residency { group, binding, usage })
}
