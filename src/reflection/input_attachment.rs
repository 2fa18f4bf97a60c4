//! Where a subpass input is bound.

use naga::ResourceBinding;

/// A subpass input of SPIR-V, which has become a 2D texture that is read at the fragment's pixel.
///
/// The host renders the attachment in an earlier pass, and binds it like any other texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct InputAttachment {
    /// Its `input_attachment_index`. For an array, that of the first element.
    pub index: u32,
    /// The texture's group.
    pub group: u32,
    /// The texture's binding.
    pub binding: u32,
}

impl InputAttachment {
    /// Where the texture is.
    pub fn texture(&self) -> ResourceBinding {
        ResourceBinding { group: self.group, binding: self.binding }
    }
}
