//! Making the stages agree on where the sampler of a shared binding is.
//!
//! A compiler strips what a stage does not use. So one stage may know a binding as a texture and a
//! sampler, and have moved the sampler, while the other only knows the sampler.

use std::{borrow::Cow, collections::BTreeSet};

use naga::{GlobalVariable, Module, ResourceBinding, TypeInner};

use super::{State, program::ProgramStage};
use crate::{Result, ir::types::resource_type, reflection::SplitSampler, shader::Language};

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
        for split in splits.iter().filter(|split| !shader.split_samplers.contains(split)) {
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
