//! Clamps a written depth to the viewport's range, as WebGPU does and Vulkan need not.

use naga::BuiltIn;

use super::parameters::RuntimeValue;
use crate::stage::{Leaf, Stage};

/// Clamps the fragment stage's `frag_depth`, if it writes one, to a range given at run time.
///
/// ```wgsl
/// return Out(depth);                                                          // before
/// return Out(min(max(depth, parameters.min_depth), parameters.max_depth));    // after
/// ```
pub(crate) fn clamp_frag_depth(stage: &mut Stage, min: &RuntimeValue, max: &RuntimeValue) {
    if stage.interface().output(BuiltIn::FragDepth).is_none() {
        return;
    }
    stage.edit(|b, wrapper| {
        let outputs = wrapper.run_shader(b);
        if let Some(depth) = outputs.get(BuiltIn::FragDepth) {
            let clamped = b.min(b.max(depth, min.load(b)), max.load(b));
            outputs.set(Leaf::builtin(BuiltIn::FragDepth), clamped);
        }
    });
}
