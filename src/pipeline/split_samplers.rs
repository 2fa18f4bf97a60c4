//! Making the stages agree on where the resources of a shared binding are.
//!
//! A compiler strips what a stage does not use. So one stage may know a binding as a texture and a
//! sampler, and have moved the sampler, while the other only knows the sampler. The same goes for a
//! buffer that shares a binding.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use naga::{AddressSpace, GlobalVariable, ImageClass, Module, ResourceBinding, TypeInner};

use super::{State, program::ProgramStage};
use crate::{
    Result,
    ir::{Global, types::resource_type},
    reflection::{BindingClass, MovedBinding, SplitSampler},
    shader::Language,
    stage::Request,
};

/// Moves what shares a binding with another stage's resource of another kind, and lists all that
/// has moved. It leaves a texture's sampler to [`agree`].
pub(super) fn agree_on_moves(stages: &mut [ProgramStage<'_>]) -> Result<Vec<MovedBinding>> {
    let mut moves = BTreeSet::new();
    let mut keepers = BTreeMap::new();
    let is_spirv = |stage: &ProgramStage<'_>| stage.shader.language == Language::Spirv;
    for stage in stages.iter().filter(|stage| is_spirv(stage)) {
        let own = stage.shader.moved_bindings.iter();
        moves.extend(own.filter(|moved| find(stage.module(), moved.to()).is_some()));
        for (_, at, class) in unmoved(stage) {
            keepers.entry(at).and_modify(|first| *first = class.min(*first)).or_insert(class);
        }
    }
    let known = moves.clone();
    for stage in stages.iter_mut().filter(|stage| is_spirv(stage)) {
        for (global, at, class) in unmoved(stage) {
            let keeper = keepers.get(&at).copied().unwrap_or(class);
            let stays = class == keeper
                || (keeper, class) == (BindingClass::Texture, BindingClass::Sampler);
            if stays && !known.iter().any(|it: &MovedBinding| (it.from(), it.class) == (at, class))
            {
                continue;
            }
            let name = stage.module().global_variables[global].name.as_deref().unwrap_or_default();
            let is_taken = |to| keepers.contains_key(&to);
            let moved = MovedBinding::of(&format!("`{name}`"), at, class, is_taken)?;
            stage.apply("split_samplers", |stage| {
                stage.module_mut().global_variables[global].binding = Some(moved.to());
            });
            moves.insert(moved);
        }
    }
    Ok(moves.into_iter().collect())
}

/// The resources of `stage` that are where its SPIR-V put them. A subpass input counts as a texture.
fn unmoved(stage: &ProgramStage<'_>) -> Vec<(Global, ResourceBinding, BindingClass)> {
    let (module, shader) = (stage.module(), stage.shader);
    let resources = module.global_variables.iter().filter_map(|(handle, global)| {
        let at = global.binding.filter(|&at| !Request::is_placeholder(at))?;
        let class = match (global.space, resource_type(&module.types, global)) {
            (AddressSpace::Uniform, _) => BindingClass::UniformBuffer,
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => {
                BindingClass::StorageTexture
            }
            (_, TypeInner::Image { .. } | TypeInner::AccelerationStructure { .. }) => {
                BindingClass::Texture
            }
            (_, TypeInner::Sampler { .. }) => BindingClass::Sampler,
            _ => BindingClass::StorageBuffer,
        };
        let has_moved = shader.moved_bindings.iter().any(|moved| moved.to() == at)
            || shader.split_samplers.iter().any(|split| split.sampler() == at);
        (!has_moved).then_some((handle, at, class))
    });
    resources.collect()
}

/// Moves the samplers that still share a texture's binding, and lists all that have moved.
pub(super) fn agree(stages: &mut [ProgramStage<'_>]) -> Result<Vec<SplitSampler>> {
    let mut splits = BTreeSet::new();
    for stage in stages.iter() {
        let is_used = |split: &&SplitSampler| {
            [split.texture(), split.sampler()]
                .into_iter()
                .any(|at| find(stage.module(), at).is_some())
        };
        splits.extend(stage.shader.split_samplers.iter().filter(is_used));
    }
    if let [first, second] = stages
        && [first.shader.language, second.shader.language] != [Language::Wgsl; 2]
    {
        splits.extend(
            shared(first.module(), second.module()).chain(shared(second.module(), first.module())),
        );
    }

    for stage in stages {
        let shader = stage.shader;
        let has_moved = |split: &SplitSampler| {
            shader.split_samplers.contains(split)
                || shader.moved_bindings.iter().any(|moved| moved.to() == split.sampler())
        };
        for split in splits.iter().filter(|split| !has_moved(split)) {
            if let Some(owner) = find(stage.module(), split.sampler()) {
                return Err(
                    split.taken_by(&format!("`{}`", owner.name.as_deref().unwrap_or("a resource")))
                );
            }
            stage.apply("split_samplers", |stage| {
                let Module { global_variables, types, .. } = stage.module_mut();
                for (_, global) in global_variables.iter_mut() {
                    if global.binding == Some(split.texture())
                        && matches!(resource_type(types, global), TypeInner::Sampler { .. })
                    {
                        global.binding = Some(split.sampler());
                    }
                }
            });
        }
    }
    Ok(splits.into_iter().collect())
}

/// `state`, in which the count of an array of combined samplers holds for both of its halves.
pub(super) fn share_counts<'a>(state: &'a State, splits: &[SplitSampler]) -> Cow<'a, State> {
    let mut state = Cow::Borrowed(state);
    for split in splits {
        if let Some(&count) = state.binding_array_counts.get(&split.texture()) {
            state.to_mut().binding_array_counts.entry(split.sampler()).or_insert(count);
        }
    }
    state
}

/// The bindings that are a texture in one module and a sampler in the other.
fn shared<'a>(
    textures: &'a Module,
    samplers: &'a Module,
) -> impl Iterator<Item = SplitSampler> + 'a {
    textures.global_variables.iter().filter_map(|(_, texture)| {
        let sampler = find(samplers, texture.binding?)?;
        let kinds =
            (resource_type(&textures.types, texture), resource_type(&samplers.types, sampler));
        let is_pair = matches!(kinds, (TypeInner::Image { .. }, TypeInner::Sampler { .. }));
        SplitSampler::of(texture.binding?).filter(|_| is_pair)
    })
}

fn find(module: &Module, at: ResourceBinding) -> Option<&GlobalVariable> {
    module
        .global_variables
        .iter()
        .map(|(_, global)| global)
        .find(|global| global.binding == Some(at))
}
