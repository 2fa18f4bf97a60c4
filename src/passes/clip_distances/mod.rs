//! Clip and cull distances, on targets that lack them and in fragment stages that read them.
//!
//! What a target cannot do itself travels in *carriers*: varyings of four distances each. The two
//! stages agree on them through a [`Link`]. Then [`write_distances`] edits the vertex stage and
//! [`read_distances`] the fragment stage, in either order and in the same module or not.

mod fragment;
mod link;
mod planes;
mod vertex;

use naga::{ArraySize, BuiltIn, Module, ShaderStage, TypeInner};

pub use fragment::{FragmentConfig, read_distances};
pub use link::{Carriers, Counts, Link, LinkConfig, Locations, Mode};
pub(crate) use planes::find_member;
pub use planes::{Mask, Planes};
pub use vertex::{VertexConfig, hide_distances, write_distances};

use super::{Parked, Purpose, entry_point_io::Interface};
use crate::Result;

/// What [`write_distances`] or [`read_distances`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The distances that the stage writes, or reads.
    pub counts: Counts,
    /// The locations that it gained.
    pub carriers: Carriers,
    /// What became of the mask of enabled planes.
    pub mask: Mask,
}

/// How many distances `entry_point`, one of `module`'s, writes or (in a fragment stage) reads.
///
/// `parked` is the record from [`legalize`](super::legalize::legalize). A legalized module with
/// several fragment stages must have the one in question [extracted](crate::ir::extract) first.
pub fn count_distances(
    module: &Module,
    entry_point: &naga::EntryPoint,
    parked: &Parked,
) -> Result<Counts> {
    let interface = Interface::of(module, entry_point)?;
    let count = |builtin, purpose| {
        let declared =
            interface.output(builtin).or(interface.input(builtin)).and_then(|leaf| leaf.ty.length);
        let parked =
            parked.find(module, purpose).filter(|_| entry_point.stage == ShaderStage::Fragment);
        let parked = parked.and_then(|global| {
            match module.types[module.global_variables[global].ty].inner {
                TypeInner::Array { size: ArraySize::Constant(length), .. } => Some(length),
                _ => None,
            }
        });
        declared.or(parked).map_or(0, u32::from)
    };
    Ok(Counts {
        clip: count(BuiltIn::ClipDistances, Purpose::ClipDistances),
        cull: count(BuiltIn::CullDistance, Purpose::CullDistances),
    })
}
