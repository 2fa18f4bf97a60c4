//! A pipeline's sample mask, applied by the shader.

use naga::{BuiltIn, Module, ShaderStage};

use super::{
    Multisampling, coverage,
    entry_point_io::{Interface, edit_wrapper},
    side_effects,
};
use crate::{Result, ir};

/// The mask that [`apply_sample_mask`] applies.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// Bit *i* keeps sample *i*.
    pub mask: u32,
    /// The state that the mask is part of.
    pub multisampling: Multisampling,
}

impl Config {
    /// Whether the mask keeps every sample there is, so that the pass does nothing.
    pub fn keeps_all(&self) -> bool {
        self.mask.trailing_ones() >= self.multisampling.count.unwrap_or(u32::BITS).min(u32::BITS)
    }
}

/// ANDs the pipeline's sample mask into the fragment output, for targets with no such state.
///
/// ```wgsl
/// return Out(color);            // before
/// return Out(color, 0x5u);      // after: `sample_mask` added, or combined with the shader's own
/// ```
///
/// As under a native mask, the shader's `sample_mask` input shows only the samples that are kept,
/// and a fragment that has none left writes to no buffer or texture.
///
/// Fails under alpha-to-coverage or a forced early depth test.
pub fn apply_sample_mask(module: &mut Module, config: &Config) -> Result<()> {
    if config.keeps_all() {
        return Ok(());
    }
    let index = ir::only_entry_point(module, ShaderStage::Fragment)?;
    coverage::require_late_depth_test(&module.entry_points[index], "a fixed sample mask")?;
    config.multisampling.allow_mask_output("a fixed sample mask")?;
    let interface = Interface::of(module, &module.entry_points[index])?;
    let reads_mask = interface.input(BuiltIn::SampleMask).is_some();
    let per_sample = interface.runs_per_sample();

    let masked_out = side_effects::make_suppressible(module, "masked_out");
    edit_wrapper(module, index, interface, |b, wrapper| {
        let kept = b.value(config.mask);
        if let Some(flag) = masked_out {
            let mut alive = coverage::narrow_input(b, wrapper, kept);
            if per_sample {
                // A pass masks its own shift counts: Metal's fix for them may not run.
                let sample = b.and(wrapper.builtin(b, BuiltIn::SampleIndex), u32::BITS - 1);
                // Not every API narrows the mask input to the sample at hand.
                alive = b.and(alive, b.shift_left(1_u32, sample));
            }
            b.store(b.global(flag), b.equal(alive, 0_u32));
        } else if reads_mask {
            coverage::narrow_input(b, wrapper, kept);
        }
        coverage::narrow_output(b, wrapper.run_shader(b), kept);
    });
    Ok(())
}
