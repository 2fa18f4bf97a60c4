//! The state that a pipeline's stages are compiled for.

use naga::ResourceBinding;
use wgpu_types::PrimitiveTopology;

use crate::{
    ClipSpace, PrimitiveState, VertexBuffer,
    passes::{Multisampling, clip_distances::Counts, overrides, robustness::BindingArrayCounts},
};

/// All that a [`Pipeline`](super::Pipeline) knows besides its entry points. Its methods set these
/// fields one by one. What does not concern a stage is ignored for it.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// Whether indices are kept in bounds.
    pub robustness: Robustness,
    /// The values of overrides, by name or `@id`.
    pub overrides: overrides::Values,
    /// The lengths of binding arrays that the shader leaves open.
    pub binding_array_counts: BindingArrayCounts,
    /// Where the runtime parameters go, if there are any.
    pub parameters: ParameterPlacement,
    /// The vertex buffers to pull. With none, attributes are left to fixed-function fetch.
    pub vertex_buffers: Vec<VertexBuffer>,
    /// Where vertex 0 lies in what is bound for a pulled buffer.
    pub vertex_offsets: VertexOffsets,
    /// The group of the pulled buffers. By default the first above all that the pipeline uses.
    pub pulling_group: Option<u32>,
    /// The binding of vertex buffer 0. Buffer *i* is *i* further.
    pub first_pulling_binding: u32,
    /// The kind of primitives. Unknown, a point size is neither added nor removed.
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

/// Whether indices, texel addresses and pulled vertices are kept in bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Robustness {
    /// They are.
    #[default]
    On,
    /// They are not: the shader can read and write any memory that the GPU can.
    Off,
}

/// Where the runtime parameters go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ParameterPlacement {
    /// In a uniform buffer in the group of the pulled buffers, at the binding after the last.
    #[default]
    AfterVertexBuffers,
    /// In a uniform buffer at this binding.
    Uniform(ResourceBinding),
    /// In the immediates.
    Immediates {
        /// Their first byte. By default the one behind the shaders' own immediates.
        offset: Option<u32>,
    },
}

/// Where vertex 0 lies in what is bound for a pulled buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VertexOffsets {
    /// At its start.
    #[default]
    Zero,
    /// At an offset among the runtime parameters. A storage binding may have to be aligned to 256
    /// bytes, where a vertex buffer needs only 4.
    Runtime,
}

/// Whether a depth that the fragment stage writes is clamped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DepthClamp {
    /// It is left to the API.
    #[default]
    Off,
    /// It is clamped to a range among the runtime parameters.
    Runtime,
}

/// How clip and cull distances take effect.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clip {
    /// Who clips.
    pub mode: ClipMode,
    /// Which clip planes are on.
    pub planes: ClipPlanes,
    /// The locations of the varyings that carry distances. By default the lowest free ones, or for
    /// a stage that is compiled alone, [fixed ones](crate::passes::clip_distances::Locations::Fixed).
    pub locations: Option<Vec<u32>>,
    /// For a stage that is compiled alone, the distances that the vertex stage writes. By default
    /// those of its shader's vertex stages, or if its partner is elsewhere, eight clip distances.
    pub counts: Option<Counts>,
}

impl From<ClipMode> for Clip {
    fn from(mode: ClipMode) -> Self {
        Self { mode, ..Self::default() }
    }
}

/// Who drops what lies behind a plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum ClipMode {
    /// The rasterizer. Cull distances are still emulated where the target has none.
    #[default]
    Native,
    /// The fragment stage, which a depth-only pipeline is given.
    Emulate,
    /// Nobody: the distances go to a private variable.
    Ignore,
}

/// Which clip planes are on: bit *i* of a mask stands for plane *i*. A plane that is off gives 1.0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
