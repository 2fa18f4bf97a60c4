//! Refuses what Metal, or the chosen language version, cannot do, before naga's writer runs.
//!
//! The writer would panic, or write code that Metal's compiler refuses or misreads. It would not
//! point at the source either.

mod code;
mod stage;
mod types;

use naga::{
    Module,
    valid::{Capabilities, ModuleInfo},
};

use crate::{Error, ErrorKind, Place, Result, reflection::StageReflection};

/// What Metal lacks but the validator lets through, because [`language_version`] has a better error.
pub(super) const REFUSED_HERE: Capabilities = Capabilities::FLOAT64
    .union(Capabilities::DRAW_INDEX)
    .union(Capabilities::BUFFER_BINDING_ARRAY)
    .union(Capabilities::BUFFER_BINDING_ARRAY_NON_UNIFORM_INDEXING)
    .union(Capabilities::SUBGROUP_VERTEX_STAGE)
    .union(Capabilities::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Capabilities::RAY_HIT_VERTEX_POSITION)
    .union(Capabilities::RAY_TRACING_PIPELINE)
    .union(Capabilities::RAY_TRACING_INVOCATION_REORDER)
    .union(Capabilities::ACCELERATION_STRUCTURE_BINDING_ARRAY)
    .union(Capabilities::MEMORY_DECORATION_VOLATILE);

pub(super) type Version = (u8, u8);

pub(super) const COLOR_ATTACHMENTS: u32 = 8;

const OLDEST: Version = (2, 0);
const DEFAULT: Version = (2, 4);
pub(super) const DEBUG_PRINTF: Version = (3, 2);

/// The version of MSL to write `module` in: the `chosen` one, or the default or a later one.
pub(super) fn language_version(
    module: &Module,
    info: &ModuleInfo,
    stage: &StageReflection,
    chosen: Option<Version>,
) -> Result<Version> {
    if let Some((major, minor)) = chosen.filter(|&version| version < OLDEST) {
        let error = Error::new(ErrorKind::Unsupported, format!("MSL {major}.{minor} is too old"));
        return Err(error.note(format!("choose {}.{} or later", OLDEST.0, OLDEST.1)));
    }
    let mut language = Language { version: chosen.unwrap_or(DEFAULT), may_rise: chosen.is_none() };
    stage::check(module, stage, &mut language)?;
    types::check(module, info, &mut language)?;
    code::check(module, info, stage.stage, &mut language)?;
    for (version, feature) in crate::intrinsics::msl::versions(module) {
        language.meet(Some(Need::Since(feature, version)), naga::Span::default)?;
    }
    Ok(language.version)
}

/// Something that not every version of MSL can express.
#[derive(Clone, Copy)]
enum Need {
    /// What it is, and the first version that has it.
    Since(&'static str, Version),
    /// What it is, and the way out.
    Never(&'static str, &'static str),
}

const RAY_PIPELINES: Need =
    Need::Never("a ray tracing pipeline", "trace rays with a `ray_query` in a compute stage");
const VERTEX_SUBGROUPS: Need =
    Need::Never("a subgroup of vertices", "use subgroups in a compute or fragment stage");

struct Language {
    version: Version,
    may_rise: bool,
}

impl Language {
    /// Meets `need` if there is one, or fails and points at `place`.
    fn meet<P: Into<Place>>(
        &mut self,
        need: Option<Need>,
        place: impl FnOnce() -> P,
    ) -> Result<()> {
        let (message, way_out) = match need {
            None => return Ok(()),
            Some(Need::Since(_, since)) if since <= self.version || self.may_rise => {
                self.version = since.max(self.version);
                return Ok(());
            }
            Some(Need::Since(what, (major, minor))) => (
                format!("{what} needs MSL {major}.{minor}"),
                format!(
                    "the target is MSL {}.{}: raise its version, or leave it unset",
                    self.version.0, self.version.1
                ),
            ),
            Some(Need::Never(what, way_out)) => {
                (format!("{what} cannot be written in MSL"), way_out.to_owned())
            }
        };
        Err(Error::new(ErrorKind::Unsupported, message).label(place(), "needed here").note(way_out))
    }
}
