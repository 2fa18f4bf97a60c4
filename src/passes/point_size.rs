//! The point size output, which Metal and Vulkan need for points and for nothing else.

use naga::{BuiltIn, Module, ShaderStage};

use super::entry_point_io::{Interface, Leaf, edit_wrapper};
use crate::{Result, ir};

/// Whether the vertex stage is to give a point size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Config {
    /// It is: the shader's own, or else WebGPU's size of one pixel.
    Write,
    /// It is not, whatever the shader does.
    Omit,
}

/// Adds or removes the vertex stage's point size output.
///
/// ```wgsl
/// return Out(position);          // before
/// return Out(position, 1.0);     // after `Config::Write`
/// ```
pub fn set_point_size(module: &mut Module, config: &Config) -> Result<()> {
    let index = ir::only_entry_point(module, ShaderStage::Vertex)?;
    let interface = Interface::of(module, &module.entry_points[index])?;
    if interface.output(BuiltIn::PointSize).is_some() == (*config == Config::Write) {
        return Ok(());
    }
    edit_wrapper(module, index, interface, |b, wrapper| {
        let outputs = wrapper.run_shader(b);
        match config {
            Config::Write => outputs.set(Leaf::builtin(BuiltIn::PointSize), b.value(1.0)),
            Config::Omit => _ = outputs.remove(BuiltIn::PointSize),
        }
    });
    Ok(())
}
