//! What a [`Pipeline`](super::Pipeline) can be. These types only choose its methods and its output.

use naga::ShaderStage;

use super::{Compiled, CompiledRender, CompiledStage};
use crate::Reflection;

mod private {
    pub trait Sealed {}
}
use private::Sealed;

impl Sealed for Render {}
impl Sealed for Compute {}
impl Sealed for Alone {}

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
pub trait Kind: Copy + Sync + Sealed {
    /// What compiling gives, with code of type `T`.
    type Output<T>;

    /// Puts the output together.
    #[doc(hidden)]
    fn output<T>(stages: Vec<CompiledStage<T>>, reflection: Reflection) -> Option<Self::Output<T>>;
}

/// A kind that may have a vertex or a fragment stage.
pub trait Rasterizing: Kind {}

impl Rasterizing for Render {}
impl Rasterizing for Alone {}

impl Kind for Render {
    type Output<T> = CompiledRender<T>;

    fn output<T>(
        mut stages: Vec<CompiledStage<T>>,
        reflection: Reflection,
    ) -> Option<CompiledRender<T>> {
        let fragment = stages.pop_if(|last| last.stage == ShaderStage::Fragment);
        Some(CompiledRender { vertex: stages.pop()?, compute: stages, fragment, reflection })
    }
}

impl Kind for Compute {
    type Output<T> = Compiled<T>;

    fn output<T>(stages: Vec<CompiledStage<T>>, reflection: Reflection) -> Option<Compiled<T>> {
        Alone::output(stages, reflection)
    }
}

impl Kind for Alone {
    type Output<T> = Compiled<T>;

    fn output<T>(mut stages: Vec<CompiledStage<T>>, reflection: Reflection) -> Option<Compiled<T>> {
        Some(Compiled { stage: stages.pop()?, reflection })
    }
}
