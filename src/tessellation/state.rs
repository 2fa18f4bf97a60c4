//! The pipeline state of tessellation and geometry stages.

/// What only a pipeline with tessellation or geometry stages needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, rename_all = "camelCase")
)]
pub struct PrimitiveState {}
