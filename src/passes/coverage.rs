//! Emulates reduced sample coverage in the fragment shader.

use naga::{BuiltIn, EarlyDepthTest, EntryPoint};

use crate::{
    Error, ErrorKind, Result,
    ir::{Builder, Value},
    stage::{Leaf, Outputs, Wrapper},
};

/// What passes need to know of a pipeline's multisample state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, rename_all = "camelCase")
)]
pub struct Multisampling {
    /// Samples per pixel. If unknown, a fixed mask keeps all its bits, and clipping assumes one.
    pub count: Option<u32>,
    /// Whether the pipeline derives coverage from the first colour's alpha.
    pub alpha_to_coverage: bool,
}

impl Multisampling {
    /// Checks that `feature` may give the stage a sample mask output.
    ///
    /// Vulkan combines the two masks, Direct3D turns alpha-to-coverage off, and so WebGPU forbids
    /// the pair. Deriving coverage from alpha in the shader would not match any GPU's dithering.
    pub(super) fn allow_mask_output(self, feature: &str) -> Result<()> {
        if !self.alpha_to_coverage {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::PipelineState,
            format!("{feature} cannot be combined with alpha-to-coverage"),
        )
        .note("it needs a `sample_mask` output, which WebGPU forbids with alpha-to-coverage")
        .note("turn alpha-to-coverage off, and write the mask from alpha in the shader"))
    }
}

/// Checks that samples which `feature` drops in the shader have not written depth by then.
pub(super) fn require_late_depth_test(entry_point: &EntryPoint, feature: &str) -> Result<()> {
    if entry_point.early_depth_test != Some(EarlyDepthTest::Force) {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::PipelineState,
        format!("{feature} cannot be combined with a forced early depth test"),
    )
    .note(format!(
        "`{}` would write depth and stencil for the samples that it then drops",
        entry_point.name
    ))
    .note("remove `@early_depth_test(force)`"))
}

/// ANDs `kept` into the sample mask input that the shader sees, and returns the result.
pub(super) fn narrow_input(b: &Builder<'_>, wrapper: &mut Wrapper, kept: Value) -> Value {
    let covered = b.and(wrapper.builtin(b, BuiltIn::SampleMask), kept);
    wrapper.supply(BuiltIn::SampleMask, covered);
    covered
}

/// ANDs `kept` into the stage's sample mask output, or adds it as one.
pub(super) fn narrow_output(b: &Builder<'_>, outputs: &mut Outputs, kept: Value) {
    let mask = outputs.get(BuiltIn::SampleMask).map_or(kept, |own| b.and(own, kept));
    outputs.set(Leaf::builtin(BuiltIn::SampleMask), mask);
}
