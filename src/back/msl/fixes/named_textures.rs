//! naga panics on a `let` of an element of a binding array: always for a storage texture,
//! and for any texture or sampler in a loop with a `continuing` block.

use naga::{Module, TypeInner, valid::ModuleInfo};

use super::function_ids;
use crate::ir::types;

/// Removes the name, so that there is no variable.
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
            !matches!(shape, TypeInner::Image { .. } | TypeInner::Sampler { .. })
        });
        id.get_mut(module).named_expressions = names;
    }
}
