//! Where the two halves of a combined image sampler are bound.

use naga::ResourceBinding;

use crate::{Error, ErrorKind};

/// A SPIR-V binding that held both a texture and a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
pub struct SplitSampler {
    /// The group of both.
    pub group: u32,
    /// The original binding, which the texture keeps.
    pub texture_binding: u32,
    /// The sampler's new binding.
    pub sampler_binding: u32,
}

impl SplitSampler {
    /// How far the sampler's binding is above the texture's: half of wgpu's default limit.
    ///
    /// It depends on nothing in the shader, so stages that are compiled apart agree.
    pub const BINDING_OFFSET: u32 = 500;

    /// How the binding `shared` is split, unless there is no number left for its sampler.
    pub fn of(shared: ResourceBinding) -> Option<Self> {
        let sampler_binding = shared.binding.checked_add(Self::BINDING_OFFSET)?;
        Some(Self { group: shared.group, texture_binding: shared.binding, sampler_binding })
    }

    /// Where the texture is.
    pub fn texture(&self) -> ResourceBinding {
        ResourceBinding { group: self.group, binding: self.texture_binding }
    }

    /// Where the sampler is.
    pub fn sampler(&self) -> ResourceBinding {
        ResourceBinding { group: self.group, binding: self.sampler_binding }
    }

    /// The error for when `owner` has the sampler's binding already.
    pub(crate) fn taken_by(&self, owner: &str) -> Error {
        let Self { group, texture_binding, sampler_binding } = self;
        let message = format!(
            "the sampler of binding {texture_binding} in set {group} needs binding \
             {sampler_binding}, which {owner} has"
        );
        let offset = Self::BINDING_OFFSET;
        Error::new(ErrorKind::Binding, message)
            .note(format!("a sampler that shares a texture's binding moves up by {offset}"))
            .note("give one of the two another binding")
    }
}
