//! The output of a compile.

use naga::ShaderStage;

use crate::Reflection;

/// The code of one stage: text, SPIR-V words or a [`naga::Module`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct CompiledStage<T> {
    /// Which stage it is.
    #[cfg_attr(feature = "serde", serde(with = "crate::saved::fields::stage"))]
    pub stage: ShaderStage,
    /// The name of its only entry point.
    pub entry_point: String,
    /// The code.
    pub code: T,
}

/// A compiled [`RenderPipeline`](crate::RenderPipeline).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct CompiledRender<T> {
    /// The compute stages that emulate tessellation and geometry stages, in the order of the
    /// [`Steps`](crate::reflection::Steps).
    pub compute: Vec<CompiledStage<T>>,
    /// The vertex stage.
    pub vertex: CompiledStage<T>,
    /// The fragment stage. A depth-only pipeline has one if its state needs one.
    pub fragment: Option<CompiledStage<T>>,
    /// What to bind, and where.
    pub reflection: Reflection,
}

impl<T> CompiledRender<T> {
    /// Every stage, in the order of the reflection's.
    pub fn stages(&self) -> impl Iterator<Item = &CompiledStage<T>> {
        self.compute.iter().chain([&self.vertex]).chain(&self.fragment)
    }
}

/// A compiled [`ComputePipeline`](crate::ComputePipeline) or [`SingleStage`](crate::SingleStage).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Compiled<T> {
    /// The stage.
    pub stage: CompiledStage<T>,
    /// What to bind, and where.
    pub reflection: Reflection,
}
