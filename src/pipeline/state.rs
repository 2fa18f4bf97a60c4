//! The state that a pipeline's stages are compiled for.

use std::{
    collections::BTreeMap,
    hash::{Hash, Hasher},
};

use naga::ResourceBinding;
use wgpu_types::PrimitiveTopology;

use crate::{
    ClipSpace, PrimitiveState, VertexBuffer,
    passes::{Multisampling, clip_distances::Counts, overrides, robustness::BindingArrayCounts},
};

/// All that a [`Pipeline`](super::Pipeline) knows besides its entry points. Its methods set these
/// fields one by one. What does not concern a stage is ignored for it.
///
/// It can be the key of a cache. Overrides are compared in any order and by their bits, so `0.0`
/// and `-0.0` differ, except that all NaNs are equal.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, rename_all = "camelCase")
)]
pub struct State {
    /// Whether indices are kept in bounds.
    pub robustness: Robustness,
    /// The values of overrides, by name or `@id`.
    #[cfg_attr(feature = "serde", serde(with = "crate::saved::fields::overrides"))]
    pub overrides: overrides::Values,
    /// The lengths of binding arrays that the shader declares without one.
    #[cfg_attr(feature = "serde", serde(with = "crate::saved::fields::binding_array_counts"))]
    pub binding_array_counts: BindingArrayCounts,
    /// Where the runtime parameters go, if there are any.
    pub parameters: ParameterPlacement,
    /// The vertex buffers to pull. With none, attributes are left to fixed-function fetch.
    pub vertex_buffers: Vec<VertexBuffer>,
    /// Where vertex 0 lies in what is bound for a pulled buffer.
    pub vertex_offsets: VertexOffsets,
    /// The group of the pulled buffers. By default the first above all that the pipeline uses.
    pub pulling_group: Option<u32>,
    /// The binding of vertex buffer 0. Buffer *i* is at this plus *i*.
    pub first_pulling_binding: u32,
    /// The kind of primitives. If unknown, a point size is neither added nor removed.
    pub topology: Option<PrimitiveTopology>,
    /// The sample count and alpha-to-coverage.
    pub multisampling: Multisampling,
    /// The samples that may be written, a bit for each.
    pub sample_mask: u32,
    /// Whether `frag_depth` is clamped.
    pub depth_clamp: DepthClamp,
    /// How the position is converted to the target's clip space.
    pub clip_space: ClipSpace,
    /// What only a pipeline with tessellation or geometry stages needs.
    pub primitives: PrimitiveState,
    /// Clip and cull distances.
    pub clip: Clip,
    /// The device's number of locations between stages, which added varyings stay below.
    pub max_inter_stage_variables: u32,
}

impl Default for State {
    fn default() -> Self {
        Self {
            robustness: Robustness::default(),
            overrides: overrides::Values::default(),
            binding_array_counts: BindingArrayCounts::default(),
            parameters: ParameterPlacement::default(),
            vertex_buffers: Vec::new(),
            vertex_offsets: VertexOffsets::default(),
            pulling_group: None,
            first_pulling_binding: 0,
            topology: None,
            multisampling: Multisampling::default(),
            sample_mask: u32::MAX,
            depth_clamp: DepthClamp::default(),
            clip_space: ClipSpace::default(),
            primitives: PrimitiveState::default(),
            clip: Clip::default(),
            max_inter_stage_variables: wgpu_types::Limits::defaults()
                .max_inter_stage_shader_variables,
        }
    }
}

impl State {
    /// Every field, in a form that has `Eq` and `Hash`.
    fn key(&self) -> impl Eq + Hash + '_ {
        let Self {
            robustness,
            overrides,
            binding_array_counts,
            parameters,
            vertex_buffers,
            vertex_offsets,
            pulling_group,
            first_pulling_binding,
            topology,
            multisampling,
            sample_mask,
            depth_clamp,
            clip_space,
            primitives,
            clip,
            max_inter_stage_variables,
        } = self;
        let bits = |value: &f64| (!value.is_nan()).then(|| value.to_bits());
        let overrides: BTreeMap<_, _> =
            overrides.iter().map(|(name, value)| (name, bits(value))).collect();
        (
            (robustness, overrides, binding_array_counts, parameters),
            (vertex_buffers, vertex_offsets, pulling_group, first_pulling_binding),
            (topology, multisampling, sample_mask, depth_clamp),
            (clip_space, primitives, clip, max_inter_stage_variables),
        )
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for State {}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}

/// Whether indices, texel addresses and pulled vertices are kept in bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Robustness {
    /// Bounds checks are added.
    #[default]
    On,
    /// No bounds checks: the shader can read and write any memory that the GPU can.
    Off,
}

/// Where the runtime parameters go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum ParameterPlacement {
    /// In a uniform buffer in the group of the pulled buffers, at the binding after the last.
    #[default]
    AfterVertexBuffers,
    /// In a uniform buffer at this binding.
    Uniform(
        #[cfg_attr(feature = "serde", serde(with = "crate::saved::fields::Binding"))]
        ResourceBinding,
    ),
    /// In the immediates.
    Immediates {
        /// Their first byte. By default the one after the shaders' own immediates.
        offset: Option<u32>,
    },
}

/// Where vertex 0 lies in what is bound for a pulled buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum VertexOffsets {
    /// At its start.
    #[default]
    Zero,
    /// At an offset among the runtime parameters. A storage binding may have to be aligned to 256
    /// bytes, where a vertex buffer needs only 4.
    Runtime,
}

/// Whether a depth that the fragment stage writes is clamped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum DepthClamp {
    /// It is left to the API.
    #[default]
    Off,
    /// It is clamped to a range among the runtime parameters.
    Runtime,
}

/// How clip and cull distances take effect.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, rename_all = "camelCase")
)]
pub struct Clip {
    /// How clipping is implemented.
    pub mode: ClipMode,
    /// Which clip planes are on.
    pub planes: ClipPlanes,
    /// The locations of the varyings that carry distances. By default the lowest free ones, or for
    /// a stage that is compiled alone, [fixed ones](crate::passes::clip_distances::Locations::Fixed).
    pub locations: Option<Vec<u32>>,
    /// For a stage that is compiled alone, the distances that the vertex stage writes. By default
    /// those of its shader's vertex stages, or if the shader has none, eight clip distances.
    pub counts: Option<Counts>,
}

impl From<ClipMode> for Clip {
    fn from(mode: ClipMode) -> Self {
        Self { mode, ..Self::default() }
    }
}

/// How clipping is implemented.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum ClipMode {
    /// By the rasterizer. Cull distances are still emulated where the target has none.
    #[default]
    Native,
    /// In the fragment stage. A depth-only pipeline gets one for it.
    Emulate,
    /// Not at all: the distances go to a private variable.
    Ignore,
}

/// Which clip planes are on: bit *i* of a mask stands for plane *i*. A plane that is off gives 1.0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum ClipPlanes {
    /// All of them.
    #[default]
    All,
    /// Those of this mask.
    Constant(u32),
    /// Those of a mask among the runtime parameters.
    Runtime,
    /// Those of a `u32` or `i32` in the shader's own uniforms or immediates, which is called
    /// `member` or `variable.member`.
    Member(String),
}
