//! naga gives every array a stride and every struct offsets. Vulkan forbids those in workgroup
//! memory, and from SPIR-V 1.5 on in function and private variables too
//! (VUID-StandaloneSpirv-None-10684).
//!
//! So no type may serve both there and in a buffer, and only the buffers' keep their layout.

use naga::{AddressSpace, Handle, Module, Type, TypeInner};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use crate::{
    Result,
    back::{
        buffer_types::{self, BufferTypes, PartMap},
        spirv::{binary, version::Version},
    },
    ir::types,
};

const FORBIDDEN_IN_ALL_VARIABLES: Version = (1, 5);

fn workgroup_composites(module: &Module) -> impl Iterator<Item = Handle<Type>> {
    let variables = module.global_variables.iter().map(|(_, variable)| variable);
    variables
        .filter(|variable| variable.space == AddressSpace::WorkGroup)
        .map(|variable| variable.ty)
        .filter(|&ty| {
            matches!(module.types[ty].inner, TypeInner::Array { .. } | TypeInner::Struct { .. })
        })
}

fn applies(module: &Module, version: Version) -> bool {
    version >= FORBIDDEN_IN_ALL_VARIABLES || workgroup_composites(module).next().is_some()
}

/// Gives the buffers copies of the types that must lose their layout.
pub(in crate::back::spirv) fn separate_types(module: &mut Module, version: Version) -> Result<()> {
    if !applies(module, version) {
        return Ok(());
    }
    let buffers: Vec<_> = buffer_types::buffers(module).collect();
    let in_buffer = types::contained(module, buffers.iter().map(|&(_, ty)| ty));
    let in_workgroup = types::contained(module, workgroup_composites(module));

    // What each type becomes in a buffer. Its parts come before it.
    let mut laid_out: Vec<_> = module.types.iter().map(|(handle, _)| handle).collect();
    let mut new_types = BufferTypes::default();
    for index in (0..laid_out.len()).filter(|&index| in_buffer[index]) {
        let original = laid_out[index];
        let mut inner = module.types[original].inner.clone();
        match &mut inner {
            TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
                *base = laid_out[base.index()];
            }
            TypeInner::Struct { members, .. } => {
                members.iter_mut().for_each(|member| member.ty = laid_out[member.ty.index()]);
            }
            _ => continue,
        }
        let loses_layout = in_workgroup[index] || version >= FORBIDDEN_IN_ALL_VARIABLES;
        if loses_layout || inner != module.types[original].inner {
            laid_out[index] = new_types.add(module, original, inner, PartMap::Same);
        }
    }
    for (buffer, ty) in buffers.into_iter().filter(|&(_, ty)| laid_out[ty.index()] != ty) {
        new_types.retype(buffer, laid_out[ty.index()]);
    }
    new_types.apply(module)
}

/// Removes the layout of every type that is in no buffer.
pub(in crate::back::spirv) fn strip(words: &mut Vec<Word>, module: &Module, version: Version) {
    if !applies(module, version) {
        return;
    }
    let declarations: Vec<_> = binary::declarations(words).collect();
    let mut in_buffer = naga::FastHashSet::default();
    let mut unwanted = Vec::new();
    // Backwards, a variable comes before its types, and those before their decorations.
    for each in declarations.iter().rev() {
        if let Some((
            ty,
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant,
        )) = each.variable()
        {
            in_buffer.insert(ty);
        } else if let Some((ty, parts)) = each.type_and_parts() {
            if in_buffer.contains(&ty) {
                in_buffer.extend(parts);
            }
        } else if laid_out_by(each).is_some_and(|ty| !in_buffer.contains(&ty)) {
            unwanted.push(each.range.clone());
        }
    }

    let mut kept = Vec::with_capacity(words.len());
    let mut from = 0;
    for range in unwanted.into_iter().rev() {
        kept.extend_from_slice(&words[from..range.start]);
        from = range.end;
    }
    kept.extend_from_slice(&words[from..]);
    *words = kept;
}

/// The type, if `instruction` decorates one with a part of its layout.
fn laid_out_by(instruction: &binary::Instruction<'_>) -> Option<Word> {
    use Decoration::{ArrayStride, ColMajor, MatrixStride, Offset};
    let ((Op::Decorate, &[ty, decoration, ..]) | (Op::MemberDecorate, &[ty, _, decoration, ..])) =
        (instruction.op, instruction.words)
    else {
        return None;
    };
    matches!(Decoration::from_u32(decoration)?, ArrayStride | ColMajor | MatrixStride | Offset)
        .then_some(ty)
}
