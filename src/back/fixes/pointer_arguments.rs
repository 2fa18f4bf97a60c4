//! SPIR-V can pass a pointer to a variable, but not to a part of one. naga's writer panics on
//! `f(&a[i])` and `f(&s.member)`, and passes `f(textures[i])` with the wrong type.

use naga::Module;

use crate::{
    Result,
    ir::{self, Unpassable},
};

/// ```wgsl
/// bump(&a[i].x);       // before
/// bump(&a, u32(i));    // after: a copy of `bump` that knows the member
/// ```
pub(in crate::back) fn pass_whole_variables(module: &mut Module) -> Result<()> {
    ir::specialize_calls(module, Unpassable::Parts)
}
