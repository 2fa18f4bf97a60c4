//! The point size output, which Metal and Vulkan need for points and for nothing else.

use naga::BuiltIn;

use crate::stage::{Leaf, Stage};

/// Gives the vertex stage WebGPU's point size of one pixel, unless it writes its own.
///
/// ```wgsl
/// return Out(position);          // before
/// return Out(position, 1.0);     // after
/// ```
pub(crate) fn add_point_size(stage: &mut Stage) {
    if stage.interface().output(BuiltIn::PointSize).is_none() {
        stage.edit(|b, wrapper| {
            wrapper.run_shader(b).set(Leaf::builtin(BuiltIn::PointSize), b.value(1.0));
        });
    }
}

/// Removes the vertex stage's point size.
///
/// ```wgsl
/// return Out(position, size);    // before
/// return Out(position);          // after
/// ```
pub(crate) fn remove_point_size(stage: &mut Stage) {
    if stage.interface().output(BuiltIn::PointSize).is_some() {
        stage.edit(|b, wrapper| wrapper.run_shader(b).remove(BuiltIn::PointSize));
    }
}
