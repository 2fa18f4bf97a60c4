//! What a host must know to bind and run compiled stages.

mod bind_groups;
mod input_attachment;
mod metal;
mod moved_binding;
mod resources;
mod split_sampler;
mod stage;
mod steps;
mod texture;
mod varying;

use naga::ShaderStage;

pub use input_attachment::InputAttachment;
pub use metal::{
    Argument, ArgumentBuffer, ArgumentKind, ColorInput, FunctionConstant, MetalRequirements,
    Residency,
};
pub use moved_binding::{BindingClass, MovedBinding};
pub use resources::{Access, Resource, ResourceKind, Role, SamplerKind, Slot};
pub use split_sampler::SplitSampler;
pub use stage::{Immediates, StageReflection, VulkanRequirements, WorkgroupVariable};
pub use steps::{Dispatch, IndexData, Per, Steps};
pub use texture::{SampleType, Texture};
pub use varying::Varying;

use crate::passes::{
    clip_distances::Link,
    parameters::{Layout, Placement},
};

/// Everything about one compiled pipeline but its code.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Reflection {
    /// Each stage, in the order in which they run.
    pub stages: Vec<StageReflection>,
    /// The vertex buffers that are pulled and that the shader reads from.
    pub vertex_buffers: Vec<PulledVertexBuffer>,
    /// The values to give per draw, if there are any. On Metal this is the buffer of sizes.
    pub parameters: Option<Parameters>,
    /// The clip and cull distances, if there are any. For a stage that was compiled alone, its
    /// carriers are what the other stage must write or read.
    pub distances: Option<Link>,
    /// The SPIR-V bindings that have become a texture and a sampler.
    pub split_samplers: Vec<SplitSampler>,
    /// The other resources of SPIR-V that shared a binding with one of another kind.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub moved_bindings: Vec<MovedBinding>,
    /// The subpass inputs of SPIR-V, which have become textures.
    pub input_attachments: Vec<InputAttachment>,
    /// With tessellation or geometry stages, what to dispatch before the draw.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub steps: Option<Steps>,
}

impl Reflection {
    /// The stage of that kind.
    pub fn stage(&self, stage: ShaderStage) -> Option<&StageReflection> {
        self.stages.iter().find(|each| each.stage == stage)
    }
}

/// A vertex buffer that is bound as a read-only storage buffer. Its slot on the target is that of
/// the vertex stage's resource with [`Role::VertexBuffer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PulledVertexBuffer {
    /// Its index among the pipeline's vertex buffers.
    pub index: u32,
    /// Its `@group`.
    pub group: u32,
    /// Its `@binding`.
    pub binding: u32,
}

/// The struct of runtime parameters, which all stages share.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Parameters {
    /// Where it lives. As a uniform buffer, its slot on the target is that of each stage's resource
    /// with [`Role::Parameters`].
    pub placement: Placement,
    /// Its members. [`Layout::bytes`] fills them.
    pub layout: Layout,
}
