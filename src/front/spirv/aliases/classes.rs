//! Moves apart the resources of different kinds that share a binding. See [`MovedBinding`].

use std::collections::{BTreeMap, BTreeSet};

use naga::ResourceBinding;
use rspirv::spirv::{Decoration, Dim, Op, StorageClass};

use super::{binding_of, describe, used_by};
use crate::{
    Result,
    front::spirv::binary::{Binary, Id, Type},
    reflection::{BindingClass, MovedBinding},
};

/// Leaves a sampler that shares a texture's binding to [`textures`](crate::front::spirv::textures).
pub(in crate::front::spirv) fn separate(binary: &mut Binary) -> Result<Vec<MovedBinding>> {
    // Two entry points may each have their own use for a binding.
    let mut moving = BTreeMap::new();
    for entry in binary.entry_functions() {
        let mut sharers: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (variable, at) in used_by(binary, entry)? {
            sharers.entry(at).or_default().insert((class_of(binary, variable)?, variable));
        }
        for (at, sharers) in sharers {
            let Some(&(first, _)) = sharers.first() else { continue };
            let stays = |class| {
                class == first || (first, class) == (BindingClass::Texture, BindingClass::Sampler)
            };
            let others = sharers.into_iter().filter(|&(class, _)| !stays(class));
            moving.extend(others.map(|(class, variable)| (variable, (at, class))));
        }
    }

    let variables = binary.globals_of(Op::Variable).into_iter();
    let taken: BTreeSet<ResourceBinding> =
        variables.filter_map(|variable| binding_of(binary, variable.id)).collect();
    let mut moves = BTreeMap::new();
    for (variable, (at, class)) in moving {
        let is_taken = |to| {
            taken.contains(&to) || moves.get(&to).is_some_and(|it: &MovedBinding| it.class != class)
        };
        let moved = MovedBinding::of(&describe(binary, variable)?, at, class, is_taken)?;
        binary.decorate(variable, Decoration::Binding, moved.binding);
        moves.insert(moved.to(), moved);
    }
    Ok(moves.into_values().collect())
}

fn class_of(binary: &Binary, variable: Id) -> Result<BindingClass> {
    let (class, ty) = binary.pointer(variable)?;
    let ty = binary.innermost(ty)?;
    Ok(match binary.ty(ty)? {
        Type::Image(image) if image.dim == Dim::DimSubpassData => BindingClass::InputAttachment,
        Type::Image(image) if image.storage => BindingClass::StorageTexture,
        Type::Image(_) | Type::SampledImage(_) => BindingClass::Texture,
        Type::Sampler => BindingClass::Sampler,
        _ if class == StorageClass::Uniform && !binary.has(ty, Decoration::BufferBlock) => {
            BindingClass::UniformBuffer
        }
        _ => BindingClass::StorageBuffer,
    })
}
