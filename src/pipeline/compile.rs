//! The order of the passes.

use naga::{
    Module, ShaderStage,
    valid::{ModuleInfo, ValidationFlags, Validator},
};
use wgpu_types::PrimitiveTopology;

use super::{
    ClipMode, ClipPlanes, CompiledStage, Inspector, Robustness, Stages, State,
    bindings::{self, Added},
    distances::{self, Distances},
    split_samplers,
    stage::Stage,
    varyings,
};
use crate::{
    Error, ErrorKind, Reflection, Result,
    back::{Backend, Lengths, PointSize, Traits},
    ir,
    passes::{
        array_lengths::lower_array_lengths,
        clip_distances::{self, Planes, hide_distances, read_distances, write_distances},
        depth_clamp::{self, clamp_frag_depth},
        entry_point_io::{self, Declared::PassOn, canonicalize},
        interpolate_at::place_samples,
        overrides::{self, resolve_overrides},
        parameters::{Declared, Parameter},
        point_size::{self, set_point_size},
        robustness::{self, add_bounds_checks},
        sample_mask::{self, apply_sample_mask},
        vertex_pulling::{self, Bounds, pull_vertices},
    },
    reflection::{InputAttachment, Role, StageReflection},
    shader::Portability,
};

pub(crate) type Output<T> = (CompiledStage<T>, Option<CompiledStage<T>>, Reflection);

/// What is settled for the whole pipeline before any stage is changed for it.
struct Plan<'a> {
    state: &'a State,
    target: Traits<'a>,
    distances: Option<Distances>,
    added: Added,
}

pub(super) fn compile<'a, B: Backend>(
    given: Stages<'a>,
    state: &State,
    backend: &B,
    inspector: Option<Inspector<'a>>,
) -> Result<Output<B::Code>> {
    let target = backend.traits();
    let mut stages = extract(given, state, inspector)?;
    if let [vertex, fragment] = &mut stages[..] {
        varyings::connect(vertex, fragment)?;
    }
    let split_samplers = split_samplers::agree(&mut stages)?;
    let state = &*split_samplers::share_counts(state, &split_samplers);
    let distances = distances::plan(given, &stages, state, target)?;
    let fragments_drop = distances.as_ref().is_some_and(|each| each.link.drops_fragments());
    if let (Stages::Render { .. }, [vertex]) = (given, &stages[..])
        && (fragments_drop || !mask_config(state).keeps_all())
    {
        stages.push(Stage::empty_fragment(vertex));
    }
    let added = bindings::plan(given, &stages, state, distances.as_ref(), target)?;
    let plan = Plan { state, target, distances, added };

    let mut reflection = Reflection { split_samplers, ..Reflection::default() };
    let mut compiled = Vec::with_capacity(2);
    for mut stage in stages {
        lower(&mut stage, &plan, backend)?;
        stage.run("target", |module| backend.prepare(module))?;
        compiled.push(write(stage, &plan, backend, &mut reflection)?);
    }
    if let [vertex, fragment] = &reflection.stages[..] {
        bindings::check_agreement(vertex, fragment)?;
    }
    reflection.vertex_buffers = plan.added.vertex_buffers;
    reflection.parameters = plan.added.parameters;
    reflection.distances = plan.distances.map(|each| each.link);

    let mut compiled = compiled.into_iter();
    let first =
        compiled.next().ok_or_else(|| Error::new(ErrorKind::Internal, "no stage was compiled"))?;
    Ok((first, compiled.next(), reflection))
}

/// Gives each entry point a module of its own, in which its overrides are constants.
fn extract<'a>(
    given: Stages<'a>,
    state: &State,
    inspector: Option<Inspector<'a>>,
) -> Result<Vec<Stage<'a>>> {
    let entries = given.entries();
    overrides::check_known(
        &state.overrides,
        entries.clone().map(|(entry, _)| entry.shader.module()),
    )?;

    let extract = |(entry, wanted)| {
        let mut stage = Stage::extract(entry, wanted, state, inspector)?;
        stage.run("overrides", |module| resolve_overrides(module, &state.overrides))?;
        Ok(stage)
    };
    entries.map(extract).collect()
}

/// Fits one stage to the pipeline.
fn lower(stage: &mut Stage<'_>, plan: &Plan<'_>, backend: &impl Backend) -> Result<()> {
    let Plan { state, target, added, .. } = plan;
    let was_wrapped = stage.has_wrapper();

    // Before everything that reads a parameter.
    let parameters = added.declare(stage)?;

    let mut guarded = Vec::new();
    if stage.is(ShaderStage::Vertex) {
        if state.clip.mode == ClipMode::Ignore {
            stage.run("clip_distances", hide_distances)?;
        } else if let Some(Distances { link, clip_sampling }) = &plan.distances {
            let planes = &planes(state, &parameters);
            let config =
                clip_distances::VertexConfig { link, planes, clip_sampling: *clip_sampling };
            stage.run("clip_distances", |module| write_distances(module, &config))?;
        }
        if let Some(config) = point_size_config(state, *target) {
            stage.run("point_size", |module| set_point_size(module, &config))?;
        }
        // Adds runtime-sized arrays, so it comes before the two passes that deal with those.
        if !added.vertex_buffers.is_empty() {
            let config = vertex_pulling::Config {
                buffers: &state.vertex_buffers,
                first_binding: added.first_pulling_binding,
                bounds: if state.robustness == Robustness::On {
                    Bounds::Checked
                } else {
                    Bounds::Unchecked
                },
                parameters: &parameters,
            };
            let report = stage.run("vertex_pulling", |module| pull_vertices(module, &config))?;
            guarded.extend(report.buffers.iter().map(|buffer| buffer.variable));
        }
    }

    if stage.is(ShaderStage::Fragment) {
        // Before the two that drop samples, so that its code runs after theirs.
        let parked = stage.shader.parked();
        stage
            .run("interpolate_at", |module| place_samples(module, parked, &state.multisampling))?;
        if let Some(Distances { link, .. }) = &plan.distances {
            let config =
                clip_distances::FragmentConfig { link, parked, multisampling: state.multisampling };
            stage.run("clip_distances", |module| read_distances(module, &config))?;
        }
        // After clipping, so that its code runs first and clipping sees only the samples it keeps.
        stage.run("sample_mask", |module| apply_sample_mask(module, &mask_config(state)))?;
        if let (Some(min), Some(max)) =
            (parameters.get(&Parameter::MinDepth), parameters.get(&Parameter::MaxDepth))
        {
            let config = depth_clamp::Config { min: min.clone(), max: max.clone() };
            stage.run("depth_clamp", |module| clamp_frag_depth(module, &config))?;
        }
    }

    // The passes above wrap the entry point if they change it. A wrapper that the reader or
    // legalizing made may not be canonical.
    if was_wrapped || (!stage.has_wrapper() && backend.needs_wrapper(&stage.module)) {
        // Passes take builtins from the wrapper's arguments, so none would read a hoisted global.
        let config = entry_point_io::Config { declared: PassOn, requested: Vec::new() };
        stage.run("entry_point_io", |module| canonicalize(module, &config))?;
    }

    // After every pass that adds an access, and while runtime-sized arrays are still that.
    if state.robustness == Robustness::On {
        let config = robustness::Config {
            binding_array_counts: &state.binding_array_counts,
            guarded: &guarded,
            sizes: &parameters,
            storage_layers: target.storage_layers,
        };
        stage.run("robustness", |module| add_bounds_checks(module, &config))?;
    }
    if let Lengths::Parameters { .. } = target.lengths {
        stage.run("array_lengths", |module| lower_array_lengths(module, &parameters))?;
    }

    // All that the passes leave unused is the output struct of a wrapper that they replaced.
    if was_wrapped || stage.output_structs_made() > 1 {
        stage.run("compact", |module| {
            *module = ir::extract(module, &module.entry_points[0]);
            Ok(())
        })?;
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

fn point_size_config(state: &State, target: Traits<'_>) -> Option<point_size::Config> {
    match (state.topology?, target.point_size) {
        (PrimitiveTopology::PointList, PointSize::Required) => Some(point_size::Config::Write),
        (PrimitiveTopology::PointList, PointSize::Optional) => None,
        _ => Some(point_size::Config::Omit),
    }
}

fn write<B: Backend>(
    stage: Stage<'_>,
    plan: &Plan<'_>,
    backend: &B,
    reflection: &mut Reflection,
) -> Result<CompiledStage<B::Code>> {
    let shader = stage.shader;
    let info = stage.check(|module| analyze(module, shader.portability, plan.target))?;
    let mut own = stage
        .check(|module| StageReflection::of(module, &info, &plan.state.binding_array_counts))?;
    for resource in &mut own.resources {
        resource.role = plan.added.role(resource.resource_binding());
        if let Role::VertexBuffer(_) = resource.role {
            resource.min_size = None;
        }
    }

    let is_read = |input: &&InputAttachment| {
        own.resources.iter().any(|resource| resource.resource_binding() == input.texture())
    };
    if own.stage == ShaderStage::Fragment {
        reflection.input_attachments.extend(shader.input_attachments.iter().filter(is_read));
    }

    let code =
        backend.write(stage.module, &info, &mut own).map_err(|error| shader.locate(error))?;
    let compiled = CompiledStage { stage: own.stage, entry_point: own.entry_point.clone(), code };
    reflection.stages.push(own);
    Ok(compiled)
}

/// What the writers need to know about `module`, which only the validator can tell them.
///
/// The input has been validated in full, and the passes keep a module valid. So the validator's
/// optional checks only run again if they may find something that the target lacks.
fn analyze(module: &Module, portability: Portability, target: Traits<'_>) -> Result<ModuleInfo> {
    let flags = match portability {
        Portability::Portable if !cfg!(debug_assertions) => ValidationFlags::empty(),
        _ => ValidationFlags::all(),
    };
    Validator::new(flags, target.capabilities).validate(module).map_err(|cause| {
        let error = match ir::validate(module) {
            Ok(_) => Error::new(
                ErrorKind::Unsupported,
                format!("the shader uses something that {} does not have", target.name),
            ),
            Err(_) => Error::new(
                ErrorKind::Internal,
                "a pass left the module invalid, which is a fault in naga-pipeline",
            ),
        };
        error.caused_by(&cause)
    })
}
