//! The order of the passes.

use std::collections::BTreeSet;

use naga::ShaderStage;
use wgpu_types::PrimitiveTopology;

use super::{
    ClipMode, ClipPlanes, Pipeline, Robustness, Stages, State,
    bindings::{self, Added},
    distances::{self, Distances},
    guard::guard,
    link,
    lowered::{Lowered, LoweredStage, analyze},
    program::{Program, ProgramStage},
    prune::{self, UnusedResources},
    split_samplers,
};
use crate::{
    Reflection, Result, Stage,
    back::{Backend, PointSize, Traits},
    ir::Global,
    passes::{
        clip_distances::{self, Planes},
        clip_space::convert_position,
        demotion::demote_discards,
        depth_clamp::clamp_frag_depth,
        interpolate_at::supply_sample_offsets,
        overrides,
        parameters::{Declared, Parameter},
        point_size::{add_point_size, remove_point_size},
        sample_mask::{self, apply_sample_mask},
        vertex_pulling::{self, Bounds},
    },
    reflection::{InputAttachment, Role, StageReflection},
    shader::{Language, Portability},
    stage::{Leaf, Port},
};

/// What is decided for the whole pipeline before any stage is changed for it.
struct Plan<'a> {
    state: &'a State,
    target: Traits<'a>,
    distances: Option<Distances>,
    added: Added,
    /// Whether the shaders' portability covers all code, or a user's pass may have added some.
    has_user_passes: bool,
}

impl<'a, K> Pipeline<'a, K> {
    /// Runs every pass, for a `target` whose fixes are those of `backend`.
    ///
    /// To be called [`with_stack`](Self::with_stack).
    pub(crate) fn lower(&self, backend: &impl Backend, target: Traits<'_>) -> Result<Lowered<'a>> {
        let mut program = self.extract()?;
        for stage in &mut program {
            // First, so that their code gets all that follows.
            self.passes.iter().try_for_each(|pass| stage.run_user_pass(pass))?;
            // SPIR-V tells its two kinds of `discard` apart, and its reader has dealt with them.
            if stage.is(ShaderStage::Fragment) && stage.shader.language != Language::Spirv {
                stage.apply("demotion", |stage| demote_discards(stage.module_mut()));
            }
        }

        let split_samplers = split_samplers::agree(&mut program)?;
        let state = &*split_samplers::share_counts(&self.state, &split_samplers);
        if let [.., vertex, fragment] = &mut program[..] {
            link::connect(vertex, fragment)?;
        }
        let distances = distances::plan(self.stages, &program, state, target)?;
        let drops_fragments = distances.as_ref().is_some_and(|each| each.link.drops_fragments());
        if let (Stages::Render { fragment: None, .. }, Some(vertex)) = (self.stages, program.last())
            && (drops_fragments || !mask_config(state).keeps_all())
        {
            program.push(ProgramStage::empty_fragment(vertex));
        }
        let added = bindings::plan(self, &mut program, state, distances.as_ref(), target)?;
        let plan =
            Plan { state, target, distances, added, has_user_passes: !self.passes.is_empty() };

        let mut reflection = Reflection { split_samplers, ..Reflection::default() };
        let mut stages = Vec::with_capacity(program.len());
        // From the last stage backwards, so that each knows what the next one reads.
        let mut read_by_next = matches!(self.stages, Stages::Render { .. }).then(BTreeSet::new);
        for mut stage in program.into_iter().rev() {
            let unused = lower_stage(&mut stage, &plan, read_by_next.as_ref(), backend)?;
            read_by_next =
                read_by_next.map(|_| stage.interface().inputs.iter().map(Leaf::port).collect());
            stages.insert(0, finish(stage, unused, &plan, backend, &mut reflection)?);
        }
        if let [.., vertex, fragment] = &reflection.stages[..] {
            bindings::check_agreement(vertex, fragment)?;
        }
        reflection.vertex_buffers = plan.added.vertex_buffers;
        reflection.parameters = plan.added.parameters;
        reflection.distances = plan.distances.map(|each| each.link);
        Ok(Lowered { stages, reflection })
    }

    /// Gives each entry point a module of its own, in which its overrides are constants.
    fn extract(&self) -> Result<Program<'a>> {
        self.stages.check_kinds()?;
        let entries = self.stages.entries();
        overrides::check_known(
            &self.state.overrides,
            entries.clone().map(|entry| entry.shader.module()),
        )?;
        entries.map(|entry| ProgramStage::extract(entry, &self.state, self.inspector)).collect()
    }
}

/// Moves the pipeline's state into one stage, and makes that safe. `read_by_next` is `None` unless
/// the whole render pipeline is known.
fn lower_stage(
    stage: &mut ProgramStage<'_>,
    plan: &Plan<'_>,
    read_by_next: Option<&BTreeSet<Port>>,
    backend: &impl Backend,
) -> Result<UnusedResources> {
    // Before everything that reads a parameter.
    let parameters = plan.added.declare(stage)?;

    let mut guarded = Vec::new();
    match stage.kind() {
        ShaderStage::Vertex => {
            guarded = lower_vertex(stage, plan, &parameters)?;
            if let Some(read) = read_by_next {
                stage.has_dead_code |=
                    stage.run("unread_outputs", |stage| Ok(prune::unread_outputs(stage, read)))?;
            }
        }
        ShaderStage::Fragment => {
            if read_by_next.is_some() {
                stage.apply("unread_inputs", prune::unread_inputs);
                stage.has_dead_code = true;
            }
            lower_fragment(stage, plan, &parameters)?;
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

/// Gives the vertex buffers, whose accesses need no further bounds check.
fn lower_vertex(
    stage: &mut ProgramStage<'_>,
    plan: &Plan<'_>,
    parameters: &Declared,
) -> Result<Vec<Global>> {
    let Plan { state, target, added, .. } = plan;
    if state.clip.mode == ClipMode::Ignore {
        stage.apply("clip_distances", |stage| _ = clip_distances::hide_in_stage(stage));
    } else if let Some(Distances { link, clip_sampling }) = &plan.distances {
        let planes = &planes(state, parameters);
        let config = clip_distances::VertexConfig { link, planes, clip_sampling: *clip_sampling };
        stage.run("clip_distances", |stage| clip_distances::write_in_stage(stage, &config))?;
    }

    stage.apply("clip_space", |stage| convert_position(stage, state.clip_space));
    match (state.topology, target.point_size) {
        (None, _) | (Some(PrimitiveTopology::PointList), PointSize::Optional) => {}
        (Some(PrimitiveTopology::PointList), PointSize::Required) => {
            stage.apply("point_size", add_point_size)
        }
        (Some(_), _) => stage.apply("point_size", remove_point_size),
    }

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
) -> Result<()> {
    let multisampling = plan.state.multisampling;
    // Before the two that drop samples, so that the centroid is that of the samples which remain.
    stage.run("interpolate_at", |stage| supply_sample_offsets(stage, multisampling))?;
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

fn mask_config(state: &State) -> sample_mask::Config {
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

/// Applies the target's fixes to a stage, validates it, and adds it to the reflection.
fn finish<'a>(
    mut stage: ProgramStage<'a>,
    unused: UnusedResources,
    plan: &Plan<'_>,
    backend: &impl Backend,
    reflection: &mut Reflection,
) -> Result<LoweredStage<'a>> {
    stage.apply("compact", Stage::compact);
    stage.run_on_module("target", |module| backend.prepare(module))?;
    let shader = stage.shader;
    let portability = if plan.has_user_passes { Portability::Unknown } else { shader.portability };
    let info = stage.check(|module| analyze(module, portability, plan.target))?;
    let module = stage.into_module();

    let counts = &plan.state.binding_array_counts;
    let mut own =
        StageReflection::of(&module, &info, counts).map_err(|error| shader.locate(error))?;
    unused.add_to(&mut own);
    for resource in &mut own.resources {
        let at = resource.resource_binding();
        resource.role = plan.added.role(at);
        let checks_size = plan.state.robustness == Robustness::On && plan.added.has_size_of(at);
        if checks_size || matches!(resource.role, Role::VertexBuffer(_)) {
            resource.min_size = None;
        }
    }
    if own.stage == ShaderStage::Fragment {
        let is_read = |input: &&InputAttachment| {
            own.resources.iter().any(|resource| resource.resource_binding() == input.texture())
        };
        reflection.input_attachments.extend(shader.input_attachments.iter().filter(is_read));
    }
    reflection.stages.insert(0, own);
    Ok(LoweredStage { module, info, shader })
}
