//! Telling a fragment where its samples and its centroid are.
//!
//! SPIR-V input computes `interpolateAtSample`, `interpolateAtCentroid` and `gl_SamplePosition`
//! from offsets that it parks, since they depend on the pipeline's sample count.

use naga::{BuiltIn, Module, Scalar, ShaderStage};

use super::{
    Multisampling, Parked, Purpose,
    entry_point_io::{Interface, edit_wrapper},
    sample_positions::sample_offsets,
};
use crate::{
    Result,
    ir::{self, Builder, Value},
};

/// The length of the array that is parked for [`Purpose::SampleOffsets`].
pub const MOST_SAMPLES: u32 = 16;

/// Fills the parked offsets from the pixel's centre, with the standard sample positions.
///
/// ```wgsl
/// // at the wrapper's start, for two samples
/// sample_offsets[0] = vec2(0.25, 0.25);
/// sample_offsets[1] = vec2(-0.25, -0.25);
/// centroid_offset = select(first_covered_sample, vec2(0.0), (sample_mask & 3u) == 3u);
/// ```
///
/// With one sample, or an unknown count, they all stay zero.
pub fn place_samples(
    module: &mut Module,
    parked: &Parked,
    multisampling: &Multisampling,
) -> Result<()> {
    let samples = parked.find(module, Purpose::SampleOffsets);
    let centroid = parked.find(module, Purpose::CentroidOffset);
    let count = multisampling.count.unwrap_or(1);
    if count == 1 || samples.or(centroid).is_none() {
        return Ok(());
    }
    let offsets = sample_offsets(count)?;
    let index = ir::only_entry_point(module, ShaderStage::Fragment)?;
    let interface = Interface::of(module, &module.entry_points[index])?;

    edit_wrapper(module, index, interface, |b, wrapper| {
        let offsets: Vec<Value> = offsets.into_iter().map(|offset| vec2(b, offset)).collect();
        if let Some(samples) = samples {
            for (sample, &offset) in (0..).zip(&offsets) {
                b.store(b.field(b.global(samples), sample), offset);
            }
        }
        if let Some(centroid) = centroid {
            let covered = wrapper.builtin(b, BuiltIn::SampleMask);
            b.store(b.global(centroid), centroid_offset(b, covered, &offsets));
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
