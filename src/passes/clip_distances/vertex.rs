//! The vertex stage's half.

use naga::{BuiltIn, Module, Sampling, Scalar, ShaderStage};

use super::{Counts, Link, Mask, Planes, Report, link::carrier_leaves};
use crate::{
    Error, ErrorKind, Result,
    ir::{self, Builder, Value, types},
    passes::entry_point_io::{Interface, Leaf, Outputs, builtin_name, edit_wrapper},
};

/// What [`write_distances`] writes.
#[derive(Clone, Copy, Debug)]
pub struct VertexConfig<'a> {
    /// What was agreed with the fragment stage.
    pub link: &'a Link,
    /// Which clip planes are on.
    pub planes: &'a Planes,
    /// [`Sampling::Sample`] if the fragment stage clips and runs per sample, else
    /// [`Sampling::Center`]. Only WebGPU needs the stages to say the same.
    pub clip_sampling: Sampling,
}

/// Writes the vertex stage's distances to their carriers, and drops the builtins that are emulated.
///
/// ```wgsl
/// struct Out { @builtin(clip_distances) d: array<f32, 2>, ... }     // before
/// return Out(d, ...);
///
/// struct Out { @location(3) clip_0: vec4f, ... }                    // after
/// return Out(vec4f(d[0], d[1], 1.0, 1.0), ...);
/// ```
///
/// This happens in the wrapper, so it does not matter where and how often the shader writes them.
pub fn write_distances(module: &mut Module, config: &VertexConfig<'_>) -> Result<Report> {
    let link = config.link;
    let index = ir::only_entry_point(module, ShaderStage::Vertex)?;
    let interface = Interface::of(module, &module.entry_points[index])?;
    let counts = written_counts(&interface);
    if counts != link.counts() {
        let Counts { clip, cull } = link.counts();
        return Err(Error::new(ErrorKind::Interface, "the stages disagree on the number of distances").note(format!(
            "the vertex stage writes {} clip and {} cull distances, where {clip} and {cull} are expected",
            counts.clip, counts.cull
        )));
    }
    link.check_free(&interface.outputs)?;
    let (planes, mask) = match config.planes.locate(module)? {
        None => (Planes::All, Mask::NotFound),
        Some(planes) if planes == Planes::All || counts.clip == 0 => (Planes::All, Mask::Unused),
        Some(planes) => (planes, Mask::Applied),
    };
    let report = Report { counts, carriers: link.carriers().clone(), mask };
    if mask != Mask::Applied && report.carriers == Default::default() {
        return Ok(report);
    }

    let clip_builtin = interface.output(BuiltIn::ClipDistances).cloned();
    edit_wrapper(module, index, interface, |b, wrapper| {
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

/// Sends the vertex stage's distances to private variables, for a pipeline that needs none.
///
/// ```wgsl
/// return Out(position, d);                       // before
/// clip_distances = d; return Out(position);      // after
/// ```
pub fn hide_distances(module: &mut Module) -> Result<Report> {
    let index = ir::only_entry_point(module, ShaderStage::Vertex)?;
    let interface = Interface::of(module, &module.entry_points[index])?;
    let report = Report { counts: written_counts(&interface), ..Report::default() };
    let written: Vec<_> = [BuiltIn::ClipDistances, BuiltIn::CullDistance]
        .into_iter()
        .filter_map(|builtin| Some((builtin, interface.output(builtin)?.ty)))
        .collect();
    if written.is_empty() {
        return Ok(report);
    }
    edit_wrapper(module, index, interface, |b, wrapper| {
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
    Ok(report)
}

fn written_counts(interface: &Interface) -> Counts {
    let count =
        |builtin| interface.output(builtin).and_then(|leaf| leaf.ty.length).map_or(0, u32::from);
    Counts { clip: count(BuiltIn::ClipDistances), cull: count(BuiltIn::CullDistance) }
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
