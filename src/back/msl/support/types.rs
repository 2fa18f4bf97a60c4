//! What types and global variables need of Metal.

use naga::{
    AddressSpace, CooperativeSize, FastHashSet, GlobalVariable, Handle, ImageClass, ImageDimension,
    MemoryDecorations, Module, Scalar, Span, StorageAccess, StructMember, Type, TypeInner,
    VectorSize, valid::ModuleInfo,
};

use super::{Language, Need, RAY_PIPELINES};
use crate::{Result, ir, stage::has_interface};

pub(super) fn check(module: &Module, info: &ModuleInfo, language: &mut Language) -> Result<()> {
    for (handle, ty) in module.types.iter() {
        language.meet(need_of_type(module, &ty.inner), || first_use(module, info, handle))?;
        if let Some(need) = need_of_layout(module, &ty.inner) {
            let holders = holders(module, handle);
            for (global, variable) in module.global_variables.iter() {
                let is_shared =
                    variable.binding.is_some() || variable.space == AddressSpace::Immediate;
                let need = (is_shared && holders.contains(&variable.ty)).then_some(need);
                language.meet(need, || module.global_variables.get_span(global))?;
            }
        }
    }
    module.global_variables.iter().try_for_each(|(handle, global)| {
        language.meet(need_of_global(module, global), || module.global_variables.get_span(handle))
    })
}

pub(super) fn need_of_scalar(scalar: Scalar) -> Option<Need> {
    match scalar {
        Scalar::F64 => Some(Need::Never("`f64`", "Metal has no 64-bit floats: use `f32`")),
        Scalar::I64 | Scalar::U64 => Some(Need::Since("a 64-bit integer", (2, 3))),
        _ => None,
    }
}

fn need_of_type(module: &Module, ty: &TypeInner) -> Option<Need> {
    use CooperativeSize::Eight;
    Some(match *ty {
        TypeInner::Scalar(scalar)
        | TypeInner::Vector { scalar, .. }
        | TypeInner::Matrix { scalar, .. }
        | TypeInner::ValuePointer { scalar, .. } => return need_of_scalar(scalar),
        TypeInner::Atomic(Scalar::I64) => {
            Need::Never("`atomic<i64>`", "Metal's 64-bit atomics are unsigned: use `atomic<u64>`")
        }
        TypeInner::Atomic(Scalar::U64) => Need::Since("`atomic<u64>`", (2, 4)),
        TypeInner::Atomic(Scalar::F32) => Need::Since("`atomic<f32>`", (3, 0)),
        TypeInner::CooperativeMatrix { columns: Eight, rows: Eight, .. } => {
            Need::Since("a cooperative matrix", (2, 3))
        }
        TypeInner::CooperativeMatrix { .. } => {
            Need::Never("a cooperative matrix of this size", "Metal's are 8 by 8")
        }
        TypeInner::AccelerationStructure { vertex_return }
        | TypeInner::RayQuery { vertex_return } => match vertex_return {
            true => Need::Never("`vertex_return`", "read a hit's vertices from a buffer"),
            false => Need::Since("a ray query", (2, 4)),
        },
        TypeInner::HitObject => RAY_PIPELINES,
        TypeInner::Image { dim, class, .. } => return need_of_texture(dim, class),
        TypeInner::BindingArray { base, .. } => match module.types[base].inner {
            TypeInner::AccelerationStructure { .. } => {
                Need::Never("a binding array of acceleration structures", "bind each on its own")
            }
            TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }
                if access.contains(StorageAccess::LOAD | StorageAccess::STORE) =>
            {
                Need::Since("a binding array of read-write textures", (3, 0))
            }
            _ => return None,
        },
        TypeInner::Atomic(_)
        | TypeInner::Pointer { .. }
        | TypeInner::Array { .. }
        | TypeInner::Struct { .. }
        | TypeInner::Sampler { .. } => return None,
    })
}

fn need_of_texture(dim: ImageDimension, class: ImageClass) -> Option<Need> {
    match (dim, class) {
        (ImageDimension::D1 | ImageDimension::D3, ImageClass::Depth { .. }) => {
            Some(Need::Never("a depth texture of this shape", "use a 2D or cube texture"))
        }
        (ImageDimension::Cube, ImageClass::Storage { .. }) => {
            Some(Need::Never("a storage cube texture", "bind it as a 2D array of six layers"))
        }
        (_, ImageClass::Storage { access, .. }) if access.contains(StorageAccess::ATOMIC) => {
            Some(Need::Since("an atomic texture", (3, 1)))
        }
        _ => None,
    }
}

fn need_of_global(module: &Module, global: &GlobalVariable) -> Option<Need> {
    let has = |decoration| global.memory_decorations.contains(decoration);
    if matches!(global.space, AddressSpace::RayPayload | AddressSpace::IncomingRayPayload) {
        Some(RAY_PIPELINES)
    } else if global.space == AddressSpace::Uniform
        && matches!(module.types[global.ty].inner, TypeInner::BindingArray { .. })
        && !has_interface(module.entry_points[0].stage)
    {
        let what = "a binding array of uniform buffers in a task or mesh stage";
        Some(Need::Never(what, "make them storage buffers"))
    } else if has(MemoryDecorations::VOLATILE) {
        Some(Need::Never("a volatile buffer", "use atomics, or a coherent buffer and barriers"))
    } else {
        has(MemoryDecorations::COHERENT).then_some(Need::Since("a coherent buffer", (3, 2)))
    }
}

/// The writer packs no `vec3` of 64 bits. That matters only in a buffer.
fn need_of_layout(module: &Module, ty: &TypeInner) -> Option<Need> {
    let TypeInner::Struct { members, .. } = ty else { return None };
    let is_crowded = |(member, next): (&StructMember, &StructMember)| {
        matches!(
            module.types[member.ty].inner,
            TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar { width: 8, .. } }
        ) && next.offset - member.offset < 32
    };
    members.iter().zip(members.iter().skip(1)).any(is_crowded).then_some(Need::Never(
        "a buffer with a member in the padding of a 64-bit `vec3`",
        "give the vector `@size(32)`",
    ))
}

/// `part`, and the types that are made of it or point at it.
fn holders(module: &Module, part: Handle<Type>) -> FastHashSet<Handle<Type>> {
    let mut holders = FastHashSet::from_iter([part]);
    for (handle, ty) in module.types.iter() {
        let holds = match &ty.inner {
            TypeInner::Struct { members, .. } => members.iter().any(|m| holders.contains(&m.ty)),
            TypeInner::Array { base, .. }
            | TypeInner::BindingArray { base, .. }
            | TypeInner::Pointer { base, .. } => holders.contains(base),
            _ => false,
        };
        holders.extend(holds.then_some(handle));
    }
    holders
}

/// A variable or an expression with the type `part` in it. Most types have no span of their own.
fn first_use(module: &Module, info: &ModuleInfo, part: Handle<Type>) -> Span {
    let holders = &holders(module, part);
    let globals = module.global_variables.iter().filter(|(_, global)| holders.contains(&global.ty));
    let in_functions = ir::functions(module).flat_map(|(id, function)| {
        let locals =
            function.local_variables.iter().filter(|(_, local)| holders.contains(&local.ty));
        let values = function.expressions.iter().filter(move |&(value, _)| {
            id.info(info)[value].ty.handle().is_some_and(|ty| holders.contains(&ty))
        });
        (locals.map(|(local, _)| function.local_variables.get_span(local)))
            .chain(values.map(|(value, _)| function.expressions.get_span(value)))
    });
    (globals.map(|(global, _)| module.global_variables.get_span(global)))
        .chain(in_functions)
        .find(Span::is_defined)
        .unwrap_or(module.types.get_span(part))
}
