//! Settling, for a whole pipeline, how clip and cull distances get from one stage to the other.

use naga::{Binding, BuiltIn, Sampling, ShaderStage, TypeInner, valid::Capabilities};

use super::{ClipMode, Stages, State, stage::Stage};
use crate::{
    Result, Shader,
    back::Traits,
    passes::{
        Purpose,
        clip_distances::{Counts, Link, LinkConfig, Locations, Mode, count_distances},
        entry_point_io::Leaf,
    },
};

/// What the two halves of the pass are given.
pub(super) struct Distances {
    pub(super) link: Link,
    pub(super) clip_sampling: Sampling,
}

/// `None` if no stage has anything to do with distances.
pub(super) fn plan(
    given: Stages<'_>,
    stages: &[Stage<'_>],
    state: &State,
    target: Traits<'_>,
) -> Result<Option<Distances>> {
    let find = |kind| stages.iter().find(|stage| stage.is(kind));
    let (vertex, fragment) = (find(ShaderStage::Vertex), find(ShaderStage::Fragment));
    let written = vertex
        .filter(|_| state.clip.mode != ClipMode::Ignore)
        .map_or(Ok(Counts::default()), count)?;
    let read = fragment.map_or(Ok(Counts::default()), count)?;

    let (written, read) = match (given, vertex, fragment) {
        (Stages::Alone(_), Some(vertex), _) => {
            (written, read_by_partners(vertex.shader, written, state))
        }
        (Stages::Alone(_), _, Some(fragment)) if state.clip.mode != ClipMode::Ignore => (
            state.clip.counts.map_or_else(|| written_by_partners(fragment.shader, read), Ok)?,
            read,
        ),
        _ => (written, read),
    };
    if written == Counts::default() && read == Counts::default() {
        return Ok(None);
    }

    let outputs =
        vertex.map(Stage::interface).transpose()?.map(|each| each.outputs).unwrap_or_default();
    let inputs = fragment.map(Stage::interface).transpose()?;
    let locations = match (&state.clip.locations, given) {
        (Some(named), _) => Locations::Named(named.clone()),
        (None, Stages::Alone(_)) => Locations::Fixed,
        (None, _) => {
            let leaves = outputs.iter().chain(inputs.iter().flat_map(|each| &each.inputs));
            Locations::Avoiding(leaves.flat_map(Leaf::locations).collect())
        }
    };
    let clip = if state.clip.mode == ClipMode::Emulate { Mode::Emulate } else { Mode::Native };
    let cull = if target.capabilities.contains(Capabilities::CULL_DISTANCE) {
        clip
    } else {
        Mode::Emulate
    };
    let config = LinkConfig {
        written,
        read,
        clip,
        cull,
        locations,
        location_limit: state.max_inter_stage_variables,
    };

    let link = Link::new(&config).map_err(|error| {
        let is_distances = |leaf: &&Leaf| is_distances(Some(&leaf.binding));
        let error = outputs
            .iter()
            .filter(is_distances)
            .fold(error, |error, leaf| error.label(leaf.place(), "written here"));
        vertex.iter().fold(error, |error, vertex| vertex.shader.locate(error))
    })?;
    let per_sample = link.emulates_clipping() && inputs.is_some_and(|each| each.runs_per_sample());
    Ok(Some(Distances {
        link,
        clip_sampling: if per_sample { Sampling::Sample } else { Sampling::Center },
    }))
}

fn count(stage: &Stage<'_>) -> Result<Counts> {
    let parked = stage.shader.parked();
    if !declares_distances(&stage.module) && parked.is_empty() {
        return Ok(Counts::default());
    }
    stage.check(|module| count_distances(module, stage.entry_point(), parked))
}

/// What a lone vertex stage carries for a fragment stage to read: what one in its shader reads, and
/// its clip distances if the caller names locations for them.
fn read_by_partners(shader: &Shader, written: Counts, state: &State) -> Counts {
    let if_read =
        |purpose, count| shader.parked().find(shader.module(), purpose).map_or(0, |_| count);
    let clip = if state.clip.locations.is_some() {
        written.clip
    } else {
        if_read(Purpose::ClipDistances, written.clip)
    };
    Counts { clip, cull: if_read(Purpose::CullDistances, written.cull) }
}

/// What a lone fragment stage expects: what it reads, or else what all vertex stages of its shader
/// write.
fn written_by_partners(shader: &Shader, read: Counts) -> Result<Counts> {
    if !declares_distances(shader.module()) {
        return Ok(read);
    }
    let written: Vec<_> = (shader.entries().filter(|entry| entry.stage() == ShaderStage::Vertex))
        .map(|entry| count_distances(shader.module(), entry.entry_point, shader.parked()))
        .collect::<Result<_>>()?;
    let agreed = written
        .first()
        .copied()
        .filter(|first| written.iter().all(|each| each == first))
        .unwrap_or_default();
    let or_agreed = |read, agreed| if read > 0 { read } else { agreed };
    Ok(Counts { clip: or_agreed(read.clip, agreed.clip), cull: or_agreed(read.cull, agreed.cull) })
}

/// A quick test. A vertex stage also gives a position, so its distances are members of a struct.
fn declares_distances(module: &naga::Module) -> bool {
    module.types.iter().any(|(_, ty)| {
        matches!(&ty.inner, TypeInner::Struct { members, .. } if members.iter().any(|each| is_distances(each.binding.as_ref())))
    })
}

fn is_distances(binding: Option<&Binding>) -> bool {
    matches!(binding, Some(Binding::BuiltIn(BuiltIn::ClipDistances | BuiltIn::CullDistance)))
}
