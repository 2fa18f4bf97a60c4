//! Textures and samplers.

mod arrays;
mod atomics;
mod bindings;
mod coherence;
mod combined;
mod depth;
mod intrinsics;
mod layers;
mod levels;
mod operands;
mod sparse;
pub(super) mod subpass;
mod traits;

use rspirv::spirv::Op;

use super::{
    Handles, aliases,
    binary::{Binary, Id, Image, Place, Type},
    errors::malformed,
    pointers,
};
use crate::{Result, reflection::SplitSampler};

/// What is left to do once naga has read the module.
pub(super) struct Pending {
    layer_queries: layers::Queries,
    atomics: atomics::Atomics,
    proxies: arrays::Proxies,
    stand_ins: intrinsics::StandIns,
    coordinate_types: [Id; 2],
}

pub(super) fn fix(binary: &mut Binary) -> Result<(Vec<SplitSampler>, Pending)> {
    sparse::fix(binary)?;
    combined::split(binary)?;
    for function in binary.functions.keys().copied().collect::<Vec<_>>() {
        pointers::fix(binary, function)?;
    }
    let split_samplers = bindings::separate(binary)?;
    // Now that a texture and its sampler are apart, and before any type depends on its uses.
    aliases::fix(binary)?;
    let marked = traits::fix(binary)?;
    coherence::fix(binary)?;
    depth::fix(binary)?;
    let atomics = atomics::fix(binary)?;
    // Before the size queries are rewritten, since it adds some.
    operands::fix(binary)?;
    levels::fix(binary)?;
    let layer_queries = layers::fix(binary)?;
    // Last, because it hides which variable a texture comes from.
    let proxies = arrays::fix(binary)?;
    let coordinate_types = operands::coordinate_types(binary);
    marked.rename(binary);
    let stand_ins = intrinsics::StandIns::of(binary);
    Ok((split_samplers, Pending { layer_queries, atomics, proxies, stand_ins, coordinate_types }))
}

impl Pending {
    /// What the reader has to be given, though no function may name it.
    pub(super) fn globals(&self) -> impl Iterator<Item = Id> {
        self.proxies.arrays().chain(self.coordinate_types)
    }

    pub(super) fn finish(self, module: &mut naga::Module, handles: &Handles) -> Result<()> {
        depth::finish(module);
        self.layer_queries.finish(module, handles);
        self.proxies.finish(module, handles)?;
        self.atomics.finish(module, handles)?;
        self.stand_ins.finish(module, handles)
    }
}

/// Where the texture or sampler `handle` is loaded from. For the two in one, the texture's place.
fn source(binary: &Binary, handle: Id) -> Result<Place> {
    let mut definition = binary.definition(handle)?;
    if let (Op::SampledImage, &[image, _]) = definition.parts() {
        definition = binary.definition(image)?;
    }
    match definition.parts() {
        (Op::Load, &[pointer]) => binary.place(pointer),
        _ => Err(malformed(format!("%{handle} is not a texture or sampler"))),
    }
}

/// The variable of the sampler in `handle`, a texture and a sampler in one.
fn sampler_of(binary: &Binary, handle: Id) -> Result<Id> {
    match binary.definition(handle)?.parts() {
        (Op::SampledImage, &[_, sampler]) => Ok(source(binary, sampler)?.root),
        _ => Err(malformed(format!("%{handle} has no sampler"))),
    }
}

/// The image type of a variable, or of its elements.
fn image_in(binary: &Binary, variable: Id) -> Result<Image> {
    match binary.ty(binary.innermost(binary.pointee(variable)?)?)? {
        Type::Image(image) => Ok(image),
        _ => Err(malformed(format!("{} is not a texture", binary.describe(variable)))),
    }
}

/// `element`, in an array if `ty` is one.
fn shaped_like(binary: &mut Binary, ty: Id, element: Id) -> Result<Id> {
    Ok(match binary.ty(ty)? {
        Type::Array { length, .. } => binary.array_type(element, length),
        _ => element,
    })
}

/// Whether `op` takes a texture with a sampler.
fn is_sampling(op: Op) -> bool {
    (Op::ImageSampleImplicitLod..=Op::ImageDrefGather).contains(&op) && op != Op::ImageFetch
}

fn is_comparing(op: Op) -> bool {
    use Op::*;
    matches!(op, ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageDrefGather)
        || matches!(op, ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod)
}
