//! Writes clip and cull distances to their carriers, in the vertex stage.

use naga::{BuiltIn, Sampling, Scalar};

use super::{Counts, Link, Mask, Planes, Report, link::carrier_leaves};
use crate::{
    Error, ErrorKind, Result,
    ir::{Builder, Value, types},
    stage::{Leaf, Outputs, Stage, builtin_name},
};

/// What [`write_distances`](super::write_distances) writes.
#[derive(Clone, Copy, Debug)]
pub struct VertexConfig<'a> {
    /// What was agreed with the fragment stage.
    pub link: &'a Link,
    /// Which clip planes are on.
    pub planes: &'a Planes,
    /// [`Sampling::Sample`] if the fragment stage clips and runs per sample, else
    /// [`Sampling::Center`]. Only WebGPU needs the stages to match.
    pub clip_sampling: Sampling,
}

/// [`write_distances`](super::write_distances) for a stage.
pub(crate) fn write_in_stage(stage: &mut Stage, config: &VertexConfig<'_>) -> Result<Report> {
    let (link, interface) = (config.link, stage.interface());
    let counts = Counts::of(interface);
    if counts != link.counts() {
        let Counts { clip, cull } = link.counts();
        return Err(Error::new(ErrorKind::Interface, "the stages disagree on the number of distances").note(format!(
            "the vertex stage writes {} clip and {} cull distances, where {clip} and {cull} are expected",
            counts.clip, counts.cull
        )));
    }
    link.check_free(&interface.outputs)?;
    let (planes, mask) = match config.planes.locate(stage.module())? {
        None => (Planes::All, Mask::NotFound),
        Some(planes) if planes == Planes::All || counts.clip == 0 => (Planes::All, Mask::Unused),
        Some(planes) => (planes, Mask::Applied),
    };
    let report = Report { counts, carriers: link.carriers().clone(), mask };
    if mask != Mask::Applied && report.carriers == Default::default() {
        return Ok(report);
    }

    let clip_builtin = interface.output(BuiltIn::ClipDistances).cloned();
    stage.edit(|b, wrapper| {
        let outputs = wrapper.run_shader(b);
        let carriers = link.carriers();

        let mut clip = elements(b, outputs.get(BuiltIn::ClipDistances), counts.clip);
        planes.apply(b, &mut clip);
        carry(b, outputs, carrier_leaves("clip", &carriers.clip, config.clip_sampling), &clip);
        if link.emulates_clipping() {
            outputs.remove(BuiltIn::ClipDistances);
        } else if let (Some(leaf), Mask::Applied) = (clip_builtin, mask) {
            let ty = b.with_module(|module| leaf.ty.intern(module));
            outputs.set(leaf, b.compose(ty, clip));
        }

        let cull = elements(b, outputs.get(BuiltIn::CullDistance), counts.cull);
        carry(b, outputs, carrier_leaves("cull", &carriers.cull, Sampling::Center), &cull);
        if link.emulates_culling() {
            let flags: Vec<_> =
                cull.iter().map(|&each| b.select(b.less(each, 0.0), 0.0, 1.0)).collect();
            carry(
                b,
                outputs,
                carrier_leaves("cull_flags", &carriers.cull_flags, Sampling::Center),
                &flags,
            );
            outputs.remove(BuiltIn::CullDistance);
        }
    });
    Ok(report)
}

/// [`hide_distances`](super::hide_distances) for a stage.
pub(crate) fn hide_in_stage(stage: &mut Stage) -> Report {
    let interface = stage.interface();
    let report = Report { counts: Counts::of(interface), ..Report::default() };
    let written: Vec<_> = [BuiltIn::ClipDistances, BuiltIn::CullDistance]
        .into_iter()
        .filter_map(|builtin| Some((builtin, interface.output(builtin)?.ty)))
        .collect();
    if written.is_empty() {
        return report;
    }
    stage.edit(|b, wrapper| {
        let outputs = wrapper.run_shader(b);
        for (builtin, ty) in written {
            let variable = b.with_module(|module| {
                let ty = ty.intern(module);
                types::declare_private(module, builtin_name(builtin), ty)
            });
            if let Some(distances) = outputs.remove(builtin) {
                b.store(b.global(variable), distances);
            }
        }
    });
    report
}

fn elements(b: &Builder<'_>, array: Option<Value>, count: u32) -> Vec<Value> {
    array.into_iter().flat_map(|array| (0..count).map(move |index| b.field(array, index))).collect()
}

fn carry(b: &Builder<'_>, outputs: &mut Outputs, carriers: Vec<Leaf>, values: &[Value]) {
    let mut values = values.iter().copied();
    for carrier in carriers {
        let mut components: Vec<_> = values.by_ref().take(4).collect();
        components.resize_with(4, || b.value(1.0));
        outputs.set(carrier, b.vector(Scalar::F32, components));
    }
}
