//! The type of a texture binding.

use naga::{ImageClass, ImageDimension, Scalar, ScalarKind, StorageAccess, TypeInner};
use wgpu_types::{TextureFormat, TextureViewDimension};

/// What a bind group layout must know about a sampled or storage texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Texture {
    /// The dimension of the view to bind.
    pub view_dimension: TextureViewDimension,
    /// What the shader gets from a texel.
    pub sample_type: SampleType,
    /// Whether it has several samples per texel.
    pub multisampled: bool,
    /// For a storage texture, its format, unless it takes any.
    pub format: Option<TextureFormat>,
    /// Whether it is a storage texture with atomic access.
    pub atomic: bool,
}

/// What a shader gets from a texel, under WebGPU's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum SampleType {
    /// Floats, through a sampler. With a filtering sampler, the format must be filterable.
    Float,
    /// Floats, never through a sampler. The format need not be filterable.
    UnfilterableFloat,
    /// A depth.
    Depth,
    /// Signed integers.
    Sint,
    /// Unsigned integers.
    Uint,
}

impl Texture {
    /// Records that the stage uses it with a sampler.
    pub(super) fn mark_sampled(&mut self) {
        if self.sample_type == SampleType::UnfilterableFloat {
            self.sample_type = SampleType::Float;
        }
    }

    /// Describes `inner`, if it is a sampled or storage texture.
    pub(super) fn of(inner: &TypeInner) -> Option<Self> {
        let TypeInner::Image { dim, arrayed, class } = *inner else { return None };
        let sample_type = |kind| match kind {
            ScalarKind::Sint => SampleType::Sint,
            ScalarKind::Uint => SampleType::Uint,
            _ => SampleType::UnfilterableFloat,
        };
        let depth = Self {
            view_dimension: match (dim, arrayed) {
                (ImageDimension::D1, _) => TextureViewDimension::D1,
                (ImageDimension::D2, false) => TextureViewDimension::D2,
                (ImageDimension::D2, true) => TextureViewDimension::D2Array,
                (ImageDimension::D3, _) => TextureViewDimension::D3,
                (ImageDimension::Cube, false) => TextureViewDimension::Cube,
                (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
            },
            sample_type: SampleType::Depth,
            multisampled: class.is_multisampled(),
            format: None,
            atomic: false,
        };
        match class {
            ImageClass::Depth { .. } => Some(depth),
            ImageClass::Sampled { kind, .. } => {
                Some(Self { sample_type: sample_type(kind), ..depth })
            }
            ImageClass::Storage { format, access } => Some(Self {
                sample_type: sample_type(Scalar::from(format).kind),
                format: Some(wgpu_naga_bridge::map_storage_format_from_naga(format)),
                atomic: access.contains(StorageAccess::ATOMIC),
                ..depth
            }),
            ImageClass::External => None,
        }
    }
}
