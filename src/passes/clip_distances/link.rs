//! Which clip and cull distances pass between the stages, and in which varyings.

use std::collections::BTreeSet;

use naga::{Sampling, Scalar, VectorSize};

use crate::{
    Error, ErrorKind, Result,
    limits::{MAX_DISTANCES, MAX_LOCATIONS},
    stage::{Leaf, LeafType},
};

/// How clipping or culling is implemented.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Mode {
    /// By the rasterizer, from the builtin.
    #[default]
    Native,
    /// By the fragment stage, from added varyings: the [`Carriers`].
    Emulate,
}

/// Numbers of distances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Counts {
    /// Of clip distances.
    pub clip: u32,
    /// Of cull distances.
    pub cull: u32,
}

/// The locations of the carriers: the varyings that are added to pass distances to the fragment
/// stage. Each is a `vec4<f32>` for four planes, padded with 1.0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
pub struct Carriers {
    /// The clip distances.
    pub clip: Vec<u32>,
    /// 0.0 where a vertex's cull distance is negative, else 1.0.
    pub cull_flags: Vec<u32>,
    /// The cull distances, for a fragment stage that reads them.
    pub cull: Vec<u32>,
}

/// How carriers get their locations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Locations {
    /// The lowest ones that are not among these, which the two stages use.
    Avoiding(BTreeSet<u32>),
    /// Counted down from the limit *n*, for separately compiled stages: clip distances at
    /// *n* − 1 and *n* − 2, cull flags at *n* − 3 and *n* − 4, cull distances at *n* − 5 and *n* − 6.
    /// In WebGPU, native clip distances take up *n* − 1, and *n* − 2 too if there are more than
    /// four. Their carriers are then at *n* − 2, or else at *n* − 7 and *n* − 8.
    Fixed,
    /// These, in the order of the fields of [`Carriers`].
    Named(Vec<u32>),
}

/// The input of [`Link::new`].
#[derive(Clone, Debug)]
pub struct LinkConfig {
    /// The distances that the vertex stage writes.
    pub written: Counts,
    /// The distances that the fragment stage reads.
    pub read: Counts,
    /// Emulated distances get carriers for at least this many planes, so that a separately compiled
    /// stage matches any other stage that has no more. The extra planes hold 1.0.
    pub padded_to: Counts,
    /// How clipping is implemented.
    pub clip: Mode,
    /// How culling is implemented.
    pub cull: Mode,
    /// How carriers get their locations.
    pub locations: Locations,
    /// The number of locations that the device has between stages.
    pub location_limit: u32,
}

/// Which distances pass from the vertex to the fragment stage, and at which locations.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "UncheckedLink")
)]
pub struct Link {
    counts: Counts,
    clip: Mode,
    cull: Mode,
    carriers: Carriers,
}

/// A [`Link`] as it is deserialized.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct UncheckedLink {
    counts: Counts,
    clip: Mode,
    cull: Mode,
    carriers: Carriers,
}

#[cfg(feature = "serde")]
impl TryFrom<UncheckedLink> for Link {
    type Error = &'static str;

    fn try_from(link: UncheckedLink) -> Result<Self, Self::Error> {
        let UncheckedLink { counts, clip, cull, carriers } = link;
        let fits = |locations: &[u32], count: u32| {
            let lengths = count.div_ceil(4) as usize..=MAX_DISTANCES.div_ceil(4) as usize;
            (locations.is_empty() || lengths.contains(&locations.len()))
                && locations.iter().all(|&location| location < MAX_LOCATIONS)
        };
        let is_valid = counts.clip.saturating_add(counts.cull) <= MAX_DISTANCES
            && fits(&carriers.clip, counts.clip)
            && fits(&carriers.cull_flags, counts.cull)
            && fits(&carriers.cull, counts.cull);
        is_valid
            .then_some(Self { counts, clip, cull, carriers })
            .ok_or("the clip and cull distances do not match their varyings")
    }
}

impl Link {
    /// Fails if there are over eight distances, if the stages disagree, or if locations run out.
    pub fn new(config: &LinkConfig) -> Result<Self> {
        let LinkConfig { written, read, padded_to, clip, cull, .. } = *config;
        if written.clip.saturating_add(written.cull) > MAX_DISTANCES {
            let message = format!(
                "there are {} clip and {} cull distances, and at most {MAX_DISTANCES} are possible together",
                written.clip, written.cull
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        check_agreement(written, read)?;

        let carriers_for = |count: u32, needed: bool| if needed { count.div_ceil(4) } else { 0 };
        let emulated = |count: u32, least: u32, mode| {
            carriers_for(count.max(least.min(MAX_DISTANCES)), mode == Mode::Emulate)
        };
        let wanted = [
            emulated(written.clip, padded_to.clip, clip)
                .max(carriers_for(written.clip, read.clip > 0)),
            emulated(written.cull, padded_to.cull, cull),
            carriers_for(written.cull, read.cull > 0),
        ];
        let [clip_carriers, cull_flags, cull_carriers] = allocate(wanted, config)?;
        let carriers = Carriers { clip: clip_carriers, cull_flags, cull: cull_carriers };
        Ok(Self { counts: written, clip, cull, carriers })
    }

    /// The distances that the vertex stage writes.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The varyings that the vertex stage gains, and the fragment stage reads.
    pub fn carriers(&self) -> &Carriers {
        &self.carriers
    }

    /// Whether the fragment stage clips.
    pub fn emulates_clipping(&self) -> bool {
        self.clip == Mode::Emulate && !self.carriers.clip.is_empty()
    }

    /// Whether the fragment stage culls.
    pub fn emulates_culling(&self) -> bool {
        !self.carriers.cull_flags.is_empty()
    }

    /// Whether the fragment stage clips or culls, and so must exist and may discard.
    pub fn drops_fragments(&self) -> bool {
        self.emulates_clipping() || self.emulates_culling()
    }

    /// Checks that none of a stage's `leaves` is where a carrier goes.
    pub(super) fn check_free(&self, leaves: &[Leaf]) -> Result<()> {
        let Carriers { clip, cull_flags, cull } = &self.carriers;
        for location in clip.iter().chain(cull_flags).chain(cull) {
            if let Some(leaf) = leaves.iter().find(|leaf| leaf.locations().contains(location)) {
                let message =
                    format!("`@location({location})` is needed to carry clip or cull distances");
                return Err(Error::new(ErrorKind::Interface, message)
                    .label(leaf.place(), "but is taken here")
                    .note("name free locations for the distances (`locations` under `[clip]`)"));
            }
        }
        Ok(())
    }
}

/// The leaves of the carriers at `locations`, called `name_0`, `name_1`.
pub(super) fn carrier_leaves(name: &str, locations: &[u32], sampling: Sampling) -> Vec<Leaf> {
    let ty = LeafType::vector(Scalar::F32, VectorSize::Quad);
    let leaf =
        |(index, &location)| Leaf::varying(format!("{name}_{index}"), ty, location, sampling);
    locations.iter().enumerate().map(leaf).collect()
}

/// Checks that a fragment stage reads either none of a kind of distances, or all that there are.
pub(super) fn check_agreement(written: Counts, read: Counts) -> Result<()> {
    let kinds = [("clip", written.clip, read.clip), ("cull", written.cull, read.cull)];
    match kinds.into_iter().find(|&(_, written, read)| read > 0 && read != written) {
        None => Ok(()),
        Some((kind, written, read)) => Err(Error::new(
            ErrorKind::Interface,
            format!("the stages disagree on the number of {kind} distances"),
        )
        .note(format!("the vertex stage writes {written}, and the fragment stage reads {read}"))),
    }
}

fn allocate(wanted: [u32; 3], config: &LinkConfig) -> Result<[Vec<u32>; 3]> {
    let limit = config.location_limit.min(MAX_LOCATIONS);
    let candidates: Vec<u32> = match &config.locations {
        Locations::Avoiding(taken) => {
            (0..limit).filter(|each| !taken.contains(each)).take(6).collect()
        }
        Locations::Named(named) => named.clone(),
        Locations::Fixed => {
            let clip: &[u32] = match (config.clip, wanted[0]) {
                (Mode::Emulate, _) => &[1, 2],
                (Mode::Native, 1) => &[2],
                (Mode::Native, _) => &[7, 8],
            };
            let kinds = [clip, &[3, 4], &[5, 6]].into_iter().zip(wanted);
            let steps = kinds.flat_map(|(steps, count)| steps.iter().take(count as usize).copied());
            steps.filter_map(|step| limit.checked_sub(step)).collect()
        }
    };

    let total = wanted.iter().sum::<u32>() as usize;
    let usable: BTreeSet<_> = candidates.iter().take(total).filter(|&&each| each < limit).collect();
    if usable.len() < total {
        let error = Error::new(
            ErrorKind::Limit,
            format!(
                "clip and cull distances need {total} free location(s) below the limit of {limit}, and there are {}",
                usable.len()
            ),
        );
        return Err(match config.locations {
            Locations::Named(_) => error.note("name that many different locations"),
            _ => error.note("pack varyings together, or give the device's real limit (`maxInterStageShaderVariables`)"),
        });
    }
    let mut candidates = candidates.into_iter();
    Ok(wanted.map(|count| candidates.by_ref().take(count as usize).collect()))
}
