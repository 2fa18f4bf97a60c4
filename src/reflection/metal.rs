//! What only a Metal host needs to know.

use super::Access;
use crate::{ArgumentBuffers, MathMode};

/// What a Metal host must do for one stage, beyond binding its resources.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct MetalRequirements {
    /// The `mathMode` to compile with. Where Metal has only `fastMathEnabled`, turn that off unless
    /// this is [`MathMode::Fast`].
    pub math_mode: MathMode,
    /// Whether the code is sure to set that mode by itself, so that the host need not.
    pub sets_math_mode: bool,
    /// Whether to compile with `preserveInvariance`.
    pub preserve_invariance: bool,
    /// The bytes of workgroup variables that a kernel declares by itself.
    pub static_threadgroup_memory: u32,
    /// The argument buffers that the stage takes. A group's is the same in all stages.
    pub argument_buffers: Vec<ArgumentBuffer>,
    /// What the stage reaches through an argument buffer, and so needs `useResource` or a
    /// residency set.
    pub resident: Vec<Residency>,
    /// The overrides that have stayed open, by id.
    pub function_constants: Vec<FunctionConstant>,
    /// The subpass inputs that are read by framebuffer fetch. Nothing is bound for them.
    pub color_inputs: Vec<ColorInput>,
}

/// The argument buffer of one group.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct ArgumentBuffer {
    /// Its `@group`.
    pub group: u32,
    /// Its `[[buffer(n)]]`.
    pub slot: u8,
    /// The address space that the code declares for it.
    pub address_space: ArgumentBuffers,
    /// Its size in bytes, with one element for an array that has no length.
    pub size: u32,
    /// The resources of all stages, in the order of their ids.
    pub members: Vec<Argument>,
}

/// A resource in an [`ArgumentBuffer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Argument {
    /// Its `@binding`.
    pub binding: u32,
    /// What the host writes for it.
    pub kind: ArgumentKind,
    /// Its `[[id(n)]]`. The elements of a binding array count up from it.
    pub id: u32,
    /// Its first byte, if the host writes the buffer without an encoder. Each id takes 8.
    pub offset: u32,
    /// For a binding array, its length: 0 if neither the shader nor the pipeline gives one.
    pub count: Option<u32>,
}

/// What an [`Argument`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
pub enum ArgumentKind {
    /// A buffer's `gpuAddress`.
    Buffer,
    /// A texture's `gpuResourceID`.
    Texture,
    /// The `gpuResourceID` of a sampler that was created with `supportArgumentBuffers`.
    Sampler,
    /// An acceleration structure's `gpuResourceID`.
    AccelerationStructure,
}

/// A resource, or all those of a binding array, that the host must make resident.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Residency {
    /// Its `@group`.
    pub group: u32,
    /// Its `@binding`.
    pub binding: u32,
    /// Its `MTLResourceUsage`.
    pub usage: Access,
}

/// An override that the host sets with `MTLFunctionConstantValues`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct FunctionConstant {
    /// The override's name in the source.
    pub name: Option<String>,
    /// Its index: the override's `@id`, or one that the shader leaves free.
    pub id: u16,
    /// Its type in MSL, such as `float` or `bool`.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub ty: String,
    /// Whether it has no default. It is zero then, unless the host sets it.
    pub required: bool,
}

/// A subpass input that is read from a color attachment of the render pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ColorInput {
    /// Its `input_attachment_index`, and so its `[[color(n)]]`. For an array, the first element's.
    pub index: u32,
    /// Its descriptor set in the source.
    pub group: u32,
    /// Its binding in the source.
    pub binding: u32,
}
