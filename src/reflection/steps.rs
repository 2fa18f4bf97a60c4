//! The dispatches and the draw of a pipeline with tessellation or geometry stages.

/// How a host draws with a pipeline whose tessellation or geometry stages are emulated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Steps {}
