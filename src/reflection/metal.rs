//! What only a Metal host needs to know.

/// What a Metal host must do for one stage, beyond binding its resources.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct MetalRequirements {}
