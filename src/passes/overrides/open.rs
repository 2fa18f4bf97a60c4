//! Chooses the overrides that stay open, for a target that can set them after compiling.

use naga::{ArraySize, Expression, FastHashSet, Module, TypeInner};

use super::{Values, is_called};
use crate::{ir::walk, stage::has_interface};

/// For each override, by its index: whether it has no value among `values`, and no size depends on it.
pub(super) fn choose(module: &Module, values: &Values) -> Vec<bool> {
    let entry_point = &module.entry_points[0];
    let is_given: Vec<_> = (module.overrides.iter())
        .map(|(_, constant)| values.keys().any(|key| is_called(constant, key)))
        .collect();
    let mut is_open: Vec<_> =
        is_given.iter().map(|&is_given| !is_given && has_interface(entry_point.stage)).collect();

    let mut is_in_size = vec![false; module.global_expressions.len()];
    let mut close = |handle: naga::Handle<naga::Override>, is_in_size: &mut [bool]| {
        is_open[handle.index()] = false;
        if let Some(default) = module.overrides[handle].init.filter(|_| !is_given[handle.index()]) {
            is_in_size[default.index()] = true;
        }
    };
    for size in entry_point.workgroup_size_overrides.iter().flatten().flatten() {
        is_in_size[size.index()] = true;
    }
    for (_, ty) in module.types.iter() {
        if let TypeInner::Array { size: ArraySize::Pending(length), .. }
        | TypeInner::BindingArray { size: ArraySize::Pending(length), .. } = ty.inner
        {
            close(length, &mut is_in_size);
        }
    }
    // An override's default comes before its uses, like any operand.
    for (value, expression) in module.global_expressions.iter().rev() {
        match *expression {
            _ if !is_in_size[value.index()] => {}
            Expression::Override(handle) => close(handle, &mut is_in_size),
            _ => walk::operands(expression, |operand| is_in_size[operand.index()] = true),
        }
    }
    is_open
}

/// Numbers the overrides that have no `@id`, in the order of the whole `shader` so that its stages
/// agree, and around the ids that it has.
pub(super) fn assign_ids(module: &mut Module, shader: &Module) {
    if module.overrides.is_empty() {
        return;
    }
    let declared = || shader.overrides.iter().map(|(_, constant)| constant);
    let taken: FastHashSet<_> = declared().filter_map(|constant| constant.id).collect();
    let free = (0..=u16::MAX).filter(|id| !taken.contains(id));
    let names = declared().filter(|each| each.id.is_none()).filter_map(|each| each.name.as_ref());
    let ids: naga::FastHashMap<_, _> = names.zip(free).collect();
    for (_, constant) in module.overrides.iter_mut() {
        constant.id = constant.id.or_else(|| ids.get(constant.name.as_ref()?).copied());
    }
}
