//! How a [`Varying`] is saved: with the names that WGSL has for its type and attributes.

use std::ops::Not;

use naga::{Binding, BuiltIn, Interpolation, Sampling, Scalar, VectorSize, common::wgsl::ToWgsl};
use serde::{Deserialize, Serialize};

use crate::{
    limits::MAX_LOCATIONS,
    reflection::Varying,
    stage::{ExtraBuiltIn, LeafType, Port, builtin_name},
};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedVarying {
    name: String,
    #[serde(rename = "type")]
    ty: String,
    #[serde(flatten)]
    binding: SavedBinding,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase", expecting = "expected a builtin or a location")]
enum SavedBinding {
    BuiltIn {
        builtin: String,
        #[serde(default, skip_serializing_if = "Not::not")]
        invariant: bool,
    },
    Location {
        location: u32,
        interpolation: Option<String>,
        sampling: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        blend_src: Option<u32>,
        #[serde(default, skip_serializing_if = "Not::not")]
        per_primitive: bool,
    },
}

impl From<Varying> for SavedVarying {
    fn from(Varying { name, ty, binding }: Varying) -> Self {
        let binding = match (Port::of(&binding), binding) {
            (Port::Extra(builtin), _) => {
                SavedBinding::BuiltIn { builtin: builtin.to_string(), invariant: false }
            }
            (_, Binding::BuiltIn(builtin)) => SavedBinding::BuiltIn {
                builtin: builtin_name(builtin).to_owned(),
                invariant: builtin == BuiltIn::Position { invariant: true },
            },
            (
                _,
                Binding::Location { location, interpolation, sampling, blend_src, per_primitive },
            ) => SavedBinding::Location {
                location,
                interpolation: interpolation.map(|each| each.to_wgsl().to_owned()),
                sampling: sampling.map(|each| each.to_wgsl().to_owned()),
                blend_src,
                per_primitive,
            },
        };
        Self { name, ty: ty.to_string(), binding }
    }
}

impl TryFrom<SavedVarying> for Varying {
    type Error = String;

    fn try_from(SavedVarying { name, ty, binding }: SavedVarying) -> Result<Self, String> {
        use Interpolation::{Flat, Linear, PerVertex, Perspective};
        use Sampling::{Center, Centroid, Either, First, Sample};
        let binding = match binding {
            SavedBinding::BuiltIn { builtin, invariant } => parse_builtin(&builtin, invariant)
                .ok_or_else(|| format!("unknown builtin `{builtin}`"))?,
            SavedBinding::Location {
                location,
                interpolation,
                sampling,
                blend_src,
                per_primitive,
            } => Binding::Location {
                location,
                interpolation: qualifier(interpolation, &[Perspective, Linear, Flat, PerVertex])?,
                sampling: qualifier(sampling, &[Center, Centroid, Sample, First, Either])?,
                blend_src,
                per_primitive,
            },
        };
        let ty = parse_type(&ty).ok_or_else(|| format!("unknown type `{ty}`"))?;
        Ok(Self { name, ty, binding })
    }
}

fn qualifier<T: ToWgsl + Copy>(name: Option<String>, all: &[T]) -> Result<Option<T>, String> {
    let find = |name| {
        let found = all.iter().copied().find(|each| each.to_wgsl() == name);
        found.ok_or_else(|| format!("unknown interpolation `{name}`"))
    };
    name.as_deref().map(find).transpose()
}

/// Knows the builtins of vertex, fragment and compute stages: only those have their interface reflected.
fn parse_builtin(name: &str, invariant: bool) -> Option<Binding> {
    use BuiltIn::*;
    #[rustfmt::skip]
    let builtins = [
        Position { invariant }, ViewIndex, BaseInstance, BaseVertex, ClipDistances, CullDistance,
        InstanceIndex, PointSize, VertexIndex, DrawIndex, PrimitiveIndex, FragDepth, PointCoord,
        FrontFacing, Barycentric { perspective: true }, Barycentric { perspective: false },
        SampleIndex, SampleMask, GlobalInvocationId, LocalInvocationId, LocalInvocationIndex,
        WorkGroupId, WorkGroupSize, NumWorkGroups, NumSubgroups, SubgroupId, SubgroupSize,
        SubgroupInvocationId,
    ];
    let builtin = builtins.into_iter().find(|&each| builtin_name(each) == name);
    builtin.map(Binding::BuiltIn).or_else(|| {
        let mut extras = (MAX_LOCATIONS..).map_while(ExtraBuiltIn::at);
        extras.find(|each| each.to_string() == name).map(ExtraBuiltIn::binding)
    })
}

fn parse_type(text: &str) -> Option<LeafType> {
    let array =
        text.strip_prefix("array<").and_then(|rest| rest.strip_suffix('>')?.split_once(", "));
    let (element, length) = match array {
        Some((element, length)) => (element, Some(length.parse().ok()?)),
        None => (text, None),
    };
    let numbers = [naga::ScalarKind::Float, naga::ScalarKind::Uint, naga::ScalarKind::Sint]
        .into_iter()
        .flat_map(|kind| [4, 2, 8].map(|width| Scalar { kind, width }));
    let sizes = [None, Some(VectorSize::Bi), Some(VectorSize::Tri), Some(VectorSize::Quad)];
    numbers
        .chain([Scalar::BOOL])
        .flat_map(|scalar| sizes.map(|size| LeafType { scalar, size, length: None }))
        .find(|ty| ty.to_string() == element)
        .map(|ty| LeafType { length, ..ty })
}
