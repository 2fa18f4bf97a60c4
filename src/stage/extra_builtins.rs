//! Builtins that naga's IR does not have.

use std::fmt;

use naga::{Binding, Interpolation, Scalar, VectorSize};

use super::LeafType;
use crate::limits::{MAX_DISTANCES, MAX_LOCATIONS};

/// An input or output that a shader language or a target has, and naga's IR does not.
///
/// In a [`naga::Module`], each is a flat varying at a reserved location past
/// [`MAX_LOCATIONS`]. So the module stays valid and complete however it is copied or compacted.
/// Before code is written, a pass supplies the value, or the target gives it its real name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ExtraBuiltIn {
    /// One of the clip distances, as a fragment stage reads it.
    ClipDistance(u8),
    /// One of the cull distances, as a fragment stage reads it.
    CullDistance(u8),
    /// The offset of a sample from the pixel's centre.
    SampleOffset(u8),
    /// The offset of the fragment's centroid from the pixel's centre.
    CentroidOffset,
    /// The layer of the framebuffer, out of a vertex stage and into a fragment stage.
    Layer,
    /// The viewport, out of a vertex stage and into a fragment stage.
    ViewportIndex,
    /// Where the sample that is being shaded lies, from the pixel's top left corner.
    SamplePosition,
}

impl ExtraBuiltIn {
    /// The number of [`SampleOffset`](Self::SampleOffset)s.
    pub const MAX_SAMPLES: u8 = 16;

    /// One past the last reserved location.
    pub(crate) const END_OF_LOCATIONS: u32 = MAX_LOCATIONS + 64;

    /// All of them, in the order of their locations.
    fn all() -> impl Iterator<Item = Self> {
        let planes = || 0..MAX_DISTANCES as u8;
        (planes().map(Self::ClipDistance))
            .chain(planes().map(Self::CullDistance))
            .chain((0..Self::MAX_SAMPLES).map(Self::SampleOffset))
            .chain([Self::CentroidOffset, Self::Layer, Self::ViewportIndex, Self::SamplePosition])
    }

    /// The one that `location` is reserved for.
    pub(crate) fn at(location: u32) -> Option<Self> {
        Self::all().nth(location.checked_sub(MAX_LOCATIONS)? as usize)
    }

    /// How it is declared in naga's IR.
    pub(crate) fn binding(self) -> Binding {
        Binding::Location {
            location: MAX_LOCATIONS + Self::all().take_while(|&each| each != self).count() as u32,
            interpolation: Some(Interpolation::Flat),
            sampling: None,
            blend_src: None,
            per_primitive: false,
        }
    }

    pub(crate) fn ty(self) -> LeafType {
        match self {
            Self::ClipDistance(_) | Self::CullDistance(_) => LeafType::scalar(Scalar::F32),
            Self::SampleOffset(_) | Self::CentroidOffset | Self::SamplePosition => {
                LeafType::vector(Scalar::F32, VectorSize::Bi)
            }
            Self::Layer | Self::ViewportIndex => LeafType::scalar(Scalar::U32),
        }
    }
}

impl fmt::Display for ExtraBuiltIn {
    /// A name in the style of WGSL's builtins.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ClipDistance(plane) => write!(formatter, "clip_distance_{plane}"),
            Self::CullDistance(plane) => write!(formatter, "cull_distance_{plane}"),
            Self::SampleOffset(sample) => write!(formatter, "sample_offset_{sample}"),
            Self::CentroidOffset => formatter.write_str("centroid_offset"),
            Self::Layer => formatter.write_str("layer"),
            Self::ViewportIndex => formatter.write_str("viewport_index"),
            Self::SamplePosition => formatter.write_str("sample_position"),
        }
    }
}
