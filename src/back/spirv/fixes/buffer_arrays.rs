//! The element of a binding array of buffers must be a `Block`, and be nothing else. naga forgets
//! that for uniform buffers, and for storage buffers decorates the shader's own struct, however
//! often and wherever else that is used.

use naga::{Module, Span, Type, TypeInner};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use crate::{
    Result,
    back::{
        buffer_types::{self, BufferTypes, PartMap},
        spirv::binary,
    },
    ir::types,
    reflection::{ResourceKind, StageReflection},
};

/// Gives each binding array of buffers a struct of its own.
pub(in crate::back::spirv) fn separate_elements(module: &mut Module) -> Result<()> {
    let arrays = buffer_types::buffers(module).filter_map(|(buffer, ty)| {
        let TypeInner::BindingArray { base, size } = module.types[ty].inner else { return None };
        Some((buffer, base, size))
    });
    let mut new_types = BufferTypes::default();
    for (buffer, element, size) in arrays.collect::<Vec<_>>() {
        let base =
            new_types.add(module, element, module.types[element].inner.clone(), PartMap::Same);
        let array = Type { name: None, inner: TypeInner::BindingArray { base, size } };
        new_types.retype(buffer, types::insert_distinct(module, array, Span::UNDEFINED));
    }
    new_types.apply(module)
}

/// Makes a `Block` of the struct in each binding array of uniform buffers.
pub(in crate::back::spirv) fn decorate_blocks(
    words: &mut Vec<Word>,
    stage: &StageReflection,
) -> Result<()> {
    let mut resources = stage.resources.iter();
    if !resources.any(|each| each.kind == ResourceKind::UniformBuffer && each.count.is_some()) {
        return Ok(());
    }
    let part_of = |ty: Word, ops: &[Op]| {
        binary::declarations(words).filter(|each| ops.contains(&each.op)).find_map(|each| {
            let (id, parts) = each.type_and_parts()?;
            parts.first().copied().filter(|_| id == ty)
        })
    };
    let elements: Vec<_> = binary::declarations(words)
        .filter_map(|each| each.variable().filter(|&(_, class)| class == StorageClass::Uniform))
        .filter_map(|(pointer, _)| part_of(pointer, &[Op::TypePointer]))
        .filter_map(|array| part_of(array, &[Op::TypeArray, Op::TypeRuntimeArray]))
        .collect();
    binary::edit(words, |b| {
        elements.into_iter().for_each(|ty| b.decorate(ty, Decoration::Block, []))
    })
}
