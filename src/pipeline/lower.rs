//! The order of the steps that concern the whole pipeline.

use std::collections::BTreeSet;

use naga::ShaderStage;

use super::{
    ClipPlanes, Pipeline, Robustness, Stages, bindings, distances, link,
    lower_stage::{Plan, lower_stage, mask_config},
    lowered::{Lowered, LoweredStage, analyze},
    program::{Program, ProgramStage},
    prune::UnusedResources,
    split_samplers,
};
use crate::{
    Reflection, Result, Shader, Stage,
    back::{Backend, Traits},
    passes::{
        demotion::demote_discards,
        overrides::{self, Unset},
    },
    reflection::{InputAttachment, Role, StageReflection},
    shader::{Language, Portability},
    stage::Leaf,
};

impl<'a, K> Pipeline<'a, K> {
    /// Runs every pass, for a `target` whose fixes are those of `backend`.
    ///
    /// To be called [`with_stack`](Self::with_stack).
    pub(crate) fn lower(&self, backend: &impl Backend, target: Traits<'_>) -> Result<Lowered<'a>> {
        let mut program = self.extract(backend)?;
        for stage in &mut program {
            // First, so that their code gets all that follows.
            self.passes.iter().try_for_each(|pass| stage.run_user_pass(pass))?;
            // SPIR-V tells its two kinds of `discard` apart, and its reader has dealt with them.
            if stage.is(ShaderStage::Fragment) && stage.shader.language != Language::Spirv {
                stage.apply("demotion", |stage| demote_discards(stage.module_mut()));
            }
        }

        let steps = self.primitive_entries.emulate(&mut program, &self.state, self.inspector)?;
        let moved_bindings = split_samplers::agree_on_moves(&mut program)?;
        let split_samplers = split_samplers::agree(&mut program)?;
        let mut state = split_samplers::share_counts(&self.state, &split_samplers);
        if let Some(steps) = &steps {
            state.to_mut().topology = Some(steps.topology);
        }
        let state = &*state;
        if let [.., vertex, fragment] = &mut program[..]
            && fragment.is(ShaderStage::Fragment)
        {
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
        let is_only_source_code = self.passes.is_empty() && steps.is_none();
        let portability = (!is_only_source_code).then_some(Portability::Unknown);
        let plan = Plan { state, target, distances, added, portability };

        let mut reflection = Reflection { split_samplers, moved_bindings, ..Reflection::default() };
        let mut stages = Vec::with_capacity(program.len());
        // From the last stage backwards, so that each knows what the next one reads.
        let mut read_by_next = matches!(self.stages, Stages::Render { .. }).then(BTreeSet::new);
        for mut stage in program.into_iter().rev() {
            let unused = lower_stage(&mut stage, &plan, read_by_next.as_ref(), backend)?;
            read_by_next =
                read_by_next.map(|_| stage.interface().inputs.iter().map(Leaf::port).collect());
            stages.insert(0, finish(stage, unused, &plan, backend, &mut reflection)?);
        }
        bindings::check_agreement(&reflection.stages)?;
        reflection.steps = steps.map(|steps| plan.added.place_steps(steps));
        reflection.vertex_buffers = plan.added.vertex_buffers;
        reflection.parameters = plan.added.parameters;
        reflection.distances = plan.distances.map(|each| each.link);
        Ok(Lowered { stages, reflection })
    }

    /// Gives each entry point a module of its own, in which its overrides are constants.
    fn extract(&self, backend: &impl Backend) -> Result<Program<'a>> {
        self.stages.check_kinds()?;
        let state = &self.state;
        overrides::check_known(&state.overrides, self.shaders().map(Shader::module))?;
        // Tessellation and geometry stages resolve theirs, and all stages must see the same values.
        let stay_open = backend.keeps_overrides_open() && self.primitive_entries.is_empty();
        // So does a stage in which one sizes something.
        #[cfg(feature = "spv-in")]
        let stay_open = stay_open
            && !self.shaders().any(|a| self.shaders().any(|b| a.leaves_open_a_size_of(b)));
        let unset = if stay_open { Unset::Open } else { Unset::Default };
        // Only the last stage before the rasterizer switches clip planes.
        let planes =
            if self.primitive_entries.is_empty() { &state.clip.planes } else { &ClipPlanes::All };
        let extract = |entry| ProgramStage::extract(entry, state, planes, unset, self.inspector);
        self.stages.entries().map(extract).collect()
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
    let portability = plan.portability.unwrap_or(shader.portability);
    let info = stage.check(|module| analyze(module, portability, plan.target))?;
    let module = stage.into_module();

    let counts = &plan.state.binding_array_counts;
    let mut own =
        StageReflection::of(&module, &info, counts).map_err(|error| shader.locate(error))?;
    unused.add_to(&mut own);
    own.restore_sample_types(shader);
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
