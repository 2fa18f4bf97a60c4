//! Supplies the positions of a fragment's samples and of its centroid.
//!
//! The SPIR-V reader computes `interpolateAtSample`, `interpolateAtCentroid` and
//! `gl_SamplePosition` from these offsets, which depend on the pipeline's sample count.

use naga::{BuiltIn, Scalar};

use super::{Multisampling, sample_positions::sample_offsets};
use crate::{
    Result,
    ir::{Builder, Value},
    stage::{ExtraBuiltIn, Leaf, Port, Stage},
};

/// Replaces the inputs that hold offsets from the pixel's centre by the standard sample positions.
///
/// ```wgsl
/// // after, for two samples
/// let sample_offset_0 = vec2(0.25, 0.25);
/// let sample_offset_1 = vec2(-0.25, -0.25);
/// let centroid_offset = select(first_covered_sample, vec2(0.0), (sample_mask & 3u) == 3u);
/// ```
///
/// With one sample, or an unknown count, they are all zero.
pub(crate) fn supply_sample_offsets(stage: &mut Stage, multisampling: Multisampling) -> Result<()> {
    let wanted = stage.interface().inputs.iter().map(Leaf::port).filter(|port| {
        matches!(port, Port::Extra(ExtraBuiltIn::SampleOffset(_) | ExtraBuiltIn::CentroidOffset))
    });
    let wanted: Vec<_> = wanted.collect();
    if wanted.is_empty() {
        return Ok(());
    }
    let offsets = sample_offsets(multisampling.count.unwrap_or(1))?;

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
