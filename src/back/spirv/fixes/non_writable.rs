//! Without `fragmentStoresAndAtomics` or `vertexPipelineStoresAndAtomics`, Vulkan demands
//! `NonWritable` on every storage buffer and storage image of such a stage
//! (VUID-RuntimeSpirv-NonWritable-06340 and -06341). naga decorates by the declared access mode,
//! and skips binding arrays of images.

use naga::{
    AddressSpace, Expression, FastHashMap, FastHashSet, GlobalVariable, ImageClass, Module,
    StorageAccess, TypeInner,
    valid::{GlobalUse, ModuleInfo},
};
use rspirv::{
    binary::Assemble,
    dr,
    spirv::{Decoration, Op, Word},
};

use crate::{
    back::spirv::binary,
    intrinsics,
    ir::{self, Global, types},
    reflection::{Slot, StageReflection},
};

/// The storage buffers and storage images that the stage may write, or uses atomically.
pub(in crate::back::spirv) fn written(module: &Module, info: &ModuleInfo) -> FastHashSet<Global> {
    let uses = info.get_entry_point(0);
    let writable = module.global_variables.iter().filter(|&(handle, variable)| {
        !uses[handle].is_empty()
            && storage_access(module, variable)
                .is_some_and(|each| each.contains(StorageAccess::STORE))
    });
    let (mut written, only_read): (FastHashSet<_>, _) = writable
        .map(|(handle, _)| handle)
        .partition(|&handle| uses[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC));
    written.extend(intrinsics::written_textures(module));
    if only_read.is_empty() {
        return written;
    }
    // naga counts `atomicLoad` as a plain read.
    for (_, function) in ir::functions(module) {
        let mut cache = ir::TypeCache::default();
        let atomic_loads = function.expressions.iter().filter_map(|(_, each)| match *each {
            Expression::Load { pointer } => {
                let root =
                    ir::root_global(function, pointer).filter(|root| only_read.contains(root))?;
                cache
                    .inner(module, function, pointer)?
                    .is_atomic_pointer(&module.types)
                    .then_some(root)
            }
            _ => None,
        });
        written.extend(atomic_loads);
    }
    written
}

/// Decorates each of the other storage buffers and images.
pub(in crate::back::spirv) fn decorate(
    words: &mut Vec<Word>,
    module: &Module,
    info: &ModuleInfo,
    stage: &StageReflection,
) {
    let written = written(module, info);
    let unwritten: FastHashSet<_> = (module.global_variables.iter())
        .filter(|(handle, variable)| {
            storage_access(module, variable).is_some() && !written.contains(handle)
        })
        .filter_map(|(_, variable)| variable.binding)
        .collect();
    // Two variables may share a binding, and the binary does not tell them apart.
    let is_written =
        |at| written.iter().any(|&each| module.global_variables[each].binding == Some(at));
    let slots: FastHashSet<_> = (stage.resources.iter())
        .filter(|each| {
            unwritten.contains(&each.resource_binding()) && !is_written(each.resource_binding())
        })
        .filter_map(|each| match each.slot {
            Slot::Descriptor { set, binding } => Some((set, binding)),
            _ => None,
        })
        .collect();
    if slots.is_empty() {
        return;
    }

    // naga writes a variable's `NonWritable`, then its set, then its binding.
    let (mut decorated, mut sets) = (FastHashSet::default(), FastHashMap::default());
    let (mut added, mut end) = (Vec::new(), 0);
    for each in binary::declarations(words).filter(|each| each.op == Op::Decorate) {
        end = each.range.end;
        let &[id, decoration, ref operands @ ..] = each.words else { continue };
        match (Decoration::from_u32(decoration), operands) {
            (Some(Decoration::NonWritable), _) => _ = decorated.insert(id),
            (Some(Decoration::DescriptorSet), &[set]) => _ = sets.insert(id, set),
            (Some(Decoration::Binding), &[binding])
                if sets.get(&id).is_some_and(|&set| slots.contains(&(set, binding)))
                    && !decorated.contains(&id) =>
            {
                let operands = vec![dr::Operand::IdRef(id), Decoration::NonWritable.into()];
                dr::Instruction::new(Op::Decorate, None, None, operands).assemble_into(&mut added);
            }
            _ => {}
        }
    }
    words.splice(end..end, added);
}

/// The declared access mode of a storage buffer or a storage image.
fn storage_access(module: &Module, variable: &GlobalVariable) -> Option<StorageAccess> {
    match (variable.space, types::resource_type(&module.types, variable)) {
        (AddressSpace::Storage { access }, _)
        | (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => Some(access),
        _ => None,
    }
}
