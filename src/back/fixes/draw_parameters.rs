//! naga's SPIR-V writer declares the `DrawParameters` capability for `draw_index`, but not for the
//! base vertex or the base instance. Where wgpu runs that writer, the binary cannot be edited.

use naga::{BuiltIn, Module, ShaderStage};

use crate::{
    Result,
    passes::entry_point_io::{Interface, edit_wrapper},
};

/// Gives a stage that reads a base an unused `draw_index`.
pub(in crate::back) fn declare(module: &mut Module) -> Result<()> {
    let entry_point = &module.entry_points[0];
    if entry_point.stage != ShaderStage::Vertex {
        return Ok(());
    }
    let interface = Interface::of(module, entry_point)?;
    if [BuiltIn::BaseVertex, BuiltIn::BaseInstance]
        .iter()
        .any(|&base| interface.input(base).is_some())
    {
        edit_wrapper(module, 0, interface, |b, wrapper| wrapper.builtin(b, BuiltIn::DrawIndex));
    }
    Ok(())
}
