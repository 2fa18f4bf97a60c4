//! naga ignores an array's stride, and packs a `vec3` only if the next member follows it at once.
//! Either moves a buffer's contents without a word.

use naga::{Module, StructMember, TypeInner, VectorSize};

use crate::{Result, back::fixes::padding::pad_buffers, ir::types};

/// Fills the gaps in buffers with members, if some type has such a gap.
///
/// ```wgsl
/// struct S { @size(14) a: vec3f, b: f16 }        // before
/// struct S { a: vec3f, padding: f16, b: f16 }    // after
/// ```
pub(super) fn fill(module: &mut Module) -> Result<()> {
    if module.types.iter().any(|(_, ty)| has_gap(module, &ty.inner)) {
        pad_buffers(module)?;
    }
    Ok(())
}

fn has_gap(module: &Module, ty: &TypeInner) -> bool {
    let vec3_width = |ty| match module.types[ty].inner {
        TypeInner::Vector { size: VectorSize::Tri, scalar } => Some(u32::from(scalar.width)),
        _ => None,
    };
    let is_nearly_tight = |(member, next): (&StructMember, &StructMember)| {
        let room = next.offset - member.offset;
        vec3_width(member.ty).is_some_and(|width| 3 * width < room && room < 4 * width)
    };
    match *ty {
        TypeInner::Struct { ref members, .. } => {
            members.iter().zip(members.iter().skip(1)).any(is_nearly_tight)
        }
        TypeInner::Array { base, stride, .. } => {
            stride
                != vec3_width(base).map_or_else(|| types::size_of(module, base), |width| 4 * width)
        }
        _ => false,
    }
}
