//! naga passes a pointer as a reference, and Metal binds no `float3&` to a struct's
//! `packed_float3`, nor any reference to a vector's component.

use naga::{
    AddressSpace, Expression, Function, Handle, Module, Statement, Type, TypeInner, VectorSize,
};

use crate::ir::{self, Builder, Rules, TypeCache, Value, types, walk};

/// Passes a copy, and writes it back. A callee may not reach the original in a second way while
/// either is written, so it sees no difference.
///
/// ```wgsl
/// turn(&ray.direction);                                               // before
/// var copy = ray.direction; turn(&copy); ray.direction = copy;        // after
/// ```
pub(super) fn copy(module: &mut Module) {
    let is_pointer = |ty: Handle<Type>| module.types[ty].inner.pointer_space().is_some();
    let takes_pointer = |callee: &Function| callee.arguments.iter().any(|each| is_pointer(each.ty));
    if module.functions.fetch_if(takes_pointer).is_none() {
        return;
    }
    let passes_unbindable = |function: &Function| {
        let mut types = TypeCache::default();
        walk::statements(&function.body).any(|statement| {
            let Statement::Call { arguments, .. } = statement else { return false };
            arguments.iter().any(|&argument| is_unbindable(module, function, &mut types, argument))
        })
    };
    let callers = ir::functions(module).filter(|(_, function)| passes_unbindable(function));
    for caller in callers.map(|(id, _)| id).collect::<Vec<_>>() {
        ir::rewrite(module, caller, &mut CopyInAndOut(TypeCache::default()));
    }
}

fn is_unbindable(
    module: &Module,
    function: &Function,
    types: &mut TypeCache,
    argument: Value,
) -> bool {
    let (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) =
        function.expressions[argument]
    else {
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

struct CopyInAndOut(TypeCache);

impl Rules for CopyInAndOut {
    fn statement(&mut self, b: &Builder<'_>, mut statement: Statement) -> Option<Value> {
        let mut copies = Vec::new();
        if let Statement::Call { arguments, .. } = &mut statement {
            for argument in arguments {
                let original = *argument;
                if b.inspect(|module, caller| is_unbindable(module, caller, &mut self.0, original))
                    && let Some((ty, space)) = pointee(b, original)
                {
                    *argument = match space {
                        AddressSpace::Private => b.global(
                            b.with_module(|module| types::declare_private(module, "copy", ty)),
                        ),
                        _ => b.local("copy", ty),
                    };
                    b.store(*argument, b.load(original));
                    copies.push((original, *argument));
                }
            }
        }
        b.push(statement);
        for (original, copy) in copies {
            b.store(original, b.load(copy));
        }
        None
    }
}

fn pointee(b: &Builder<'_>, pointer: Value) -> Option<(Handle<Type>, AddressSpace)> {
    match b.shape_of(pointer)? {
        TypeInner::Pointer { base, space } => Some((base, space)),
        TypeInner::ValuePointer { size, scalar, space } => {
            Some((b.ty(types::numeric(scalar, size)), space))
        }
        _ => None,
    }
}
