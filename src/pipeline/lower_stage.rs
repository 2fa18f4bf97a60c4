//! The order of the passes on one stage.

use std::collections::BTreeSet;

use naga::ShaderStage;
use wgpu_types::PrimitiveTopology;

use super::{
    ClipMode, ClipPlanes, Robustness, State,
    bindings::Added,
    distances::Distances,
    guard::guard,
    program::{Duty, ProgramStage},
    prune::{self, UnusedResources},
};
use crate::{
    ClipSpace, Error, ErrorKind, Result, Stage,
    back::{Backend, PointSize, Traits},
    ir::Global,
    passes::{
        clip_distances::{self, Mask, Planes},
        clip_space::convert_position,
        depth_clamp::clamp_frag_depth,
        interpolate_at::{SamplePositions, supply_sample_offsets},
        parameters::{Declared, Parameter},
        point_size::{add_point_size, remove_point_size},
        sample_mask::{self, apply_sample_mask},
        vertex_pulling::{self, Bounds},
    },
    shader::Portability,
    stage::Port,
};

/// What is decided for the whole pipeline before any stage is changed for it.
pub(super) struct Plan<'a> {
    pub(super) state: &'a State,
    pub(super) target: Traits<'a>,
    pub(super) distances: Option<Distances>,
    pub(super) added: Added,
    /// Takes the place of the shaders' own, if code of a user's pass or of another shader is added.
    pub(super) portability: Option<Portability>,
}

/// Moves the pipeline's state into one stage, and makes that safe. `read_by_next` is `None` unless
/// the whole render pipeline is known.
pub(super) fn lower_stage(
    stage: &mut ProgramStage<'_>,
    plan: &Plan<'_>,
    read_by_next: Option<&BTreeSet<Port>>,
    backend: &impl Backend,
) -> Result<UnusedResources> {
    // Before everything that reads a parameter.
    let parameters = plan.added.declare(stage)?;

    let mut guarded = Vec::new();
    match stage.kind() {
        ShaderStage::Vertex => match std::mem::replace(&mut stage.duty, Duty::Whole) {
            Duty::Whole => {
                feed_rasterizer(stage, plan, &parameters, read_by_next)?;
                guarded = pull_vertices(stage, plan, &parameters)?;
            }
            Duty::Rasterize => feed_rasterizer(stage, plan, &parameters, read_by_next)?,
            Duty::Fetch(kernel) => {
                guarded = pull_vertices(stage, plan, &parameters)?;
                stage.run("vertex_kernel", |stage| kernel.convert(stage))?;
            }
        },
        ShaderStage::Fragment => {
            if read_by_next.is_some() {
                stage.apply("unread_inputs", prune::unread_inputs);
                stage.has_dead_code = true;
            }
            lower_fragment(stage, plan, &parameters, backend.sample_positions())?;
        }
        ShaderStage::Mesh if plan.state.clip_space != ClipSpace::default() => {
            let message = "the clip space of a mesh stage cannot be converted";
            return Err(Error::new(ErrorKind::Unsupported, message)
                .note("convert its positions in the shader, and leave the clip space unset"));
        }
        _ => {}
    }

    let needs_wrapper = backend.needs_wrapper(stage.module());
    stage.apply("entry_point", |stage| {
        if needs_wrapper {
            stage.flatten();
        }
        stage.generate();
    });

    if stage.has_dead_code {
        stage.apply("dead_code", |stage| _ = prune::dead_code(stage));
    }

    // After every pass that adds an access or a loop.
    guard(stage, plan.state, plan.target, &parameters, &guarded)?;

    if !stage.has_dead_code {
        return Ok(UnusedResources::default());
    }
    let unused = UnusedResources::find(stage.module(), &plan.state.binding_array_counts);
    if backend.keeps_unused_resources() {
        stage.apply("unused_resources", |stage| unused.keep_in(stage.module_mut()));
    }
    Ok(unused)
}

/// Adapts the outputs of the last stage before the rasterizer.
fn feed_rasterizer(
    stage: &mut ProgramStage<'_>,
    plan: &Plan<'_>,
    parameters: &Declared,
    read_by_next: Option<&BTreeSet<Port>>,
) -> Result<()> {
    let Plan { state, target, .. } = plan;
    if state.clip.mode == ClipMode::Ignore {
        stage.apply("clip_distances", |stage| _ = clip_distances::hide_in_stage(stage));
    } else if let Some(Distances { link, clip_sampling }) = &plan.distances {
        let planes = &planes(state, parameters);
        let config = clip_distances::VertexConfig { link, planes, clip_sampling: *clip_sampling };
        let report =
            stage.run("clip_distances", |stage| clip_distances::write_in_stage(stage, &config))?;
        if let (Mask::NotFound, Planes::Member(name)) = (report.mask, planes) {
            let message = format!(
                "`{}` uses no uniform or immediate `{name}` to switch clip planes",
                stage.name()
            );
            return Err(Error::new(ErrorKind::PipelineState, message));
        }
    }

    stage.apply("clip_space", |stage| convert_position(stage, state.clip_space));
    match (state.topology, target.point_size) {
        (None, _) | (Some(PrimitiveTopology::PointList), PointSize::Optional) => {}
        (Some(PrimitiveTopology::PointList), PointSize::Required) => {
            stage.apply("point_size", add_point_size)
        }
        (Some(_), _) => stage.apply("point_size", remove_point_size),
    }

    if let Some(read) = read_by_next {
        stage.has_dead_code |=
            stage.run("unread_outputs", |stage| Ok(prune::unread_outputs(stage, read)))?;
    }
    Ok(())
}

/// Gives the vertex buffers, whose accesses need no further bounds check.
fn pull_vertices(
    stage: &mut ProgramStage<'_>,
    plan: &Plan<'_>,
    parameters: &Declared,
) -> Result<Vec<Global>> {
    let Plan { state, added, .. } = plan;
    if added.vertex_buffers.is_empty() {
        return Ok(Vec::new());
    }
    let config = vertex_pulling::Config {
        buffers: &state.vertex_buffers,
        first_binding: added.first_pulling_binding,
        bounds: if state.robustness == Robustness::On {
            Bounds::Checked
        } else {
            Bounds::Unchecked
        },
        parameters,
    };
    let pull = |stage: &mut Stage| vertex_pulling::pull_in_stage(stage, &config);
    Ok(stage.run("vertex_pulling", pull)?.buffers.iter().map(|buffer| buffer.variable).collect())
}

/// Each edit wraps the earlier ones, so the last pass here is the first whose code runs.
fn lower_fragment(
    stage: &mut ProgramStage<'_>,
    plan: &Plan<'_>,
    parameters: &Declared,
    positions: SamplePositions,
) -> Result<()> {
    let multisampling = plan.state.multisampling;
    // Before the two that drop samples, so that the centroid is that of the samples which remain.
    stage.run("interpolate_at", |stage| supply_sample_offsets(stage, multisampling, positions))?;
    if let Some(Distances { link, .. }) = &plan.distances {
        let config = clip_distances::FragmentConfig { link, multisampling };
        stage.run("clip_distances", |stage| clip_distances::read_in_stage(stage, &config))?;
    }
    // After clipping, so that clipping sees only the samples that the mask keeps.
    stage.run("sample_mask", |stage| apply_sample_mask(stage, &mask_config(plan.state)))?;
    if let (Some(min), Some(max)) =
        (parameters.get(&Parameter::MinDepth), parameters.get(&Parameter::MaxDepth))
    {
        stage.apply("depth_clamp", |stage| clamp_frag_depth(stage, min, max));
    }
    Ok(())
}

pub(super) fn mask_config(state: &State) -> sample_mask::Config {
    sample_mask::Config { mask: state.sample_mask, multisampling: state.multisampling }
}

fn planes(state: &State, parameters: &Declared) -> Planes {
    match &state.clip.planes {
        ClipPlanes::All => Planes::All,
        ClipPlanes::Constant(mask) => Planes::Constant(*mask),
        ClipPlanes::Runtime => {
            parameters.get(&Parameter::ClipPlanes).cloned().map_or(Planes::All, Planes::Runtime)
        }
        ClipPlanes::Member(name) => Planes::Member(name.clone()),
    }
}
