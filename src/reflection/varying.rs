//! An input or output of a compiled stage.

use naga::Binding;

use crate::stage::{Leaf, LeafType, Port};

/// An input or output of a compiled stage.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "crate::saved::SavedVarying", try_from = "crate::saved::SavedVarying")
)]
#[non_exhaustive]
pub struct Varying {
    /// Its name in the source, with a suffix for each step into an array, matrix or struct.
    pub name: String,
    /// What it holds.
    pub ty: LeafType,
    /// Its location and qualifiers, or its builtin, as naga's IR declares them. For a builtin that
    /// naga does not have, such as the layer, see [`port`](Self::port).
    pub binding: Binding,
}

impl Varying {
    /// Its location or its builtin.
    pub fn port(&self) -> Port {
        Port::of(&self.binding)
    }

    /// Its location, unless it is a builtin.
    pub fn location(&self) -> Option<u32> {
        self.port().as_location()
    }

    pub(super) fn of(Leaf { name, ty, binding, .. }: Leaf) -> Self {
        match Port::of(&binding) {
            // A builtin has no qualifiers.
            Port::Extra(builtin) => Self { name, ty, binding: builtin.binding() },
            _ => Self { name, ty, binding },
        }
    }
}
