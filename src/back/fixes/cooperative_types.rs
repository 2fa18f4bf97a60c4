//! naga's writers, and this crate, look at the module's types to learn whether it has cooperative
//! matrices. A module whose matrices are all loaded, and never named, has no such type.

use naga::{Expression, Module};

use crate::ir::{self, TypeCache, types};

/// Adds the type of each matrix that is loaded.
pub(in crate::back) fn declare(module: &mut Module) {
    let mut loaded = Vec::new();
    for (_, function) in ir::functions(module) {
        let mut types = TypeCache::default();
        for (value, expression) in function.expressions.iter() {
            if may_apply(expression) {
                loaded.extend(types.inner(module, function, value).cloned());
            }
        }
    }
    loaded.into_iter().for_each(|matrix| _ = types::intern(module, matrix));
}

pub(in crate::back) fn may_apply(expression: &Expression) -> bool {
    matches!(expression, Expression::CooperativeLoad { .. })
}
