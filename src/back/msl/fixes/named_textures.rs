//! naga panics on a variable for a storage texture that comes out of a binding array.

use naga::{ImageClass, Module, TypeInner, valid::ModuleInfo};

use super::function_ids;
use crate::ir::types;

/// Takes the name away, so that there is no variable.
///
/// ```wgsl
/// let t = all[i]; textureStore(t, at, color);   // before
/// textureStore(all[i], at, color);              // after
/// ```
pub(super) fn inline(module: &mut Module, info: &ModuleInfo) {
    if !types::has_binding_array(module) {
        return;
    }
    for id in function_ids(module) {
        let mut names = std::mem::take(&mut id.get_mut(module).named_expressions);
        names.retain(|&value, _| {
            let shape = id.info(info)[value].ty.inner_with(&module.types);
            !matches!(shape, TypeInner::Image { class: ImageClass::Storage { .. }, .. })
        });
        id.get_mut(module).named_expressions = names;
    }
}
