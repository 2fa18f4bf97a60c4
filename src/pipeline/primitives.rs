//! Puts the stages that emulate tessellation and geometry stages into a program.

use naga::ShaderStage;

use super::{
    Inspector, State,
    program::{Duty, Program, ProgramStage},
};
use crate::{
    Error, ErrorKind, PrimitiveEntry, Result,
    reflection::Steps,
    stage::PrimitiveKind,
    tessellation::{self, Emulation, Source, Sources},
};

/// The entry points between a pipeline's vertex stage and its rasterizer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PrimitiveEntries<'a> {
    /// The control stage and the evaluation stage.
    pub(super) tessellation: Option<[PrimitiveEntry<'a>; 2]>,
    pub(super) geometry: Option<PrimitiveEntry<'a>>,
}

impl<'a> PrimitiveEntries<'a> {
    pub(crate) fn iter(self) -> impl Iterator<Item = PrimitiveEntry<'a>> + Clone {
        self.tessellation.into_iter().flatten().chain(self.geometry)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.iter().next().is_none()
    }

    fn extract(self, state: &State) -> Result<Sources<'a>> {
        let extract = |entry: PrimitiveEntry<'a>, kind: PrimitiveKind, vertices| {
            if entry.kind() != kind {
                let message = format!(
                    "`{}` is a {} stage, where a {kind} stage is needed",
                    entry.name(),
                    entry.kind()
                );
                return Err(Error::new(ErrorKind::EntryPoint, message));
            }
            Ok(Source::new(entry.extract(&state.overrides, vertices)?, kind, entry.shader()))
        };
        let tessellation = self.tessellation.map(|[control, evaluation]| {
            let control =
                extract(control, PrimitiveKind::Control, state.primitives.patch_control_points)?;
            let points =
                control.stage.modes.output_vertices.or(state.primitives.output_control_points);
            Ok([control, extract(evaluation, PrimitiveKind::Evaluation, points)?])
        });
        Ok(Sources {
            tessellation: tessellation.transpose()?,
            geometry: self
                .geometry
                .map(|entry| extract(entry, PrimitiveKind::Geometry, None))
                .transpose()?,
        })
    }

    /// Inserts their stages behind the vertex stage of `program`. Without any, this does nothing.
    pub(super) fn emulate(
        self,
        program: &mut Program<'a>,
        state: &State,
        inspector: Option<Inspector<'a>>,
    ) -> Result<Option<Steps>> {
        let Some((vertex, rest)) = program.split_first_mut() else { return Ok(None) };
        let fragment = rest.first_mut().map(|stage| {
            let shader = stage.shader;
            (stage.stage_mut(), shader)
        });
        let emulation =
            tessellation::emulate(vertex.stage_mut(), &self.extract(state)?, fragment, state)?;
        let Some(Emulation { vertex_kernel, stages, steps }) = emulation else { return Ok(None) };

        vertex.duty = Duty::Fetch(vertex_kernel);
        let generated = stages.into_iter().map(|(stage, shader)| {
            let mut stage = ProgramStage::new(stage, shader, inspector);
            if stage.is(ShaderStage::Vertex) {
                stage.duty = Duty::Rasterize;
            }
            stage
        });
        program.splice(1..1, generated);
        // Each has been given the whole library, of which it needs a part.
        for stage in program.iter_mut().filter(|stage| !stage.is(ShaderStage::Fragment)) {
            stage.has_dead_code = true;
        }
        Ok(Some(steps))
    }
}
