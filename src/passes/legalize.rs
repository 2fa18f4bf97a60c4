//! Accepting interfaces that naga's validator refuses.

use naga::{BuiltIn, Module, Scalar, ShaderStage};

use super::{
    Parked, Purpose,
    entry_point_io::{Interface, Leaf, builtin_name, edit_wrapper, is_wrappable},
};
use crate::{Error, ErrorKind, Result, limits::MAX_DISTANCES};

const DISTANCES: [(BuiltIn, Purpose); 2] = [
    (BuiltIn::ClipDistances, Purpose::ClipDistances),
    (BuiltIn::CullDistance, Purpose::CullDistances),
];

/// Flattens arrays, matrices and structs at a location into one location per scalar or vector.
///
/// ```wgsl
/// // before
/// @fragment fn fs(@location(2) taps: array<vec2f, 2>, @builtin(clip_distances) d: array<f32, 1>)
///
/// // after
/// var<private> clip_distances: array<f32, 1>;
/// @fragment fn fs(@location(2) taps_0: vec2f, @location(3) taps_1: vec2f) {
///     fs_inner(array(taps_0, taps_1), clip_distances);
/// }
/// ```
///
/// An integer varying becomes `flat`. A fragment stage's clip and cull distances are added to
/// `parked`, for [`clip_distances`](super::clip_distances) to fill. Entry points that need none of
/// this are left alone.
///
/// The module's handles must be valid, but its entry points' interfaces need not be.
pub fn legalize(module: &mut Module, parked: &mut Parked) -> Result<()> {
    let mut stages = Vec::new();
    for (index, entry_point) in module.entry_points.iter().enumerate() {
        if !is_wrappable(entry_point.stage) {
            continue;
        }
        let interface = Interface::of(module, entry_point)?;
        let mut to_park = Vec::new();
        for (builtin, purpose) in DISTANCES {
            interface.output(builtin).map(check_distances).transpose()?;
            if let (Some(leaf), ShaderStage::Fragment) =
                (interface.input(builtin), entry_point.stage)
            {
                check_distances(leaf)?;
                to_park.push((builtin, purpose, leaf.clone()));
            }
        }
        if !interface.is_verbatim || !to_park.is_empty() {
            stages.push((index, interface, to_park));
        }
    }

    for (index, interface, to_park) in stages {
        edit_wrapper(module, index, interface, |b, wrapper| {
            for (builtin, purpose, leaf) in to_park {
                let global = b.with_module(|module| {
                    let ty = leaf.ty.intern(module);
                    parked.park(module, purpose, builtin_name(builtin), ty)
                });
                // Later diagnostics about the input find its place in this load.
                b.set_span(leaf.span);
                wrapper.supply(builtin, b.load(b.global(global)));
            }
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
