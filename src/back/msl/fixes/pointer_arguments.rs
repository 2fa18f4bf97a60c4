//! naga passes a pointer as a reference, and Metal binds no `float3&` to a struct's
//! `packed_float3`, nor any reference to a vector's component.

use naga::{Function, Handle, Module, Statement, Type, TypeInner, VectorSize};

use crate::{
    Result,
    back::fixes::pointer_arguments::pass_whole_variables,
    ir::{self, TypeCache, Value, walk},
};

/// Has the callee take the whole variable, if some call passes such a part.
///
/// ```wgsl
/// rotate(&ray.direction);   // before
/// rotate(&ray);             // after: a copy of `rotate` that knows the member
/// ```
pub(super) fn widen(module: &mut Module) -> Result<()> {
    let is_pointer = |ty: Handle<Type>| module.types[ty].inner.pointer_space().is_some();
    let takes_pointer = |callee: &Function| callee.arguments.iter().any(|each| is_pointer(each.ty));
    let passes_unbindable = |function: &Function| {
        let mut types = TypeCache::default();
        walk::statements(&function.body).any(|statement| {
            let Statement::Call { arguments, .. } = statement else { return false };
            arguments.iter().any(|&argument| is_unbindable(module, function, &mut types, argument))
        })
    };
    if module.functions.fetch_if(takes_pointer).is_some()
        && ir::functions(module).any(|(_, function)| passes_unbindable(function))
    {
        pass_whole_variables(module)?;
    }
    Ok(())
}

fn is_unbindable(
    module: &Module,
    function: &Function,
    types: &mut TypeCache,
    argument: Value,
) -> bool {
    let Some(base) = ir::access_base(function, argument) else {
        return false;
    };
    let mut pointee = |pointer| types.inner(module, function, pointer)?.pointer_base_type();
    let (Some(whole), Some(part)) = (pointee(base), pointee(argument)) else { return false };
    matches!(
        (whole.inner_with(&module.types), part.inner_with(&module.types)),
        (TypeInner::Vector { .. }, _)
            | (TypeInner::Struct { .. }, TypeInner::Vector { size: VectorSize::Tri, .. })
    )
}
