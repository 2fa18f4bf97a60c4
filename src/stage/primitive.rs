//! Tessellation and geometry stages, which naga has no entry points for.
//!
//! Whatever its language, such a stage is read as an ordinary function with flat arguments, which
//! returns a struct of flat outputs.

use std::fmt;

use naga::{Function, Handle, Module, Type};

use super::{
    Leaf,
    composites::{self, Returned},
};
use crate::{
    ir::{Builder, Value},
    tessellation::tessellator::{Domain, Spacing, Winding},
};

/// A stage between the vertex stage and the rasterizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PrimitiveKind {
    /// A tessellation control stage, or hull shader.
    Control,
    /// A tessellation evaluation stage, or domain shader.
    Evaluation,
    /// A geometry stage.
    Geometry,
}

impl fmt::Display for PrimitiveKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Control => "tessellation control",
            Self::Evaluation => "tessellation evaluation",
            Self::Geometry => "geometry",
        })
    }
}

/// A tessellation or geometry stage, copied out of its shader.
#[derive(Clone, Debug)]
pub(crate) struct PrimitiveStage {
    pub(crate) name: String,
    /// Valid, with no entry point and no override.
    pub(crate) module: Module,
    pub(crate) function: Handle<Function>,
    /// What each argument is.
    pub(crate) inputs: Vec<PrimitiveInput>,
    /// What each member of the result is.
    pub(crate) outputs: Vec<PrimitiveOutput>,
    pub(crate) modes: ExecutionModes,
}

/// An argument of a [`PrimitiveStage`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PrimitiveInput {
    /// An array with one output of the previous stage for each vertex. It may be longer than the
    /// patch.
    Vertices(Leaf),
    /// A per-patch output of the control stage.
    Patch(Leaf),
    /// A `vec4<f32>`.
    OuterLevels,
    /// A `vec2<f32>`.
    InnerLevels,
    /// A `vec3<f32>`.
    TessCoord,
    /// A `u32`.
    PrimitiveId,
    /// A `u32`.
    InvocationId,
    /// A `u32`.
    PatchVertices,
}

/// A member of the result of a [`PrimitiveStage`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PrimitiveOutput {
    /// An output of the invocation's own control point, or of the evaluated vertex.
    Vertex(Leaf),
    /// A per-patch output, as control invocation 0 returns it.
    Patch(Leaf),
    /// A `vec4<f32>`, as control invocation 0 returns it.
    OuterLevels,
    /// A `vec2<f32>`, as control invocation 0 returns it.
    InnerLevels,
    /// An array with one output for each vertex that a geometry stage may emit.
    Emitted(Leaf),
    /// A `u32`: the number of emitted vertices. More than the arrays hold counts as all of them.
    EmittedCount,
    /// An array of `bool`: whether a strip ends with each emitted vertex. Without it, they are one
    /// strip.
    StripEnds,
}

/// What a stage itself declares. `None` is left to the other stage, or to the pipeline's state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ExecutionModes {
    /// The control points that a control stage gives, or the most vertices that a geometry stage
    /// emits.
    pub(crate) output_vertices: Option<u32>,
    pub(crate) domain: Option<Domain>,
    pub(crate) spacing: Option<Spacing>,
    pub(crate) winding: Option<Winding>,
    pub(crate) point_mode: bool,
    /// The vertices of a geometry stage's input primitive: 1, 2 or 3, or with adjacency 4 or 6.
    pub(crate) input_vertices: Option<u32>,
    pub(crate) output: Option<GeometryOutput>,
    /// How often a geometry stage runs for each primitive.
    pub(crate) invocations: Option<u32>,
}

/// What a geometry stage emits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum GeometryOutput {
    /// Points.
    Points,
    /// Strips of lines.
    LineStrip,
    /// Strips of triangles.
    TriangleStrip,
}

/// A struct of varyings, from the values of its leaves in the order of declaration.
pub(crate) fn from_leaves(b: &Builder<'_>, ty: Handle<Type>, leaves: &[Value]) -> Value {
    composites::assemble(b, ty, None, &mut leaves.iter()).unwrap_or_else(|| b.zero(ty))
}

/// The reverse of [`from_leaves`].
pub(crate) fn into_leaves(b: &Builder<'_>, ty: Handle<Type>, value: Value) -> Vec<Value> {
    let mut leaves = Vec::new();
    composites::disassemble(b, Returned::Whole(value), ty, None, &mut leaves);
    leaves
}
