//! A pipeline's sample mask, applied by the shader.

use naga::BuiltIn;

use super::{Multisampling, coverage, demotion};
use crate::{Result, stage::Stage};

/// The mask that [`apply_sample_mask`] applies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Config {
    /// Bit *i* keeps sample *i*.
    pub(crate) mask: u32,
    /// The state that the mask is part of.
    pub(crate) multisampling: Multisampling,
}

impl Config {
    /// Whether the mask keeps every sample there is, so that the pass does nothing.
    pub(crate) fn keeps_all(&self) -> bool {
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
pub(crate) fn apply_sample_mask(stage: &mut Stage, config: &Config) -> Result<()> {
    if config.keeps_all() {
        return Ok(());
    }
    coverage::require_late_depth_test(stage.entry_point(), "a fixed sample mask")?;
    config.multisampling.allow_mask_output("a fixed sample mask")?;
    let reads_mask = stage.interface().input(BuiltIn::SampleMask).is_some();
    let per_sample = stage.interface().runs_per_sample();

    let masked_out = demotion::make_writes_suppressible(stage.module_mut(), "masked_out");
    stage.edit(|b, wrapper| {
        let kept = b.value(config.mask);
        if let Some(flag) = masked_out {
            let mut alive = coverage::narrow_input(b, wrapper, kept);
            if per_sample {
                let sample = wrapper.builtin(b, BuiltIn::SampleIndex);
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
