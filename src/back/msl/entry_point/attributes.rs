//! How MSL spells the types and attributes of inputs and outputs.

use std::fmt;

use naga::{Binding, BuiltIn, Interpolation, Module, Sampling, Scalar, TypeInner, VectorSize};

use crate::{
    back::msl::scalar_name,
    stage::{ExtraBuiltIn, Port},
};

/// A scalar or a vector.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Numeric(pub(super) Option<VectorSize>, pub(super) Scalar);

impl Numeric {
    /// The type itself, or that of its elements.
    pub(super) fn of(module: &Module, ty: naga::Handle<naga::Type>) -> Result<Self, fmt::Error> {
        match module.types[ty].inner {
            TypeInner::Array { base, .. } => Self::of(module, base),
            ref other => other
                .vector_size_and_scalar()
                .map(|(size, scalar)| Self(size, scalar))
                .ok_or(fmt::Error),
        }
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self(None, scalar) => out.write_str(scalar_name(scalar)),
            Self(Some(size), scalar) => write!(out, "metal::{}{}", scalar_name(scalar), size as u8),
        }
    }
}

/// The attributes of a location between a vertex and a fragment stage.
pub(super) struct Varying<'a>(pub(super) &'a Binding);

impl fmt::Display for Varying<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Binding::Location { location, interpolation, sampling, per_primitive, .. } = *self.0
        else {
            return Err(fmt::Error);
        };
        write!(out, "user(loc{location})")?;
        let perspective = match interpolation {
            _ if per_primitive => return out.write_str(", flat"),
            Some(Interpolation::PerVertex) => return Ok(()),
            Some(Interpolation::Flat) => return out.write_str(", flat"),
            Some(Interpolation::Linear) => "no_perspective",
            Some(Interpolation::Perspective) | None => "perspective",
        };
        out.write_str(match sampling {
            Some(Sampling::Centroid) => ", centroid_",
            Some(Sampling::Sample) => ", sample_",
            _ => ", center_",
        })?;
        out.write_str(perspective)
    }
}

/// The attribute of a builtin. Those that Metal lacks have been refused.
pub(super) fn builtin(port: Port) -> Result<&'static str, fmt::Error> {
    let builtin = match port {
        Port::BuiltIn(builtin) => builtin,
        Port::Extra(ExtraBuiltIn::Layer) => return Ok("render_target_array_index"),
        Port::Extra(ExtraBuiltIn::ViewportIndex) => return Ok("viewport_array_index"),
        _ => return Err(fmt::Error),
    };
    Ok(match builtin {
        BuiltIn::Position { .. } => "position",
        BuiltIn::ViewIndex => "amplification_id",
        BuiltIn::VertexIndex => "vertex_id",
        BuiltIn::InstanceIndex => "instance_id",
        BuiltIn::BaseVertex => "base_vertex",
        BuiltIn::BaseInstance => "base_instance",
        BuiltIn::ClipDistances => "clip_distance",
        BuiltIn::PointSize => "point_size",

        BuiltIn::FrontFacing => "front_facing",
        BuiltIn::PointCoord => "point_coord",
        BuiltIn::PrimitiveIndex => "primitive_id",
        BuiltIn::Barycentric { perspective: true } => "barycentric_coord",
        BuiltIn::Barycentric { perspective: false } => "barycentric_coord, center_no_perspective",
        BuiltIn::SampleIndex => "sample_id",
        BuiltIn::SampleMask => "sample_mask",

        BuiltIn::GlobalInvocationId => "thread_position_in_grid",
        BuiltIn::LocalInvocationId => "thread_position_in_threadgroup",
        BuiltIn::LocalInvocationIndex => "thread_index_in_threadgroup",
        BuiltIn::WorkGroupId => "threadgroup_position_in_grid",
        BuiltIn::WorkGroupSize => "dispatch_threads_per_threadgroup",
        BuiltIn::NumWorkGroups => "threadgroups_per_grid",
        BuiltIn::SubgroupId => "simdgroup_index_in_threadgroup",
        BuiltIn::NumSubgroups => "simdgroups_per_threadgroup",
        BuiltIn::SubgroupSize => "threads_per_simdgroup",
        BuiltIn::SubgroupInvocationId => "thread_index_in_simdgroup",
        _ => return Err(fmt::Error),
    })
}
