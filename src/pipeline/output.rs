//! What compiling gives.

use naga::ShaderStage;

use crate::Reflection;

/// The code of one stage: text, SPIR-V words or a [`naga::Module`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CompiledStage<T> {
    /// Which stage it is.
    pub stage: ShaderStage,
    /// The name of its only entry point.
    pub entry_point: String,
    /// The code.
    pub code: T,
}

/// A compiled [`RenderPipeline`](crate::RenderPipeline).
#[derive(Clone, Debug, PartialEq)]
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

/// A compiled [`ComputePipeline`](crate::ComputePipeline) or [`SingleStage`](crate::SingleStage).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Compiled<T> {
    /// The stage.
    pub stage: CompiledStage<T>,
    /// What to bind, and where.
    pub reflection: Reflection,
}
