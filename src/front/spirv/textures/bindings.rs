//! A texture and a sampler that share a binding, which naga's validator rejects.
//!
//! The texture stays, and the sampler moves up by [`SplitSampler::BINDING_OFFSET`].

use std::collections::{BTreeMap, BTreeSet};

use naga::ResourceBinding;
use rspirv::spirv::{Decoration, Op};

use crate::{
    Error, ErrorKind, Result,
    front::spirv::binary::{Binary, Id, Type},
    reflection::SplitSampler,
};

pub(super) fn separate(binary: &mut Binary) -> Result<Vec<SplitSampler>> {
    let mut owners: BTreeMap<ResourceBinding, Id> = BTreeMap::new();
    let mut textures = BTreeSet::new();
    let mut samplers = Vec::new();
    for variable in binary.globals_of(Op::Variable).into_iter().map(|variable| variable.id) {
        let Some(binding) = binary.decoration(variable, Decoration::Binding) else { continue };
        let group = binary.decoration(variable, Decoration::DescriptorSet).unwrap_or(0);
        binary.decorate(variable, Decoration::DescriptorSet, group);

        let binding = ResourceBinding { group, binding };
        owners.insert(binding, variable);
        match binary.ty(binary.innermost(binary.pointee(variable)?)?)? {
            Type::Image(image) if !image.storage => _ = textures.insert(binding),
            Type::Sampler => samplers.push((binding, variable)),
            _ => {}
        }
    }

    let mut splits = BTreeSet::new();
    for (shared, sampler) in samplers.into_iter().filter(|(at, _)| textures.contains(at)) {
        let split = SplitSampler::of(shared).ok_or_else(|| {
            let message = format!("there is no binding left for {}", binary.describe(sampler));
            Error::new(ErrorKind::Binding, message).note("give its texture a lower binding")
        })?;
        if let Some(&owner) = owners.get(&split.sampler()) {
            return Err(split.taken_by(&binary.describe(owner)));
        }
        binary.decorate(sampler, Decoration::Binding, split.sampler_binding);
        splits.insert(split);
    }
    Ok(splits.into_iter().collect())
}
