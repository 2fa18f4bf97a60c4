//! Where resources of different kinds that shared a binding are bound.

use naga::ResourceBinding;

use super::SplitSampler;
use crate::{Error, ErrorKind, Result};

/// A resource that was moved off a SPIR-V binding that it shared with one of another kind.
///
/// Direct3D numbers each kind apart, so DXC puts `b0`, `t0`, `u0` and `s0` on one binding unless it
/// is told to shift them. The first of the [`BindingClass`]es that is there keeps the binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct MovedBinding {
    /// Its group.
    pub group: u32,
    /// Its binding in the SPIR-V.
    pub original_binding: u32,
    /// Its binding now.
    pub binding: u32,
    /// Which of the resources at the original binding it is.
    pub class: BindingClass,
}

/// The kinds of resource that may share a binding in SPIR-V input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub enum BindingClass {
    /// A sampled texture, a uniform texel buffer or an acceleration structure. It never moves.
    Texture,
    /// A subpass input. It moves up by 100.
    InputAttachment,
    /// It moves up by 200.
    UniformBuffer,
    /// It moves up by 300.
    StorageBuffer,
    /// A storage texture or a storage texel buffer. It moves up by 400.
    StorageTexture,
    /// It moves up by 500. One that shared a texture's binding is a [`SplitSampler`] instead.
    Sampler,
}

impl BindingClass {
    fn offset(self) -> u32 {
        match self {
            Self::Texture => 0,
            Self::InputAttachment => 100,
            Self::UniformBuffer => 200,
            Self::StorageBuffer => 300,
            Self::StorageTexture => 400,
            Self::Sampler => SplitSampler::BINDING_OFFSET,
        }
    }
}

impl MovedBinding {
    /// Where it was.
    pub fn from(&self) -> ResourceBinding {
        ResourceBinding { group: self.group, binding: self.original_binding }
    }

    /// Where it is.
    pub fn to(&self) -> ResourceBinding {
        ResourceBinding { group: self.group, binding: self.binding }
    }

    /// The move of the resource called `name`, unless the binding that it needs `is_taken`.
    pub(crate) fn of(
        name: &str,
        ResourceBinding { group, binding: original_binding }: ResourceBinding,
        class: BindingClass,
        is_taken: impl Fn(ResourceBinding) -> bool,
    ) -> Result<Self> {
        let offset = class.offset();
        let moved = (original_binding.checked_add(offset)).map(|binding| Self {
            group,
            original_binding,
            binding,
            class,
        });
        moved.filter(|moved| !is_taken(moved.to())).ok_or_else(|| {
            let message = format!(
                "{name} shares binding {original_binding} of set {group} with a resource of another \
                 kind, and the binding {offset} above is not free for it"
            );
            Error::new(ErrorKind::Binding, message).note("give each a binding of its own")
        })
    }
}
