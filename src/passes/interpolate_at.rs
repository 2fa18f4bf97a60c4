//! Supplies the positions of a fragment's samples and of its centroid.
//!
//! The SPIR-V reader computes `interpolateAtSample`, `interpolateAtCentroid` and
//! `gl_SamplePosition` from these offsets, which depend on the pipeline's sample count.

use naga::{Binding, BuiltIn, MathFunction, Sampling, Scalar};

use super::{Multisampling, sample_positions::sample_offsets};
use crate::{
    Error, ErrorKind, Result,
    ir::{Builder, Value},
    stage::{ExtraBuiltIn, Leaf, Port, Stage},
};

/// What a target knows about the samples of a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SamplePositions {
    /// They are at the standard positions for the pipeline's sample count.
    Standard,
    /// Likewise, but under per-sample shading `position` and `sample_mask` may still be those of the
    /// whole pixel, as on Metal.
    StandardWithPixelInputs,
    /// The target's entry point can ask the device.
    Device,
}

/// Whether a fragment stage with these inputs runs once for each sample.
pub(crate) fn shades_per_sample<'a>(mut inputs: impl Iterator<Item = &'a Binding>) -> bool {
    inputs.any(|binding| {
        matches!(
            binding,
            Binding::BuiltIn(BuiltIn::SampleIndex)
                | Binding::Location { sampling: Some(Sampling::Sample), .. }
        )
    })
}

/// Replaces the inputs that hold offsets from the pixel's centre by the standard sample positions.
///
/// ```wgsl
/// // after, for two samples
/// let sample_offset_0 = vec2(0.25, 0.25);
/// let sample_offset_1 = vec2(-0.25, -0.25);
/// let centroid_offset = select(first_covered_sample, vec2(0.0), (sample_mask & 3u) == 3u);
/// ```
///
/// With one sample they are all zero. With an unknown count the inputs stay if the target can ask
/// the device, and are an error otherwise.
pub(crate) fn supply_sample_offsets(
    stage: &mut Stage,
    multisampling: Multisampling,
    positions: SamplePositions,
) -> Result<()> {
    if positions == SamplePositions::StandardWithPixelInputs {
        move_inputs_to_sample(stage, multisampling.count);
    }
    let wanted = stage.interface().inputs.iter().map(Leaf::port).filter(|port| {
        matches!(port, Port::Extra(ExtraBuiltIn::SampleOffset(_) | ExtraBuiltIn::CentroidOffset))
    });
    let wanted: Vec<_> = wanted.collect();
    let offsets = match multisampling.count {
        _ if wanted.is_empty() => return Ok(()),
        Some(count) => sample_offsets(count)?,
        None if positions == SamplePositions::Device => return Ok(()),
        None => return Err(unknown_count(stage)),
    };

    stage.edit(|b, wrapper| {
        let offsets: Vec<Value> = offsets.into_iter().map(|offset| vec2(b, offset)).collect();
        let center = vec2(b, [0.0, 0.0]);
        for port in wanted {
            let offset = match port {
                Port::Extra(ExtraBuiltIn::SampleOffset(sample)) => {
                    offsets.get(usize::from(sample)).copied().unwrap_or(center)
                }
                _ if offsets.len() == 1 => center,
                _ => centroid_offset(b, wrapper.builtin(b, BuiltIn::SampleMask), &offsets),
            };
            wrapper.supply(port, offset);
        }
    });
    Ok(())
}

fn unknown_count(stage: &Stage) -> Error {
    let message = format!("`{}` needs the pipeline's sample count", stage.name());
    Error::new(ErrorKind::PipelineState, message)
        .note("it reads `gl_SamplePosition`, or interpolates at a sample or at the centroid")
        .note("give it with `Pipeline::multisample`, or as `count` under `[multisample]`")
}

/// Under per-sample shading, makes the position and the mask those of the sample. This changes
/// nothing on a device where they are already.
///
/// ```wgsl
/// position.xy = floor(position.xy) + 0.5 + offset_of(sample_index);   // if the count is known
/// sample_mask &= 1u << sample_index;
/// ```
fn move_inputs_to_sample(stage: &mut Stage, count: Option<u32>) {
    const POSITION: BuiltIn = BuiltIn::Position { invariant: false };
    let interface = stage.interface();
    if count == Some(1) || !shades_per_sample(interface.inputs.iter().map(|leaf| &leaf.binding)) {
        return;
    }
    let has_mask = interface.input(BuiltIn::SampleMask).is_some();
    let offsets = interface.input(POSITION).and(count).and_then(|count| sample_offsets(count).ok());
    if !has_mask && offsets.is_none() {
        return;
    }
    stage.edit(|b, wrapper| {
        let sample = wrapper.builtin(b, BuiltIn::SampleIndex);
        if has_mask {
            let mask = wrapper.builtin(b, BuiltIn::SampleMask);
            wrapper.supply(BuiltIn::SampleMask, b.and(mask, b.shift_left(1_u32, sample)));
        }
        if let Some(offsets) = offsets {
            let within_pixel = (0_u32..)
                .zip(offsets)
                .map(|(index, [x, y])| (index, vec2(b, [x + 0.5, y + 0.5])))
                .fold(vec2(b, [0.5, 0.5]), |other, (index, this)| {
                    b.select(b.equal(sample, index), this, other)
                });
            let position = wrapper.builtin(b, POSITION);
            let component = |axis| match (axis, b.field(position, axis)) {
                (0 | 1, pixel) => {
                    b.add(b.math(MathFunction::Floor, pixel, &[]), b.field(within_pixel, axis))
                }
                (_, other) => other,
            };
            wrapper.supply(POSITION, b.vector(Scalar::F32, (0..4).map(component).collect()));
        }
    });
}

/// The centre if all samples are `covered`, and else the first one that is.
fn centroid_offset(b: &Builder<'_>, covered: Value, offsets: &[Value]) -> Value {
    let center = vec2(b, [0.0, 0.0]);
    let covers = |samples: u32| b.equal(b.and(covered, samples), samples);
    let first_covered = (offsets.iter().enumerate().rev())
        .fold(center, |later, (sample, &offset)| b.select(covers(1 << sample), offset, later));
    b.select(covers((1 << offsets.len()) - 1), center, first_covered)
}

fn vec2(b: &Builder<'_>, components: [f32; 2]) -> Value {
    b.vector(Scalar::F32, components.map(|component| b.value(component)).to_vec())
}
