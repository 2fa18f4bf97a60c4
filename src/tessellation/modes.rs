//! Merges the execution modes of the stages with the pipeline's state, and checks them.

use std::{fmt::Debug, ops::RangeInclusive};

use wgpu_types::PrimitiveTopology;

use super::{
    Source,
    state::{GeometryOutput, PrimitiveState, Spacing, Winding},
    tessellator::Modes,
};
use crate::{
    Error, ErrorKind, Result,
    limits::{MAX_EMITTED_VERTICES, MAX_GEOMETRY_INVOCATIONS, MAX_PATCH_POINTS},
    shader::Language,
};

/// How patches are tessellated.
#[derive(Clone, Copy, Debug)]
pub(super) struct TessellationModes {
    pub(super) modes: Modes,
    pub(super) input_points: u32,
    pub(super) output_points: u32,
}

impl TessellationModes {
    /// Where both stages declare a mode, the control stage's holds: Slang writes `SpacingEqual` on
    /// every evaluation stage.
    pub(super) fn of(
        control: &Source<'_>,
        evaluation: &Source<'_>,
        state: &PrimitiveState,
    ) -> Result<Self> {
        let (first, second) = (control.stage.modes, evaluation.stage.modes);
        // SPIR-V's input arrays have room for any patch.
        let declared = control.input_length().filter(|_| control.shader.language == Language::Wgsl);
        let input_points = required(
            state.patch_control_points.or(declared),
            "tessellation",
            "patchControlPoints",
        )?;
        let output_points = agreed(
            first.output_vertices.or(second.output_vertices),
            state.output_control_points,
            "outputControlPoints",
        )?;
        let output_points = output_points.unwrap_or(input_points);
        control.require_room(within(
            input_points,
            1..=MAX_PATCH_POINTS,
            "control points in a patch",
        )?)?;
        evaluation.require_room(within(
            output_points,
            1..=MAX_PATCH_POINTS,
            "control points in a patch",
        )?)?;

        let domain = agreed(first.domain.or(second.domain), state.domain, "domain")?;
        let spacing = agreed(first.spacing.or(second.spacing), state.spacing, "spacing")?;
        let winding = agreed(first.winding.or(second.winding), state.winding, "winding")?;
        let modes = Modes {
            domain: required(domain, "tessellation", "domain")?,
            spacing: spacing.unwrap_or(Spacing::Equal),
            winding: winding.unwrap_or(Winding::CounterClockwise),
            origin: state.domain_origin,
            point_mode: first.point_mode || second.point_mode || state.point_mode,
        };
        Ok(Self { modes, input_points, output_points })
    }
}

/// What a geometry stage takes and emits.
#[derive(Clone, Copy, Debug)]
pub(super) struct GeometryModes {
    pub(super) input_corners: u32,
    pub(super) output_corners: u32,
    pub(super) most_emitted: u32,
    pub(super) invocations: u32,
}

impl GeometryModes {
    /// `fed_corners` are those of the primitives that it is fed, without adjacency, if they are known.
    pub(super) fn of(
        geometry: &Source<'_>,
        fed_corners: Option<u32>,
        state: &PrimitiveState,
    ) -> Result<Self> {
        let modes = geometry.stage.modes;
        let input_corners =
            modes.input_vertices.or(geometry.input_length()).or(fed_corners).unwrap_or(3);
        let (name, corners) = (&geometry.description, without_adjacency(input_corners));
        if let Some(fed) = fed_corners.filter(|&fed| fed != corners) {
            let message =
                format!("{name} takes {}, but is fed {}", primitives(corners), primitives(fed));
            return Err(Error::new(ErrorKind::PipelineState, message));
        }
        let output = agreed(modes.output, state.geometry_output, "output")?;
        let invocations = agreed(modes.invocations, state.geometry_invocations, "invocations")?;
        let most_emitted = geometry.emitted_length().or(modes.output_vertices).unwrap_or(1);
        Ok(Self {
            input_corners,
            output_corners: match required(output, "geometry", "output")? {
                GeometryOutput::Points => 1,
                GeometryOutput::LineStrip => 2,
                GeometryOutput::TriangleStrip => 3,
            },
            most_emitted: within(
                most_emitted,
                1..=MAX_EMITTED_VERTICES,
                "vertices out of a geometry stage",
            )?,
            invocations: within(
                invocations.unwrap_or(1),
                1..=MAX_GEOMETRY_INVOCATIONS,
                "invocations of a geometry stage",
            )?,
        })
    }

    /// The most primitives that one invocation can emit, but at least one.
    pub(super) fn most_primitives(self) -> u32 {
        (self.most_emitted + 1).saturating_sub(self.output_corners).max(1)
    }
}

pub(super) fn without_adjacency(corners: u32) -> u32 {
    if corners > 3 { corners / 2 } else { corners }
}

pub(super) fn corners_of(topology: PrimitiveTopology) -> u32 {
    match topology {
        PrimitiveTopology::PointList => 1,
        PrimitiveTopology::LineList | PrimitiveTopology::LineStrip => 2,
        PrimitiveTopology::TriangleList | PrimitiveTopology::TriangleStrip => 3,
    }
}

fn primitives(corners: u32) -> &'static str {
    match corners {
        1 => "points",
        2 => "lines",
        _ => "triangles",
    }
}

fn agreed<T: PartialEq + Debug>(
    declared: Option<T>,
    given: Option<T>,
    key: &str,
) -> Result<Option<T>> {
    match (declared, given) {
        (Some(declared), Some(given)) if declared != given => Err(Error::new(
            ErrorKind::PipelineState,
            format!("the pipeline's `{key}` is {given:?}, and the shader declares {declared:?}"),
        )
        .note("leave it out of the pipeline's state")),
        (declared, given) => Ok(declared.or(given)),
    }
}

fn required<T>(value: Option<T>, table: &str, key: &str) -> Result<T> {
    value.ok_or_else(|| {
        Error::new(ErrorKind::PipelineState, format!("the {table} stages need a value for `{key}`"))
            .note(format!("give it in `PrimitiveState`, or under `[{table}]` in the pipeline file"))
    })
}

fn within(value: u32, range: RangeInclusive<u32>, what: &str) -> Result<u32> {
    if range.contains(&value) {
        return Ok(value);
    }
    let message =
        format!("there are {value} {what}, and {} to {} are possible", range.start(), range.end());
    Err(Error::new(ErrorKind::Limit, message))
}
