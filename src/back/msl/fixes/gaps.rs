//! Makes the padding in buffers explicit, for two reasons:
//!
//! - naga ignores an array's stride, and packs a `vec3` only if the next member follows it
//!   directly. Either can silently move a buffer's contents.
//! - An assignment in MSL copies every byte of a struct, an array or a `float3`. WGSL forbids a
//!   store to write padding.

use naga::{
    AddressSpace, Expression, FastHashSet, Function, Handle, Module, Statement, StorageAccess,
    StructMember, Type, TypeInner, VectorSize,
};

use crate::{
    Result,
    back::fixes::padding::{Gaps, pad_buffers},
    ir::{self, Global, Value, types, walk},
};

/// Adds padding members to the buffers that need them. Stores skip those members, and a `vec3`
/// that one follows becomes a `packed_float3`.
///
/// ```wgsl
/// struct S { a: vec3f }                 buffer = s;       // before
/// struct S { a: vec3f, padding: u32 }   buffer.a = s.a;   // after
/// ```
pub(super) fn fill(module: &mut Module) -> Result<()> {
    let overwritten = buffers_with_overwritten_padding(module);
    let misplaces = module.types.iter().any(|(_, ty)| has_misplaced_part(module, &ty.inner));
    if misplaces || !overwritten.is_empty() {
        pad_buffers(module, |buffer| match overwritten.contains(&buffer) {
            true => Some(Gaps::All),
            false => misplaces.then_some(Gaps::Explicit),
        })?;
    }
    Ok(())
}

/// The storage buffers in which a plain MSL assignment would write padding.
fn buffers_with_overwritten_padding(module: &Module) -> FastHashSet<Global> {
    let is_writable = |&global: &Global| {
        matches!(module.global_variables[global].space,
            AddressSpace::Storage { access } if access.contains(StorageAccess::STORE))
    };
    let mut found = FastHashSet::default();
    if !module.global_variables.iter().any(|(global, _)| is_writable(&global)) {
        return found;
    }
    let padded = types_with_padding(module);
    for (_, function) in ir::functions(module) {
        for statement in walk::statements(&function.body) {
            if let Statement::Store { pointer, .. } = *statement
                && let Some(buffer) = ir::root_global(function, pointer).filter(is_writable)
                && assigned_type(module, function, pointer).is_some_and(|ty| padded[ty.index()])
            {
                found.insert(buffer);
            }
        }
    }
    found
}

/// The type of the memory that a store to `pointer` may write, unless that is a packed `vec3`. A
/// store to one component may write the whole vector.
fn assigned_type(module: &Module, function: &Function, pointer: Value) -> Option<Handle<Type>> {
    if let Expression::AccessIndex { base, index } = function.expressions[pointer]
        && let Some(parent) = ir::global_part(module, function, base)
        && let TypeInner::Struct { ref members, span } = module.types[parent].inner
        && is_packed(module, members, span, index as usize)
    {
        return None;
    }
    ir::global_part(module, function, pointer)
        .or_else(|| assigned_type(module, function, ir::access_base(function, pointer)?))
}

/// For each type, by its index: whether its MSL form has bytes that hold no value.
fn types_with_padding(module: &Module) -> Vec<bool> {
    let mut padded: Vec<bool> = Vec::with_capacity(module.types.len());
    for (_, ty) in module.types.iter() {
        padded.push(match ty.inner {
            TypeInner::Vector { size, .. } | TypeInner::Matrix { rows: size, .. } => {
                size == VectorSize::Tri
            }
            TypeInner::Array { base, stride, .. } => {
                padded[base.index()] || stride != types::size_of(module, base)
            }
            TypeInner::Struct { ref members, span } => {
                let sizes = members.iter().map(|member| types::size_of(module, member.ty));
                sizes.fold(0, u32::saturating_add) < span
                    || members.iter().enumerate().any(|(index, member)| {
                        padded[member.ty.index()] && !is_packed(module, members, span, index)
                    })
            }
            _ => false,
        });
    }
    padded
}

/// Whether naga writes that member of a struct as a packed vector.
fn is_packed(module: &Module, members: &[StructMember], span: u32, index: usize) -> bool {
    let end = members.get(index + 1).map_or(span, |next| next.offset);
    vec3_width(module, members[index].ty)
        .is_some_and(|width| width < 8 && members[index].offset + 3 * width == end)
}

/// Whether naga's MSL would put a member or an element of `ty` at the wrong offset.
fn has_misplaced_part(module: &Module, ty: &TypeInner) -> bool {
    let is_nearly_packed = |(member, next): (&StructMember, &StructMember)| {
        let room = next.offset - member.offset;
        vec3_width(module, member.ty).is_some_and(|width| 3 * width < room && room < 4 * width)
    };
    match *ty {
        TypeInner::Struct { ref members, .. } => {
            members.iter().zip(members.iter().skip(1)).any(is_nearly_packed)
        }
        TypeInner::Array { base, stride, .. } => {
            let size = vec3_width(module, base).map(|width| 4 * width);
            stride != size.unwrap_or_else(|| types::size_of(module, base))
        }
        _ => false,
    }
}

/// The bytes of one component, if `ty` is a `vec3`.
fn vec3_width(module: &Module, ty: Handle<Type>) -> Option<u32> {
    match module.types[ty].inner {
        TypeInner::Vector { size: VectorSize::Tri, scalar } => Some(scalar.width.into()),
        _ => None,
    }
}
