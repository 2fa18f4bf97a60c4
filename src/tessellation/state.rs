//! The pipeline state of tessellation and geometry stages.

pub use super::tessellator::{Domain, DomainOrigin, Spacing, Winding};
pub use crate::stage::GeometryOutput;

/// What only a pipeline with tessellation or geometry stages needs.
///
/// SPIR-V declares most of this itself, and a value here that contradicts it is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, rename_all = "camelCase")
)]
pub struct PrimitiveState {
    /// The vertices of a patch, from 1 to 32. By default the length of a WGSL control stage's input.
    pub patch_control_points: Option<u32>,
    /// The control points that the control stage gives. By default as many as it takes.
    pub output_control_points: Option<u32>,
    /// The shape that is subdivided.
    pub domain: Option<Domain>,
    /// By default [`Spacing::Equal`].
    pub spacing: Option<Spacing>,
    /// By default [`Winding::CounterClockwise`].
    pub winding: Option<Winding>,
    /// Whether tessellation makes points, in place of triangles or lines.
    pub point_mode: bool,
    /// What the winding is relative to.
    pub domain_origin: DomainOrigin,
    /// What the geometry stage emits.
    pub geometry_output: Option<GeometryOutput>,
    /// How often the geometry stage runs for each primitive. By default once.
    pub geometry_invocations: Option<u32>,
}
