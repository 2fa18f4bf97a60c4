//! Rewrites the interfaces that naga's validator would refuse.

use naga::{BuiltIn, Module, Scalar, ShaderStage};

use crate::{
    Error, ErrorKind, Result,
    limits::MAX_DISTANCES,
    stage::{ExtraBuiltIn, Interface, Leaf, Origin, Stage},
};

/// The builtin for the element at an index.
type Element = fn(u8) -> ExtraBuiltIn;

/// Each array of distances, and the builtin for its elements.
const DISTANCES: [(BuiltIn, Element); 2] = [
    (BuiltIn::ClipDistances, ExtraBuiltIn::ClipDistance),
    (BuiltIn::CullDistance, ExtraBuiltIn::CullDistance),
];

/// Flattens arrays, matrices and structs at a location into one location per scalar or vector.
///
/// ```wgsl
/// // before
/// @fragment fn fs(@location(2) taps: array<vec2f, 2>, @builtin(clip_distances) d: array<f32, 1>)
///
/// // after
/// @fragment fn fs(@location(2) taps_0: vec2f, @location(3) taps_1: vec2f,
///                 @builtin(clip_distance_0) clip_distance_0: f32) {
///     fs_inner(array(taps_0, taps_1), array(clip_distance_0));
/// }
/// ```
///
/// An integer varying becomes `flat`. A fragment stage's clip and cull distances become
/// [`ExtraBuiltIn`]s, which [`clip_distances`](super::clip_distances) supplies. Entry points that
/// need none of this are left alone.
///
/// The module's handles must be valid, but its entry points' interfaces need not be.
pub fn legalize(module: &mut Module) -> Result<()> {
    legalize_entry_points(module, &mut vec![Origin::User; module.entry_points.len()])
}

/// Like [`legalize`], and keeps the `origins` of the entry points up to date.
pub(crate) fn legalize_entry_points(module: &mut Module, origins: &mut [Origin]) -> Result<()> {
    let mut stages = Vec::new();
    for (index, entry_point) in module.entry_points.iter().enumerate() {
        let interface = Interface::of_stage(module, entry_point)?;
        let mut read = Vec::new();
        for (builtin, element) in DISTANCES {
            interface.output(builtin).map(check_distances).transpose()?;
            if let (Some(leaf), ShaderStage::Fragment) =
                (interface.input(builtin), entry_point.stage)
            {
                check_distances(leaf)?;
                read.push((leaf.clone(), element));
            }
        }
        if interface.needs_legalizing || !read.is_empty() {
            stages.push((index, interface, read));
        }
    }

    for (index, interface, read) in stages {
        let origin = std::mem::replace(&mut origins[index], Origin::Generated);
        Stage::in_module(module, index, interface, origin, |stage| {
            stage.prepend(|b, wrapper| {
                for (array, element) in read {
                    let planes = 0..array.ty.length.map_or(0, |length| length.get() as u8);
                    let input = |plane| Leaf { span: array.span, ..Leaf::extra(element(plane)) };
                    let distances = planes.map(|plane| wrapper.input(b, &input(plane))).collect();
                    let ty = b.with_module(|module| array.ty.intern(module));
                    wrapper.supply(array.port(), b.compose(ty, distances));
                }
            });
        });
    }
    Ok(())
}

fn check_distances(leaf: &Leaf) -> Result<()> {
    let (kind, message) = match leaf.ty.length {
        Some(length) if length.get() > MAX_DISTANCES => (
            ErrorKind::Limit,
            format!(
                "`{}` has {length} distances, and at most {MAX_DISTANCES} are possible",
                leaf.port()
            ),
        ),
        Some(_) if leaf.ty.scalar == Scalar::F32 && leaf.ty.size.is_none() => return Ok(()),
        _ => (
            ErrorKind::Interface,
            format!("`{}` must be an array of `f32`, not `{}`", leaf.port(), leaf.ty),
        ),
    };
    Err(Error::new(kind, message).label(leaf.place(), "declared here"))
}
