//! Decides, for a whole pipeline, how clip and cull distances get from one stage to the other.

use naga::{Binding, BuiltIn, Sampling, ShaderStage, TypeInner, valid::Capabilities};

use super::{ClipMode, Stages, State, program::ProgramStage};
use crate::{
    Result, Shader,
    back::Traits,
    passes::clip_distances::{
        Carriers, Counts, Link, LinkConfig, Locations, Mode, count_distances,
    },
    stage::Leaf,
};

/// What the two halves of the pass are given.
pub(super) struct Distances {
    pub(super) link: Link,
    pub(super) clip_sampling: Sampling,
}

/// `None` if no stage has anything to do with distances.
pub(super) fn plan(
    given: Stages<'_>,
    stages: &[ProgramStage<'_>],
    state: &State,
    target: Traits<'_>,
) -> Result<Option<Distances>> {
    let find = |kind| stages.iter().rfind(|stage| stage.is(kind));
    let (vertex, fragment) = (find(ShaderStage::Vertex), find(ShaderStage::Fragment));
    let count = |stage: &ProgramStage<'_>| Counts::of(stage.interface());
    let written =
        vertex.filter(|_| state.clip.mode != ClipMode::Ignore).map(count).unwrap_or_default();
    let read = fragment.map(count).unwrap_or_default();

    let (written, read) = match (given, vertex, fragment) {
        (Stages::Alone(_), Some(vertex), _) => {
            (written, read_by_partners(vertex.shader, written, state)?)
        }
        (Stages::Alone(_), _, Some(fragment)) if state.clip.mode != ClipMode::Ignore => (
            state.clip.counts.map_or_else(|| written_by_partners(fragment.shader, read), Ok)?,
            read,
        ),
        _ => (written, read),
    };
    let padded_to = match (given, vertex.or(fragment)) {
        (Stages::Alone(_), Some(stage)) => padding(stage, written, read, state)?,
        _ => Counts::default(),
    };
    if [written, read, padded_to] == [Counts::default(); 3] {
        return Ok(None);
    }

    let outputs = vertex.map_or(&[][..], |stage| &stage.interface().outputs);
    let inputs = fragment.map(|stage| stage.interface());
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
        padded_to,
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
        let error = match state.clip.mode {
            ClipMode::Ignore => error.note("the clip mode is `ignore`, so none are passed on"),
            _ => error,
        };
        vertex.iter().fold(error, |error, vertex| vertex.shader.locate(error))
    })?;
    if link.counts() == Counts::default() && *link.carriers() == Carriers::default() {
        return Ok(None);
    }
    let per_sample = link.emulates_clipping() && inputs.is_some_and(|each| each.runs_per_sample());
    Ok(Some(Distances {
        link,
        clip_sampling: if per_sample { Sampling::Sample } else { Sampling::Center },
    }))
}

/// What a separately compiled vertex stage carries for a fragment stage to read: what one in its
/// shader reads, and its clip distances if the caller names locations for them.
fn read_by_partners(shader: &Shader, written: Counts, state: &State) -> Result<Counts> {
    let mut read = Counts::default();
    if written != Counts::default() {
        for each in counts_of_each(shader, ShaderStage::Fragment)? {
            read.clip = if each.clip > 0 { written.clip } else { read.clip };
            read.cull = if each.cull > 0 { written.cull } else { read.cull };
        }
    }
    Ok(Counts {
        clip: if state.clip.locations.is_some() { written.clip } else { read.clip },
        ..read
    })
}

/// What a separately compiled fragment stage expects: what it reads, or else what all vertex stages
/// of its shader write.
fn written_by_partners(shader: &Shader, read: Counts) -> Result<Counts> {
    let written = written_by_each(shader)?;
    let agreed = written
        .first()
        .copied()
        .filter(|first| written.iter().all(|each| each == first))
        .unwrap_or_default();
    let or_agreed = |read, agreed| if read > 0 { read } else { agreed };
    Ok(Counts { clip: or_agreed(read.clip, agreed.clip), cull: or_agreed(read.cull, agreed.cull) })
}

/// What the vertex stages of `shader` write. Empty if none can write anything.
fn written_by_each(shader: &Shader) -> Result<Vec<Counts>> {
    if !declares_distances(shader.module()) {
        return Ok(Vec::new());
    }
    counts_of_each(shader, ShaderStage::Vertex)
}

fn counts_of_each(shader: &Shader, kind: ShaderStage) -> Result<Vec<Counts>> {
    let entries = shader.entries().filter(|entry| entry.stage() == kind);
    entries.map(|entry| count_distances(shader.module(), entry.entry_point)).collect()
}

/// The planes that a separately compiled stage carries, whatever its own are, so that it matches
/// each stage that it may be paired with.
fn padding(
    stage: &ProgramStage<'_>,
    written: Counts,
    read: Counts,
    state: &State,
) -> Result<Counts> {
    let has = |kind| stage.shader.entries().any(|entry| entry.stage() == kind);
    match (state.clip.mode, state.clip.counts) {
        (ClipMode::Ignore, _) => return Ok(Counts::default()),
        (_, Some(given)) => return Ok(given),
        (ClipMode::Emulate, _)
            if read.clip == 0 && !(has(ShaderStage::Vertex) && has(ShaderStage::Fragment)) => {}
        _ => {
            let most = |a: Counts, b: Counts| Counts {
                clip: a.clip.max(b.clip),
                cull: a.cull.max(b.cull),
            };
            return Ok(written_by_each(stage.shader)?.into_iter().fold(Counts::default(), most));
        }
    }

    // The partner is in another shader. It can have as many planes as there is room for here.
    let interface = stage.interface();
    let varyings =
        if stage.is(ShaderStage::Vertex) { &interface.outputs } else { &interface.inputs };
    let is_free = |location: &u32| !varyings.iter().any(|leaf| leaf.locations().contains(location));
    let carriers = match &state.clip.locations {
        Some(named) if written.cull == 0 => named.len(),
        Some(_) => 0,
        None => (0..state.max_inter_stage_variables).rev().take(2).take_while(is_free).count(),
    };
    Ok(Counts { clip: 4 * carriers.min(2) as u32, cull: 0 })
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
