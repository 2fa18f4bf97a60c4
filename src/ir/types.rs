//! Creates and changes types and global variables.

use std::num::NonZeroU32;

use naga::{
    AddressSpace, ArraySize, Binding, Expression, GlobalVariable, Handle, MemoryDecorations,
    Module, ResourceBinding, Scalar, Span, StructMember, Type, TypeInner, UniqueArena, VectorSize,
    proc::Alignment,
};

use super::Global;

/// The module's nameless type of that shape.
pub fn intern(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

/// A vector of `size` components, or the scalar itself.
pub fn numeric(scalar: Scalar, size: Option<VectorSize>) -> TypeInner {
    size.map_or(TypeInner::Scalar(scalar), |size| TypeInner::Vector { size, scalar })
}

/// The size of a vector with `count` components, if there is one.
pub fn vector_size(count: usize) -> Option<VectorSize> {
    [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad]
        .into_iter()
        .find(|&size| size as usize == count)
}

/// A runtime-sized array of scalars, vectors, matrices or atomics: the usual type of a buffer.
pub fn array_of(module: &mut Module, element: TypeInner) -> Handle<Type> {
    let element = intern(module, element);
    array(module, element, None)
}

/// An array with WGSL's stride, runtime-sized if it has no `length`.
pub fn array(module: &mut Module, base: Handle<Type>, length: Option<NonZeroU32>) -> Handle<Type> {
    let stride = alignment_of(module, base).round_up(size_of(module, base));
    let size = length.map_or(ArraySize::Dynamic, ArraySize::Constant);
    intern(module, TypeInner::Array { base, size, stride })
}

/// A struct of `members` (name, type, binding), laid out as WGSL would.
pub fn structure(
    module: &mut Module,
    name: String,
    members: impl IntoIterator<Item = (String, Handle<Type>, Option<Binding>)>,
    span: Span,
) -> Handle<Type> {
    let mut end = 0;
    let mut alignment = Alignment::ONE;
    let place = |(name, ty, binding)| {
        let own_alignment = alignment_of(module, ty);
        let offset = own_alignment.round_up(end);
        end = offset + size_of(module, ty);
        alignment = alignment.max(own_alignment);
        StructMember { name: Some(name), ty, binding, offset }
    };
    let members = members.into_iter().map(place).collect();
    let inner = TypeInner::Struct { members, span: alignment.round_up(end) };
    module.types.insert(Type { name: Some(name), inner }, span)
}

/// The size in bytes, with a runtime-sized array counted as one element.
pub fn size_of(module: &Module, ty: Handle<Type>) -> u32 {
    module.types[ty].inner.try_size(module.to_ctx()).unwrap_or(u32::MAX)
}

/// The alignment by WGSL's rules. naga's `Layouter` would lay out every type to find one.
pub fn alignment_of(module: &Module, ty: Handle<Type>) -> Alignment {
    let of_scalar = |scalar: Scalar| Alignment::new(scalar.width.into()).unwrap_or(Alignment::ONE);
    let mut alignment = Alignment::ONE;
    let mut parts = naga::FastHashSet::default();
    let mut waiting = Vec::new();
    let mut next = Some(ty);
    while let Some(ty) = next {
        match module.types[ty].inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
                alignment = alignment.max(of_scalar(scalar));
            }
            TypeInner::Vector { size, scalar } | TypeInner::Matrix { rows: size, scalar, .. } => {
                alignment = alignment.max(Alignment::from(size) * of_scalar(scalar));
            }
            TypeInner::Array { base, .. } => waiting.push(base),
            TypeInner::Struct { ref members, .. } => {
                waiting
                    .extend(members.iter().map(|member| member.ty).filter(|&ty| parts.insert(ty)));
            }
            _ => {}
        }
        next = waiting.pop();
    }
    alignment
}

/// The members of a struct, and none of anything else.
pub fn members(ty: &TypeInner) -> &[StructMember] {
    match ty {
        TypeInner::Struct { members, .. } => members,
        _ => &[],
    }
}

/// Whether the module has a type whose shape `is_wanted`.
pub fn has_type(module: &Module, is_wanted: impl Fn(&TypeInner) -> bool) -> bool {
    module.types.iter().any(|(_, ty)| is_wanted(&ty.inner))
}

/// Whether the module has a binding array. For most shaders, this check saves a scan of the code.
pub fn has_binding_array(module: &Module) -> bool {
    has_type(module, |ty| matches!(ty, TypeInner::BindingArray { .. }))
}

/// For each type, by its index: whether it is one of `roots`, or a member or element inside one.
pub fn contained(module: &Module, roots: impl IntoIterator<Item = Handle<Type>>) -> Vec<bool> {
    let mut contained = vec![false; module.types.len()];
    roots.into_iter().for_each(|root| contained[root.index()] = true);
    // A type comes after its parts.
    for (handle, ty) in module.types.iter().rev() {
        match ty.inner {
            _ if !contained[handle.index()] => {}
            TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
                contained[base.index()] = true;
            }
            TypeInner::Struct { ref members, .. } => {
                members.iter().for_each(|member| contained[member.ty.index()] = true);
            }
            _ => {}
        }
    }
    contained
}

/// Whether the module has 16-bit or 64-bit numbers. For most shaders, this check saves
/// resolving the types of their expressions.
pub(crate) fn has_unusual_widths(module: &Module) -> bool {
    unusual_scalars(module).next().is_some()
}

/// Each mention of a 16-bit or 64-bit scalar. A literal or a conversion needs no type for one.
pub(crate) fn unusual_scalars(module: &Module) -> impl Iterator<Item = Scalar> {
    let at_module_scope = module.global_expressions.iter().map(|(_, each)| each);
    let of_expressions =
        super::expressions(module).chain(at_module_scope).filter_map(|each| match *each {
            Expression::Literal(literal) => Some(literal.scalar()),
            Expression::As { target, .. } => Some(target),
            _ => None,
        });
    let of_types = module.types.iter().filter_map(|(_, ty)| match ty.inner {
        TypeInner::Atomic(scalar) => Some(scalar),
        ref other => other.scalar(),
    });
    of_types.chain(of_expressions).filter(|scalar| matches!(scalar.width, 2 | 8))
}

/// Adds a type that is distinct from every other, under another name if it must be.
pub fn insert_distinct(module: &mut Module, mut ty: Type, span: Span) -> Handle<Type> {
    while module.types.get(&ty).is_some() {
        let name = ty.name.as_deref().unwrap_or("Type");
        ty.name = Some(format!("{name}_{}", module.types.len()));
    }
    module.types.insert(ty, span)
}

/// Gives the type `handle` a new shape, wherever it is used.
///
/// The arena holds no type twice, so if the new shape is there already, this one gets another
/// name. The types that `inner` refers to must come before `handle`.
pub fn reshape(module: &mut Module, handle: Handle<Type>, inner: TypeInner) {
    let mut ty = Type { name: module.types[handle].name.clone(), inner };
    while let Some(existing) = module.types.get(&ty) {
        if existing == handle {
            return;
        }
        ty.name = Some(format!("{}_{}", ty.name.as_deref().unwrap_or("Type"), handle.index()));
    }
    module.types.replace(handle, ty);
}

/// The type of a variable, or of each of its resources if it is a binding array.
pub fn resource_type<'a>(types: &'a UniqueArena<Type>, global: &GlobalVariable) -> &'a TypeInner {
    match types[global.ty].inner {
        TypeInner::BindingArray { base, .. } => &types[base].inner,
        ref single => single,
    }
}

/// The runtime-sized array at the end of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuntimeArray {
    /// Where it starts, in bytes.
    pub offset: u32,
    /// The bytes from one element to the next.
    pub stride: u32,
}

/// The runtime-sized array that a buffer, or each buffer of a binding array, ends with.
pub fn runtime_array(module: &Module, mut ty: Handle<Type>) -> Option<RuntimeArray> {
    let mut offset = 0;
    loop {
        match module.types[ty].inner {
            TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => {
                return Some(RuntimeArray { offset, stride });
            }
            TypeInner::Struct { ref members, .. } => {
                let last = members.last()?;
                offset += last.offset;
                ty = last.ty;
            }
            TypeInner::BindingArray { base, .. } => ty = base,
            _ => return None,
        }
    }
}

/// Declares a global variable. The writers rename it if `name` is taken.
pub fn declare_global(
    module: &mut Module,
    name: impl Into<String>,
    space: AddressSpace,
    binding: Option<ResourceBinding>,
    ty: Handle<Type>,
) -> Global {
    let variable = GlobalVariable {
        name: Some(name.into()),
        space,
        binding,
        ty,
        init: None,
        memory_decorations: MemoryDecorations::empty(),
    };
    module.global_variables.append(variable, Span::UNDEFINED)
}

/// Declares a `var<private>`, which starts as zero.
pub fn declare_private(module: &mut Module, name: impl Into<String>, ty: Handle<Type>) -> Global {
    declare_global(module, name, AddressSpace::Private, None, ty)
}
