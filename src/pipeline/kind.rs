//! What a [`Pipeline`](super::Pipeline) can be. These types only choose its methods and its output.

use super::{Compiled, CompiledRender, CompiledStage};
use crate::Reflection;

/// A vertex stage, with or without a fragment stage.
#[derive(Clone, Copy, Debug)]
pub enum Render {}

/// A compute stage.
#[derive(Clone, Copy, Debug)]
pub enum Compute {}

/// A stage of any kind, compiled without knowing the others.
#[derive(Clone, Copy, Debug)]
pub enum Alone {}

/// One of [`Render`], [`Compute`] and [`Alone`].
pub trait Kind: Copy + Sync {
    /// What compiling gives, with code of type `T`.
    type Output<T>;

    /// Puts the output together.
    #[doc(hidden)]
    fn output<T>(
        first: CompiledStage<T>,
        second: Option<CompiledStage<T>>,
        reflection: Reflection,
    ) -> Self::Output<T>;
}

/// A kind that may have a vertex or a fragment stage.
pub trait Rasterizing: Kind {}

impl Rasterizing for Render {}
impl Rasterizing for Alone {}

impl Kind for Render {
    type Output<T> = CompiledRender<T>;

    fn output<T>(
        vertex: CompiledStage<T>,
        fragment: Option<CompiledStage<T>>,
        reflection: Reflection,
    ) -> CompiledRender<T> {
        CompiledRender { vertex, fragment, reflection }
    }
}

impl Kind for Compute {
    type Output<T> = Compiled<T>;

    fn output<T>(
        stage: CompiledStage<T>,
        _: Option<CompiledStage<T>>,
        reflection: Reflection,
    ) -> Compiled<T> {
        Compiled { stage, reflection }
    }
}

impl Kind for Alone {
    type Output<T> = Compiled<T>;

    fn output<T>(
        stage: CompiledStage<T>,
        _: Option<CompiledStage<T>>,
        reflection: Reflection,
    ) -> Compiled<T> {
        Compiled { stage, reflection }
    }
}
