//! Reads clip and cull distances, and emulates clipping and culling, in the fragment stage.

use naga::{BuiltIn, MathFunction, Sampling, Statement, VectorSize};

use super::{
    Counts, Link, Mask, Report,
    link::{carrier_leaves, check_agreement},
};
use crate::{
    Error, ErrorKind, Result,
    ir::{Builder, Value},
    passes::{Multisampling, coverage, demotion, sample_positions::sample_offsets},
    stage::{ExtraBuiltIn, Stage, Wrapper},
};

/// What [`read_distances`](super::read_distances) reads.
#[derive(Clone, Copy, Debug)]
pub struct FragmentConfig<'a> {
    /// What was agreed with the vertex stage.
    pub link: &'a Link,
    /// With more than one sample, clipping is per sample.
    pub multisampling: Multisampling,
}

/// [`read_distances`](super::read_distances) for a stage.
pub(crate) fn read_in_stage(stage: &mut Stage, config: &FragmentConfig<'_>) -> Result<Report> {
    let (link, interface) = (config.link, stage.interface());
    let counts = Counts::of(interface);
    check_agreement(link.counts(), counts)?;
    link.check_free(&interface.inputs)?;
    let carriers = link.carriers();
    if (counts.clip > 0 && carriers.clip.is_empty())
        || (counts.cull > 0 && carriers.cull.is_empty())
    {
        return Err(Error::new(
            ErrorKind::Interface,
            "the fragment stage reads clip or cull distances that the vertex stage does not pass on",
        ));
    }
    let report = Report { counts, carriers: carriers.clone(), mask: Mask::Unused };
    if *carriers == Default::default() {
        return Ok(report);
    }

    let drops = link.drops_fragments();
    if drops {
        coverage::require_late_depth_test(stage.entry_point(), "emulated clipping or culling")?;
    }
    // A shader that runs per sample is given its sample's own distances.
    let per_sample = link.emulates_clipping() && interface.runs_per_sample();
    let clip_sampling = if per_sample { Sampling::Sample } else { Sampling::Center };
    let samples = match config.multisampling.count {
        Some(count @ 2..) if link.emulates_clipping() && !per_sample => {
            config.multisampling.allow_mask_output("emulated clipping with multisampling")?;
            Some(sample_offsets(count)?)
        }
        _ => None,
    };

    let flag =
        drops.then(|| demotion::make_writes_suppressible(stage.module_mut(), "clipped")).flatten();
    stage.edit(|b, wrapper| {
        let mut inputs = |name, locations: &[u32], sampling| -> Vec<Value> {
            carrier_leaves(name, locations, sampling)
                .iter()
                .map(|leaf| wrapper.input(b, leaf))
                .collect()
        };
        let clip = inputs("clip", &carriers.clip, clip_sampling);
        let cull_flags = inputs("cull_flags", &carriers.cull_flags, Sampling::Center);
        let cull = inputs("cull", &carriers.cull, Sampling::Center);
        supply(b, wrapper, ExtraBuiltIn::ClipDistance, &clip, counts.clip);
        supply(b, wrapper, ExtraBuiltIn::CullDistance, &cull, counts.cull);

        let kept_samples = samples.map(|offsets| samples_in_front(b, wrapper, &clip, &offsets));
        let behind = match kept_samples {
            Some(kept) => Some(b.equal(coverage::narrow_input(b, wrapper, kept), 0_u32)),
            None if link.emulates_clipping() => in_front(b, clip).map(|in_front| b.not(in_front)),
            None => None,
        };
        let reasons =
            behind.into_iter().chain(cull_flags.into_iter().map(|flags| is_culled(b, flags)));
        let Some(dropped) = reasons.reduce(|one, other| b.either(one, other)) else { return };
        let dropped = b.named("dropped", dropped);
        if let Some(flag) = flag {
            b.store(b.global(flag), dropped);
        }

        let outputs = wrapper.run_shader(b);
        if let Some(kept) = kept_samples {
            coverage::narrow_output(b, outputs, kept);
        }
        b.if_then(dropped, || b.push(Statement::Kill));
    });
    Ok(report)
}

/// Gives the shader the first `count` distances in `carriers`.
fn supply(
    b: &Builder<'_>,
    wrapper: &mut Wrapper,
    distance: fn(u8) -> ExtraBuiltIn,
    carriers: &[Value],
    count: u32,
) {
    for plane in 0..count {
        wrapper.supply(distance(plane as u8), b.field(carriers[plane as usize / 4], plane % 4));
    }
}

/// Whether no distance in these vectors is negative.
fn in_front(b: &Builder<'_>, distances: impl IntoIterator<Item = Value>) -> Option<Value> {
    let test = |four| b.all(b.greater_equal(four, b.splat(Some(VectorSize::Quad), 0.0)));
    distances.into_iter().map(test).reduce(|one, other| b.both(one, other))
}

/// The mask of the samples that are in front of every plane.
fn samples_in_front(
    b: &Builder<'_>,
    wrapper: &mut Wrapper,
    carriers: &[Value],
    offsets: &[[f32; 2]],
) -> Value {
    // A distance over clip-space w has the distance's sign, and is linear on the screen. So its
    // derivatives give its exact value at each sample.
    let inverse_w = b.field(wrapper.builtin(b, BuiltIn::Position { invariant: false }), 3);
    let planes: Vec<_> = (carriers.iter())
        .map(|&carrier| b.multiply(carrier, inverse_w))
        .map(|centre| (centre, b.derivatives(centre)))
        .collect();

    let bits = (0..u32::BITS).zip(offsets).filter_map(|(sample, &[x, y])| {
        let at_sample = |&(centre, [dx, dy]): &(Value, [Value; 2])| {
            b.add(centre, b.add(b.multiply(dx, x), b.multiply(dy, y)))
        };
        Some(b.select(in_front(b, planes.iter().map(at_sample))?, 1_u32 << sample, 0_u32))
    });
    let mask = bits.reduce(|mask, bit| b.or(mask, bit)).unwrap_or_else(|| b.value(u32::MAX));
    b.named("samples_in_front", mask)
}

/// Whether one of the four flags was 0 at every vertex: only then is it 0 here and all around.
fn is_culled(b: &Builder<'_>, flags: Value) -> Value {
    let [dx, dy] = b.derivatives(flags);
    let [here, dx, dy] = [flags, dx, dy].map(|each| b.math(MathFunction::Abs, each, &[]));
    b.any(b.equal(b.add(here, b.add(dx, dy)), b.splat(Some(VectorSize::Quad), 0.0)))
}
