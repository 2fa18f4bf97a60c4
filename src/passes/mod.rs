//! The passes, each usable alone on a [`naga::Module`].
//!
//! Every pass takes a valid module and leaves a valid one ([`legalize`] also takes some invalid
//! ones). One that returns an error has changed nothing. A pass that works on one stage finds the
//! module's only entry point of that stage; [`ir::extract`](crate::ir::extract) makes such a
//! module, and also drops what a pass left unused.
//!
//! Where their order matters, it is the order of this list:
//!
//! | Pass | Does |
//! |---|---|
//! | [`legalize`] | flattens arrays, matrices and structs between stages |
//! | [`simplify`] | shares what a function repeats, so that all later steps have less to do |
//! | [`overrides`] | turns overrides into constants |
//! | [`entry_point_io`] | splits an entry point into a flat wrapper and an inner function |
//! | [`parameters`] | declares the struct of values that change per draw |
//! | [`interpolate_at`] | tells SPIR-V input where the samples and the centroid are |
//! | [`clip_distances`] | emulates clip and cull distances, and lets fragments read them |
//! | [`sample_mask`], [`point_size`], [`depth_clamp`] | move pipeline state into the shader |
//! | [`vertex_pulling`] | loads attributes from storage buffers |
//! | [`robustness`] | keeps every index in bounds |
//! | [`array_lengths`] | takes the lengths of runtime-sized arrays from parameters |
//! | [`inverse`] | spells out the inverse of a matrix |

pub mod array_lengths;
pub mod clip_distances;
mod coverage;
pub mod depth_clamp;
pub mod entry_point_io;
pub mod interpolate_at;
pub mod inverse;
pub mod legalize;
pub mod optimize;
pub mod overrides;
pub mod parameters;
mod parked;
pub mod point_size;
pub mod robustness;
pub mod safety;
pub mod sample_mask;
mod sample_positions;
pub(crate) mod side_effects;
pub mod simplify;
pub mod vertex_pulling;

pub use coverage::Multisampling;
pub use parked::{Parked, Purpose};
