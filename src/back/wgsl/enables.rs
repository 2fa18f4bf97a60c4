//! naga's writer chooses its `enable` directives by the module's types, and misses a scalar that
//! only a literal, a conversion or a cooperative matrix has.

use naga::{FastIndexSet, Module, TypeInner};

use crate::ir::types;

/// Gives each such scalar a type.
pub(super) fn declare_types(module: &mut Module) {
    for scalar in types::unusual_scalars(module).collect::<FastIndexSet<_>>() {
        types::intern(module, TypeInner::Scalar(scalar));
    }
}
