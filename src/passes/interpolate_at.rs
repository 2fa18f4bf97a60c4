//! Supplies the positions of a fragment's samples and of its centroid.
//!
//! The SPIR-V reader computes `interpolateAtSample` and `interpolateAtCentroid` from these, and
//! `gl_SamplePosition` is one of them. They depend on the pipeline's sample count.

use naga::{Binding, BuiltIn, MathFunction, Sampling, Scalar};

use super::{Multisampling, sample_positions::sample_offsets};
use crate::{
    Error, ErrorKind, Result,
    ir::{Builder, Value},
    stage::{ExtraBuiltIn, Port, Stage},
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
    /// The device tells only where the sample that is being shaded lies, as on Vulkan.
    DeviceForCurrentSample,
}

impl SamplePositions {
    fn device_supplies(self, input: ExtraBuiltIn) -> bool {
        match self {
            Self::Standard | Self::StandardWithPixelInputs => false,
            Self::Device => true,
            Self::DeviceForCurrentSample => input == ExtraBuiltIn::SamplePosition,
        }
    }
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

/// Replaces the inputs that hold places in the pixel by the standard sample positions.
///
/// ```wgsl
/// // after, for two samples
/// let sample_offset_0 = vec2(0.25, 0.25);
/// let sample_offset_1 = vec2(-0.25, -0.25);
/// let sample_position = select(vec2(0.75), vec2(0.25), sample_index == 1u);
/// let centroid_offset = select(first_covered_sample, vec2(0.0), (sample_mask & 3u) == 3u);
/// ```
///
/// With one sample all are the centre. With an unknown count the inputs stay if the target can ask
/// the device, and are an error otherwise.
pub(crate) fn supply_sample_offsets(
    stage: &mut Stage,
    multisampling: Multisampling,
    positions: SamplePositions,
) -> Result<()> {
    if positions == SamplePositions::StandardWithPixelInputs {
        move_inputs_to_sample(stage, multisampling.count);
    }
    use ExtraBuiltIn::{CentroidOffset, SampleOffset, SamplePosition};
    let wanted = stage.interface().inputs.iter().filter_map(|leaf| match leaf.port() {
        Port::Extra(input @ (SampleOffset(_) | CentroidOffset | SamplePosition)) => Some(input),
        _ => None,
    });
    let wanted: Vec<_> = wanted.collect();
    let offsets = match multisampling.count {
        _ if wanted.is_empty() => return Ok(()),
        Some(count) => sample_offsets(count)?,
        None => {
            let missing = wanted.into_iter().find(|&input| !positions.device_supplies(input));
            return missing.map_or(Ok(()), |input| Err(unknown_count(stage, input)));
        }
    };

    stage.edit(|b, wrapper| {
        for input in wanted {
            let value = match input {
                SampleOffset(sample) => {
                    vec2(b, offsets.get(usize::from(sample)).copied().unwrap_or_default())
                }
                SamplePosition => {
                    sample_position(b, wrapper.builtin(b, BuiltIn::SampleIndex), &offsets)
                }
                _ if offsets.len() == 1 => vec2(b, [0.0, 0.0]),
                _ => centroid_offset(b, wrapper.builtin(b, BuiltIn::SampleMask), &offsets),
            };
            wrapper.supply(Port::Extra(input), value);
        }
    });
    Ok(())
}

fn unknown_count(stage: &Stage, input: ExtraBuiltIn) -> Error {
    let message = format!("`{}` needs the pipeline's sample count", stage.name());
    Error::new(ErrorKind::PipelineState, message)
        .note(match input {
            ExtraBuiltIn::SamplePosition => {
                "it reads `gl_SamplePosition`, or calls `interpolateAt*` under per-sample shading"
            }
            _ => "it interpolates at a sample or at the centroid",
        })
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
            let within_pixel = sample_position(b, sample, &offsets);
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

/// Where `sample` lies, from the pixel's top left corner.
fn sample_position(b: &Builder<'_>, sample: Value, offsets: &[[f32; 2]]) -> Value {
    (0_u32..)
        .zip(offsets)
        .map(|(index, [x, y])| (index, vec2(b, [x + 0.5, y + 0.5])))
        .fold(vec2(b, [0.5, 0.5]), |other, (index, this)| {
            b.select(b.equal(sample, index), this, other)
        })
}

/// The centre if all samples are `covered`, and else the first one that is.
fn centroid_offset(b: &Builder<'_>, covered: Value, offsets: &[[f32; 2]]) -> Value {
    let center = vec2(b, [0.0, 0.0]);
    let covers = |samples: u32| b.equal(b.and(covered, samples), samples);
    let first_covered = (offsets.iter().enumerate().rev())
        .fold(center, |later, (sample, &offset)| {
            b.select(covers(1 << sample), vec2(b, offset), later)
        });
    b.select(covers((1 << offsets.len()) - 1), center, first_covered)
}

fn vec2(b: &Builder<'_>, components: [f32; 2]) -> Value {
    b.vector(Scalar::F32, components.map(|component| b.value(component)).to_vec())
}
