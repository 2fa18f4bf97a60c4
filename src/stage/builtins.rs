//! Facts about the builtins of vertex, fragment and compute stages.

use naga::{BuiltIn as B, Scalar, ShaderStage, VectorSize, common::wgsl::TryToWgsl};

use super::LeafType;

/// WGSL's name for `builtin`, or one in its style.
pub fn name(builtin: B) -> &'static str {
    match builtin {
        B::BaseInstance => "base_instance",
        B::BaseVertex => "base_vertex",
        B::CullDistance => "cull_distances",
        B::PointSize => "point_size",
        B::PointCoord => "point_coord",
        B::WorkGroupSize => "workgroup_size",
        other => other.try_to_wgsl().unwrap_or("builtin"),
    }
}

/// The type of `builtin`, or of one element if it is an array.
pub(super) fn ty(builtin: B) -> LeafType {
    match builtin {
        B::Position { .. } => LeafType::vector(Scalar::F32, VectorSize::Quad),
        B::Barycentric { .. } => LeafType::vector(Scalar::F32, VectorSize::Tri),
        B::PointCoord => LeafType::vector(Scalar::F32, VectorSize::Bi),
        B::PointSize | B::FragDepth | B::ClipDistances | B::CullDistance => {
            LeafType::scalar(Scalar::F32)
        }
        B::FrontFacing => LeafType::scalar(Scalar::BOOL),
        B::GlobalInvocationId
        | B::LocalInvocationId
        | B::WorkGroupId
        | B::WorkGroupSize
        | B::NumWorkGroups => LeafType::vector(Scalar::U32, VectorSize::Tri),
        _ => LeafType::scalar(Scalar::U32),
    }
}

/// Whether `builtin` is an input of `stage`.
pub(crate) fn is_input_of(stage: ShaderStage, builtin: B) -> bool {
    use ShaderStage::{Compute, Fragment, Vertex};
    match builtin {
        B::VertexIndex | B::InstanceIndex | B::BaseVertex | B::BaseInstance | B::DrawIndex => {
            stage == Vertex
        }
        B::Position { .. }
        | B::FrontFacing
        | B::PointCoord
        | B::PrimitiveIndex
        | B::Barycentric { .. }
        | B::SampleIndex
        | B::SampleMask => stage == Fragment,
        B::GlobalInvocationId
        | B::LocalInvocationId
        | B::LocalInvocationIndex
        | B::WorkGroupId
        | B::WorkGroupSize
        | B::NumWorkGroups
        | B::NumSubgroups
        | B::SubgroupId => stage == Compute,
        B::ViewIndex => matches!(stage, Vertex | Fragment),
        B::SubgroupSize | B::SubgroupInvocationId => matches!(stage, Fragment | Compute),
        _ => false,
    }
}
