//! Keeping a written depth inside the viewport's range, as WebGPU does and Vulkan need not.

use naga::{BuiltIn, Module, Scalar, ShaderStage};

use super::{
    entry_point_io::{Interface, Leaf, edit_wrapper},
    parameters::RuntimeValue,
};
use crate::{Result, ir};

/// The range that [`clamp_frag_depth`] clamps to, as two `f32`s.
#[derive(Clone, Debug)]
pub struct Config {
    /// The least depth.
    pub min: RuntimeValue,
    /// The greatest depth.
    pub max: RuntimeValue,
}

/// Clamps the fragment stage's `frag_depth`, if it writes one, to a range given at run time.
///
/// ```wgsl
/// return Out(depth);                                                          // before
/// return Out(min(max(depth, parameters.min_depth), parameters.max_depth));    // after
/// ```
pub fn clamp_frag_depth(module: &mut Module, config: &Config) -> Result<()> {
    let index = ir::only_entry_point(module, ShaderStage::Fragment)?;
    let interface = Interface::of(module, &module.entry_points[index])?;
    if interface.output(BuiltIn::FragDepth).is_none() {
        return Ok(());
    }
    config.min.require(module, &[Scalar::F32], "the least depth")?;
    config.max.require(module, &[Scalar::F32], "the greatest depth")?;
    edit_wrapper(module, index, interface, |b, wrapper| {
        let outputs = wrapper.run_shader(b);
        if let Some(depth) = outputs.get(BuiltIn::FragDepth) {
            let clamped = b.min(b.max(depth, config.min.load(b)), config.max.load(b));
            outputs.set(Leaf::builtin(BuiltIn::FragDepth), clamped);
        }
    });
    Ok(())
}
