//! Clip and cull distances, on targets that lack them and in fragment stages that read them.
//!
//! What a target cannot do itself travels in *carriers*: varyings of four distances each. The two
//! stages agree on them through a [`Link`]. Then [`write_distances`] edits the vertex stage and
//! [`read_distances`] the fragment stage, in either order and in the same module or not.

mod fragment;
mod link;
mod planes;
mod vertex;

use naga::{BuiltIn, Module, ShaderStage};

pub use self::{
    fragment::FragmentConfig,
    link::{Carriers, Counts, Link, LinkConfig, Locations, Mode},
    planes::{Mask, Planes},
    vertex::VertexConfig,
};
pub(crate) use self::{
    fragment::read_in_stage,
    planes::find_member,
    vertex::{hide_in_stage, write_in_stage},
};
use crate::{
    Result,
    stage::{ExtraBuiltIn, Interface, Port, Stage},
};

/// What [`write_distances`] or [`read_distances`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The distances that the stage writes, or reads.
    pub counts: Counts,
    /// The locations that it gained.
    pub carriers: Carriers,
    /// Whether the mask of enabled planes was applied.
    pub mask: Mask,
}

/// How many distances `entry_point`, one of `module`'s, writes or (in a fragment stage) reads.
pub fn count_distances(module: &Module, entry_point: &naga::EntryPoint) -> Result<Counts> {
    Ok(Counts::of(&Interface::of(module, entry_point)?))
}

impl Counts {
    /// The distances that a stage writes or reads.
    pub(crate) fn of(interface: &Interface) -> Self {
        let whole = |builtin| {
            let leaf = interface.output(builtin).or(interface.input(builtin));
            leaf.and_then(|leaf| leaf.ty.length).map_or(0, u32::from)
        };
        let mut counts =
            Self { clip: whole(BuiltIn::ClipDistances), cull: whole(BuiltIn::CullDistance) };
        for input in &interface.inputs {
            let (count, plane) = match input.port() {
                Port::Extra(ExtraBuiltIn::ClipDistance(plane)) => (&mut counts.clip, plane),
                Port::Extra(ExtraBuiltIn::CullDistance(plane)) => (&mut counts.cull, plane),
                _ => continue,
            };
            *count = (*count).max(u32::from(plane) + 1);
        }
        counts
    }
}

/// Writes the vertex stage's distances to their carriers, and drops the builtins that are emulated.
///
/// ```wgsl
/// struct Out { @builtin(clip_distances) d: array<f32, 2>, ... }     // before
/// return Out(d, ...);
///
/// struct Out { @location(3) clip_0: vec4f, ... }                    // after
/// return Out(vec4f(d[0], d[1], 1.0, 1.0), ...);
/// ```
///
/// This happens in the wrapper, so it does not matter where and how often the shader writes them.
pub fn write_distances(module: &mut Module, config: &VertexConfig<'_>) -> Result<Report> {
    Stage::only_in_module(module, ShaderStage::Vertex, |stage| write_in_stage(stage, config))
}

/// Supplies the fragment stage's distances from their carriers, and drops what is clipped or culled.
///
/// ```wgsl
/// @fragment fn fs() -> Out { return fs_inner(); }        // before
///
/// @fragment fn fs(@location(3) clip_0: vec4f) -> Out {   // after, with one sample
///     clipped = !all(clip_0 >= vec4f(0.0));
///     let out = fs_inner();                              // writes nothing if `clipped`
///     if clipped { discard; }
///     return out;
/// }
/// ```
///
/// The `discard` comes last, so that the fragment's neighbours keep their derivatives. With more
/// samples, each is tested at its own position, and the result is ANDed into the sample mask.
///
/// Emulation fails under a forced early depth test, and per sample under alpha-to-coverage.
/// A stage that reads distances must have been [legalized](super::legalize), as a
/// [`Shader`](crate::Shader)'s are.
pub fn read_distances(module: &mut Module, config: &FragmentConfig<'_>) -> Result<Report> {
    Stage::only_in_module(module, ShaderStage::Fragment, |stage| read_in_stage(stage, config))
}

/// Sends the vertex stage's distances to private variables, for a pipeline that needs none.
///
/// ```wgsl
/// return Out(position, d);                       // before
/// clip_distances = d; return Out(position);      // after
/// ```
pub fn hide_distances(module: &mut Module) -> Result<Report> {
    Stage::only_in_module(module, ShaderStage::Vertex, |stage| Ok(hide_in_stage(stage)))
}
