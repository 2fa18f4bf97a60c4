//! In WGSL a struct is aligned as its most aligned member. naga forgets an `@align` once it has laid
//! the struct out, and so puts the struct at a wrong offset inside another.
//!
//! ```wgsl
//! struct Inner { @align(16) x: f32 }
//! struct Outer { first: f32, inner: Inner }   // `inner` is at 16; naga has it at 4
//! ```

use naga::{Module, Span, StructMember, Type, TypeInner, valid::MAX_TYPE_SIZE};

use super::attributes::{self, Member, Structs};
use crate::{Error, ErrorKind, Place, Result, ir::types};

/// Lays the types of `module` out again, if `source` has such a struct inside another.
pub(super) fn correct(module: &mut Module, source: &str) -> Result<()> {
    if !source.contains("align") {
        return Ok(());
    }
    let places = attributes::find(source);
    if !nests_an_aligned_struct(module, &places) {
        return Ok(());
    }
    let structs = attributes::evaluate(source, &places)?;

    let mut alignments = Vec::with_capacity(module.types.len());
    for handle in module.types.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        let ty = &module.types[handle];
        let declared = declaration(&structs, ty);
        let mut inner = ty.inner.clone();
        alignments.push(match (&mut inner, declared) {
            (TypeInner::Struct { members, span }, Some(declared)) => {
                let at = module.types.get_span(handle);
                let layout = lay_out(module, &alignments, members, declared, at)?;
                *span = layout.size;
                layout.alignment
            }
            // A size is a multiple of the alignment already, except that of a `vec3`.
            (TypeInner::Array { base, stride, .. }, _) => {
                *stride = types::size_of(module, *base).max(*stride);
                alignments[base.index()]
            }
            _ => types::alignment_of(module, handle) * 1,
        });
        types::reshape(module, handle, inner);
    }
    Ok(())
}

fn declaration<'a, T>(structs: &'a Structs<'_, T>, ty: &Type) -> Option<&'a [Member<T>]> {
    Some(structs.get(ty.name.as_deref()?)?)
}

fn nests_an_aligned_struct<T>(module: &Module, structs: &Structs<'_, T>) -> bool {
    let members = module.types.iter().flat_map(|(_, ty)| types::members(&ty.inner));
    let nested = types::contained(module, members.map(|member| member.ty));
    let is_aligned = |members: &[Member<T>]| members.iter().any(|each| each.align.is_some());
    let mut types = module.types.iter();
    types.any(|(handle, ty)| {
        nested[handle.index()] && declaration(structs, ty).is_some_and(is_aligned)
    })
}

struct Layout {
    alignment: u32,
    size: u32,
}

/// Gives `members` their offsets. `alignments` has that of each earlier type.
fn lay_out(
    module: &Module,
    alignments: &[u32],
    members: &mut [StructMember],
    declared: &[Member<u32>],
    span: Span,
) -> Result<Layout> {
    let (mut alignment, mut end) = (1, 0_u64);
    for (member, attributes) in members.iter_mut().zip(declared) {
        let at_least = |least: u32, given: Option<u32>, attribute: &str| match given {
            Some(given) if given < least => {
                let message = format!("`@{attribute}({given})` is below the {least} of its type");
                Err(Error::new(ErrorKind::InvalidShader, message)
                    .label(Place::member(span, member.name.clone()), "on this member")
                    .note("a struct is aligned as its most aligned member, `@align` included"))
            }
            _ => Ok(given.unwrap_or(least)),
        };
        let own_alignment = at_least(alignments[member.ty.index()], attributes.align, "align")?;
        let size = at_least(types::size_of(module, member.ty), attributes.size, "size")?;
        let offset = end.next_multiple_of(own_alignment.into());
        member.offset = fitting(offset, span)?;
        end = offset + u64::from(size);
        alignment = own_alignment.max(alignment);
    }
    Ok(Layout { alignment, size: fitting(end.next_multiple_of(alignment.into()), span)? })
}

fn fitting(bytes: u64, span: Span) -> Result<u32> {
    u32::try_from(bytes).ok().filter(|&bytes| bytes <= MAX_TYPE_SIZE).ok_or_else(|| {
        Error::new(ErrorKind::Limit, format!("a struct has more than {MAX_TYPE_SIZE} bytes"))
            .label(span, "declared here")
    })
}
