//! The execution modes of tessellation and geometry stages.

use rspirv::spirv::ExecutionMode as Mode;

use crate::{
    Result,
    front::spirv::{
        binary::Entry,
        errors::{malformed, too_large, unsupported},
    },
    limits::{MAX_EMITTED_VERTICES, MAX_PATCH_POINTS},
    stage::primitive::{ExecutionModes, GeometryOutput, PrimitiveKind},
    tessellation::tessellator::{Domain, Spacing, Winding},
};

pub(super) fn read(entry: &Entry, kind: PrimitiveKind) -> Result<ExecutionModes> {
    let is_geometry = kind == PrimitiveKind::Geometry;
    let mut modes = ExecutionModes { invocations: is_geometry.then_some(1), ..Default::default() };
    for &(mode, ref operands) in &entry.modes {
        match (mode, operands.as_slice(), is_geometry) {
            (Mode::Xfb, ..) => return Err(unsupported("transform feedback")),
            (Mode::OutputVertices | Mode::Invocations, [0], _) => {
                return Err(malformed(format!("the `{mode:?}` of `{}` is zero", entry.name)));
            }
            (Mode::OutputVertices, &[count], _) => {
                let (limit, what) = match kind {
                    PrimitiveKind::Geometry => {
                        (MAX_EMITTED_VERTICES, "vertices out of a geometry stage")
                    }
                    _ => (MAX_PATCH_POINTS, "control points in a patch"),
                };
                if count > limit {
                    return Err(too_large(what, limit as usize));
                }
                modes.output_vertices = Some(count);
            }

            (Mode::Triangles, _, false) => modes.domain = Some(Domain::Triangles),
            (Mode::Quads, _, false) => modes.domain = Some(Domain::Quads),
            (Mode::Isolines, _, false) => modes.domain = Some(Domain::Isolines),
            (Mode::SpacingEqual, _, false) => modes.spacing = Some(Spacing::Equal),
            (Mode::SpacingFractionalEven, _, false) => {
                modes.spacing = Some(Spacing::FractionalEven)
            }
            (Mode::SpacingFractionalOdd, _, false) => modes.spacing = Some(Spacing::FractionalOdd),
            (Mode::VertexOrderCw, _, false) => modes.winding = Some(Winding::Clockwise),
            (Mode::VertexOrderCcw, _, false) => modes.winding = Some(Winding::CounterClockwise),
            (Mode::PointMode, _, false) => modes.point_mode = true,

            (Mode::Invocations, &[count], true) => modes.invocations = Some(count),
            (Mode::InputPoints, _, true) => modes.input_vertices = Some(1),
            (Mode::InputLines, _, true) => modes.input_vertices = Some(2),
            (Mode::Triangles, _, true) => modes.input_vertices = Some(3),
            (Mode::InputLinesAdjacency, _, true) => modes.input_vertices = Some(4),
            (Mode::InputTrianglesAdjacency, _, true) => modes.input_vertices = Some(6),
            (Mode::OutputPoints, _, true) => modes.output = Some(GeometryOutput::Points),
            (Mode::OutputLineStrip, _, true) => modes.output = Some(GeometryOutput::LineStrip),
            (Mode::OutputTriangleStrip, _, true) => {
                modes.output = Some(GeometryOutput::TriangleStrip)
            }
            _ => {
                return Err(unsupported(format!(
                    "the execution mode `{mode:?}` of a {kind} stage"
                )));
            }
        }
    }
    let is_complete =
        modes.input_vertices.is_some() && modes.output.is_some() && modes.output_vertices.is_some();
    if is_geometry && !is_complete {
        return Err(malformed(format!(
            "the geometry stage `{}` must declare its input primitive, its output primitive and \
             its `OutputVertices`",
            entry.name
        )));
    }
    Ok(modes)
}
