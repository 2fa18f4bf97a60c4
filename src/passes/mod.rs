//! The passes that can be used alone, on a [`naga::Module`].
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
//! | [`simplify`] | shares repeated expressions, so that all later steps have less to do |
//! | [`overrides`] | turns overrides into constants |
//! | [`optimize`] | folds constants and removes dead code |
//! | [`entry_point_io`] | splits an entry point into a flat wrapper and an inner function |
//! | [`parameters`] | declares the struct of values that change per draw |
//! | [`clip_distances`] | emulates clip and cull distances, and lets fragments read them |
//! | [`vertex_pulling`] | loads attributes from storage buffers |
//! | [`robustness`] | keeps every index in bounds |
//! | [`safety`] | bounds loops, checks divisions and zeroes workgroup memory, where each is needed |
//! | [`array_lengths`] | takes the lengths of runtime-sized arrays from the runtime parameters |

pub mod array_lengths;
pub mod clip_distances;
pub(crate) mod clip_space;
mod coverage;
pub(crate) mod demotion;
pub(crate) mod depth_clamp;
pub mod entry_point_io;
pub(crate) mod interpolate_at;
pub(crate) mod inverse;
pub mod legalize;
pub mod optimize;
pub mod overrides;
pub mod parameters;
pub(crate) mod point_size;
pub mod robustness;
pub mod safety;
pub(crate) mod sample_mask;
mod sample_positions;
pub mod simplify;
pub mod vertex_pulling;

pub use coverage::Multisampling;
