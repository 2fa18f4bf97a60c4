//! Checking stages against the device and the layout.
//!
//! wgpu checks nothing of code that it passes through. What it does check, it reports in terms of
//! bindings that the caller never wrote.

pub(super) mod features;
pub(super) mod limits;
pub(super) mod passthrough;
pub(super) mod resources;
pub(super) mod varyings;

use naga::{Module, ShaderStage};

use super::{
    Layout,
    target::{Route, Target},
};
use crate::{Result, VertexBuffer, reflection::StageReflection};

/// The checks that need a stage's code, or can point into it.
pub(super) fn module(
    target: &Target,
    route: Route,
    module: &Module,
    stage: &StageReflection,
) -> Result<()> {
    if !target.derives_layout() {
        resources::check(&target.layout, stage, Some(module))?;
    }
    // First, because it names the way out.
    features::stage(target, stage)?;
    features::module(target, module, stage)?;
    if route == Route::Msl { passthrough::metal_code(module, stage) } else { Ok(()) }
}

/// The checks that need only the reflection. `vertex_buffers` are those that wgpu is told of.
pub(super) fn stage(
    target: &Target,
    route: Route,
    layout: &Layout,
    stage: &StageReflection,
    vertex_buffers: &[VertexBuffer],
) -> Result<()> {
    resources::check(layout, stage, None)?;
    features::stage(target, stage)?;
    limits::stage(&target.limits, stage)?;
    if stage.stage == ShaderStage::Vertex {
        varyings::attributes(stage, vertex_buffers)?;
    }
    if route == Route::Msl { passthrough::metal(stage) } else { Ok(()) }
}
