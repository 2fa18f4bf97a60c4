//! Checking stages against the device and the layout.
//!
//! wgpu checks nothing of code that it passes through. What it does check, it reports to the
//! device's error handler, and in terms of bindings that the caller never wrote.

pub(super) mod features;
pub(super) mod limits;
pub(super) mod resources;
pub(super) mod varyings;

use naga::{BuiltIn, Module, ShaderStage};

use super::{Target, target::Route};
use crate::{
    Error, ErrorKind, Result, VertexBuffer,
    reflection::{ResourceKind, StageReflection},
};

/// `vertex_buffers` are those that wgpu is told of.
pub(super) fn stage(
    target: &Target,
    route: Route,
    module: &Module,
    stage: &StageReflection,
    vertex_buffers: &[VertexBuffer],
) -> Result<()> {
    resources::check(&target.layout, module, stage)?;
    features::check(target, module, stage)?;
    limits::stage(&target.limits, stage)?;
    if stage.stage == ShaderStage::Vertex {
        varyings::attributes(stage, vertex_buffers)?;
    }
    if route == Route::Msl { metal_passthrough(stage) } else { Ok(()) }
}

/// Refuses what wgpu only sets up for MSL that it has written itself.
fn metal_passthrough(stage: &StageReflection) -> Result<()> {
    let lacks = |what: &str, reason: &str| {
        let message = format!("`{}` uses {what}, which MSL passthrough cannot have", stage.name);
        Err(Error::new(ErrorKind::Unsupported, message)
            .note(reason)
            .note("use the Naga route: `to_wgpu`"))
    };
    if !stage.workgroup_memory.is_empty() {
        return lacks("workgroup memory", "wgpu sets no threadgroup lengths for such code");
    }
    if stage.stage == ShaderStage::Vertex
        && stage.has_builtin(BuiltIn::Position { invariant: true })
    {
        return lacks("`@invariant`", "wgpu compiles such code without `preserveInvariance`");
    }
    if stage.resources.iter().any(|each| each.kind == ResourceKind::ExternalTexture) {
        return lacks("an external texture", "wgpu has its own slot for that texture's parameters");
    }
    Ok(())
}
