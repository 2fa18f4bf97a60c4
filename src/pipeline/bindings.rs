//! Decides, for a whole pipeline, which bindings the passes add and where.

use std::{cell::LazyCell, collections::BTreeMap, mem::discriminant, num::NonZeroU16};

use indexmap::IndexMap;
use naga::{AddressSpace, BuiltIn, Module, ResourceBinding, ShaderStage, StorageAccess, TypeInner};

use super::{
    ClipPlanes, DepthClamp, ParameterPlacement, Pipeline, Robustness, Stages, State, VertexOffsets,
    distances::Distances, program::ProgramStage,
};
use crate::{
    Error, ErrorKind, Result,
    back::{Lengths, Traits},
    ir::{self, types},
    passes::{
        array_lengths::measured_buffers,
        parameters::{self, Declared, Layout, Parameter, Placement, declare_parameters},
        robustness::binding_array_length,
        vertex_pulling,
    },
    reflection::{Parameters, PulledVertexBuffer, Role, StageReflection, Steps},
    stage::{Request, RequestKind},
    tessellation::{INDICES, SCRATCH},
};

/// The bindings that a pipeline has beyond its shaders' own.
pub(super) struct Added {
    pub(super) first_pulling_binding: ResourceBinding,
    pub(super) vertex_buffers: Vec<PulledVertexBuffer>,
    pub(super) parameters: Option<Parameters>,
    /// The buffers that users' passes have added.
    pass_buffers: Vec<ResourceBinding>,
    /// The scratch buffer and the index buffer of emulated stages.
    steps: Option<[ResourceBinding; 2]>,
    /// The stages that read a parameter.
    readers: Vec<ShaderStage>,
    /// The buffer in which the host keeps the sizes of the vertex buffers.
    vertex_sizes: Option<(ResourceBinding, Layout)>,
}

pub(super) fn plan<K>(
    pipeline: &Pipeline<'_, K>,
    stages: &mut [ProgramStage<'_>],
    state: &State,
    distances: Option<&Distances>,
    target: Traits<'_>,
) -> Result<Added> {
    let given = pipeline.stages;
    let group = state.pulling_group.unwrap_or_else(|| {
        let globals = neighbours(given, stages).flat_map(|module| module.global_variables.iter());
        globals
            .filter_map(|(_, global)| global.binding.filter(|&at| !Request::is_placeholder(at)))
            .map(|at| at.group.saturating_add(1))
            .max()
            .unwrap_or(0)
    });
    let first = ResourceBinding { group, binding: state.first_pulling_binding };
    let after_vertex_buffers =
        |step| vertex_pulling::binding_of(first, state.vertex_buffers.len() as u32 + step);
    let pass_buffers = bind_pass_buffers(stages, |index| after_vertex_buffers(1 + index))?;
    let behind_those = |step| after_vertex_buffers(1 + pass_buffers.len() as u32 + step);
    let steps = if pipeline.primitive_entries.is_empty() {
        None
    } else {
        Some([behind_those(0)?, behind_those(1)?])
    };
    for (placeholder, at) in [SCRATCH, INDICES].into_iter().zip(steps.into_iter().flatten()) {
        for stage in stages.iter_mut() {
            stage.run_on_module("bindings", |module| {
                parameters::require_free_binding(module, at, "a buffer of the emulated stages")?;
                let globals =
                    module.global_variables.iter_mut().map(|(_, global)| &mut global.binding);
                globals
                    .filter(|binding| **binding == Some(placeholder))
                    .for_each(|binding| *binding = Some(at));
                Ok(())
            })?;
        }
    }
    let stages = &*stages;
    let require_free = |binding, purpose: &str| {
        stages.iter().try_for_each(|stage| {
            stage.check(|module| parameters::require_free_binding(module, binding, purpose))
        })
    };

    let mut vertex_buffers = Vec::new();
    if let Some(vertex) = stages
        .first()
        .filter(|stage| stage.is(ShaderStage::Vertex) && !state.vertex_buffers.is_empty())
    {
        for index in vertex
            .check(|_| vertex_pulling::used_buffers(vertex.interface(), &state.vertex_buffers))?
        {
            let at = vertex_pulling::binding_of(first, index)?;
            require_free(at, &format!("vertex buffer {index}"))?;
            vertex_buffers.push(PulledVertexBuffer { index, group, binding: at.binding });
        }
    }

    let mut layout = pipeline.reserved_parameters.clone();
    let mut readers = Vec::new();
    for stage in stages {
        let mut own = Layout::default();
        if let Lengths::Parameters { .. } = target.lengths {
            stage.check(|module| add_buffer_sizes(&mut own, module, state))?;
        }
        add_state_parameters(&mut own, stage, state, &vertex_buffers, distances, target);
        readers.extend((own.size() > 0).then_some(stage.kind()));
        layout.merge(&own);
    }

    let in_buffer = |at: ResourceBinding| {
        require_free(at, "the runtime parameters")?;
        match vertex_buffers
            .iter()
            .find(|each| (each.group, each.binding) == (at.group, at.binding))
        {
            None => Ok(Placement::Uniform { group: at.group, binding: at.binding }),
            Some(taken) => Err(Error::new(
                ErrorKind::Binding,
                format!(
                    "the binding chosen for the runtime parameters is that of vertex buffer {}",
                    taken.index
                ),
            )),
        }
    };
    let placement = match state.parameters {
        _ if readers.is_empty() => None,
        ParameterPlacement::AfterVertexBuffers => Some(in_buffer(after_vertex_buffers(0)?)?),
        ParameterPlacement::Uniform(at) => Some(in_buffer(at)?),
        ParameterPlacement::Immediates { offset } => {
            let own_size = |module: &Module| {
                let globals = module
                    .global_variables
                    .iter()
                    .filter(|(_, each)| each.space == AddressSpace::Immediate);
                globals.map(|(_, each)| types::size_of(module, each.ty)).max()
            };
            let own_size = neighbours(given, stages).filter_map(own_size).max().unwrap_or(0);
            let offset = offset.unwrap_or(own_size.next_multiple_of(4));
            parameters::check_immediates_offset(offset, own_size)?;
            Some(Placement::Immediates { offset })
        }
    };

    let vertex_sizes = match target.lengths {
        Lengths::Parameters { separate_vertex_sizes: Some(listed) }
            if state.robustness == Robustness::On && !vertex_buffers.is_empty() =>
        {
            if let Some(missing) = vertex_buffers.iter().find(|each| !listed.contains(&each.index))
            {
                let message = format!(
                    "the buffer of vertex buffer sizes has none for vertex buffer {}",
                    missing.index
                );
                return Err(Error::new(ErrorKind::Binding, message));
            }
            let mut layout = Layout::default();
            listed.iter().for_each(|&buffer| layout.add(Parameter::VertexBufferSize { buffer }));
            // Only its Metal slot means anything, so it gets a binding that nothing else will have.
            Some((ResourceBinding { group: u32::MAX, binding: u32::MAX }, layout))
        }
        _ => None,
    };
    let parameters = placement.map(|placement| Parameters { placement, layout });
    Ok(Added {
        first_pulling_binding: first,
        vertex_buffers,
        parameters,
        readers,
        vertex_sizes,
        pass_buffers,
        steps,
    })
}

/// The modules whose bindings the added ones must avoid. For a stage that is compiled alone, that
/// includes the other entry points of its shader.
fn neighbours<'a>(
    given: Stages<'a>,
    stages: &'a [ProgramStage<'_>],
) -> impl Iterator<Item = &'a Module> {
    let whole = match given {
        Stages::Alone(entry) => Some(entry.shader.module()),
        _ => None,
    };
    stages.iter().map(|stage| stage.module()).chain(whole)
}

/// Moves the buffers of users' passes from their placeholders to real bindings, and gives those.
fn bind_pass_buffers(
    stages: &mut [ProgramStage<'_>],
    binding_of: impl Fn(u32) -> Result<ResourceBinding>,
) -> Result<Vec<ResourceBinding>> {
    let mut bound: IndexMap<String, ResourceBinding> = IndexMap::new();
    for index in 0..stages.len() {
        let buffers = stages[index].requests().filter(|(each, _)| each.kind == RequestKind::Buffer);
        let buffers: Vec<_> = buffers.map(|(each, global)| (each.name.clone(), global)).collect();
        for (name, global) in buffers {
            if !bound.contains_key(&name) {
                let (at, purpose) =
                    (binding_of(bound.len() as u32)?, format!("the buffer `{name}`"));
                for stage in stages.iter() {
                    stage.check(|module| parameters::require_free_binding(module, at, &purpose))?;
                }
                bound.insert(name.clone(), at);
            }
            stages[index].apply("bindings", |stage| {
                stage.module_mut().global_variables[global].binding = bound.get(&name).copied();
            });
        }
    }
    let bound: Vec<_> = bound.into_values().collect();
    bound.iter().for_each(|&at| unite_access(stages, at));
    Ok(bound)
}

/// Declares the buffer at `at` with all the access that any stage has asked for. A layout has one.
fn unite_access(stages: &mut [ProgramStage<'_>], at: ResourceBinding) {
    let globals = stages.iter().flat_map(|stage| stage.module().global_variables.iter());
    let declared = globals.filter(|(_, global)| global.binding == Some(at));
    let access =
        declared.fold(StorageAccess::empty(), |all, (_, global)| all | global.space.access());
    for stage in stages {
        let globals = stage.stage_mut().module_mut().global_variables.iter_mut();
        for (_, global) in globals.filter(|(_, global)| global.binding == Some(at)) {
            global.space = AddressSpace::Storage { access };
        }
    }
}

/// Adds the size of each of the shader's own buffers whose length a check or the shader asks for.
fn add_buffer_sizes(layout: &mut Layout, module: &Module, state: &State) -> Result<()> {
    let measured = LazyCell::new(|| measured_buffers(module));
    for (handle, global) in module.global_variables.iter() {
        let (Some(binding), Some(_)) = (global.binding, types::runtime_array(module, global.ty))
        else {
            continue;
        };
        if state.robustness == Robustness::Off && !measured.contains(&handle) {
            continue;
        }
        let mut count = None;
        if let TypeInner::BindingArray { .. } = module.types[global.ty].inner {
            let length = binding_array_length(module, handle, &state.binding_array_counts)?;
            count = Some(NonZeroU16::try_from(length).map_err(|_| {
                Error::new(
                    ErrorKind::Limit,
                    format!(
                        "the sizes of {length} buffers are too many for the runtime parameters"
                    ),
                )
                .label(module.global_variables.get_span(handle), "declared here")
            })?);
        }
        layout.add_buffer_size(binding, count);
    }
    Ok(())
}

fn add_state_parameters(
    layout: &mut Layout,
    stage: &ProgramStage<'_>,
    state: &State,
    vertex_buffers: &[PulledVertexBuffer],
    distances: Option<&Distances>,
    target: Traits<'_>,
) {
    for (request, _) in stage.requests().filter(|(each, _)| each.kind == RequestKind::Parameter) {
        layout.add(Parameter::Pass { name: request.name.clone() });
    }
    if stage.is(ShaderStage::Vertex) {
        let needs_sizes =
            matches!(target.lengths, Lengths::Parameters { separate_vertex_sizes: None });
        for &PulledVertexBuffer { index: buffer, .. } in vertex_buffers {
            if needs_sizes && state.robustness == Robustness::On {
                layout.add(Parameter::VertexBufferSize { buffer });
            }
            if state.vertex_offsets == VertexOffsets::Runtime {
                layout.add(Parameter::VertexBufferOffset { buffer });
            }
        }
        if state.clip.planes == ClipPlanes::Runtime
            && distances.is_some_and(|each| each.link.counts().clip > 0)
        {
            layout.add(Parameter::ClipPlanes);
        }
    }
    if state.depth_clamp == DepthClamp::Runtime
        && stage.is(ShaderStage::Fragment)
        && stage.interface().output(BuiltIn::FragDepth).is_some()
    {
        layout.add(Parameter::MinDepth);
        layout.add(Parameter::MaxDepth);
    }
}

/// Checks that a binding which several stages use is one kind of resource to them.
pub(super) fn check_agreement(stages: &[StageReflection]) -> Result<()> {
    let mut seen = BTreeMap::new();
    for stage in stages.iter().filter(|_| stages.len() > 1) {
        for second in &stage.resources {
            let (earlier, first) =
                *seen.entry(second.resource_binding()).or_insert((stage.stage, second));
            if discriminant(&second.kind) == discriminant(&first.kind) {
                continue;
            }
            let [first_name, second_name] =
                [first, second].map(|each| each.name.as_deref().unwrap_or("(unnamed)"));
            let message = format!(
                "`@group({}) @binding({})` is one kind of resource in the {} stage and another in the {} stage",
                first.group,
                first.binding,
                ir::stage_name(earlier),
                ir::stage_name(stage.stage)
            );
            return Err(Error::new(ErrorKind::Binding, message)
                .note(format!("`{first_name}` and `{second_name}` need a binding each")));
        }
    }
    Ok(())
}

impl Added {
    /// Declares the parameters that `stage` reads.
    pub(super) fn declare(&self, stage: &mut ProgramStage<'_>) -> Result<Declared> {
        let kind = stage.kind();
        let shared = self.parameters.iter().filter(|_| self.readers.contains(&kind));
        let shared = shared.map(|each| parameters::Config {
            name: "parameters",
            layout: &each.layout,
            placement: each.placement,
        });
        let sizes =
            self.vertex_sizes.iter().filter(|_| kind == ShaderStage::Vertex).map(|(at, layout)| {
                let placement = Placement::Uniform { group: at.group, binding: at.binding };
                parameters::Config { name: "vertex_buffer_sizes", layout, placement }
            });
        let mut declared = Declared::new();
        for config in shared.chain(sizes) {
            declared.append(
                &mut stage
                    .run_on_module("parameters", |module| declare_parameters(module, &config))?,
            );
        }
        let requested = stage.requests().filter(|(each, _)| each.kind == RequestKind::Parameter);
        let placeholders: Vec<_> = requested
            .filter_map(|(each, global)| {
                Some((global, declared.get(&Parameter::Pass { name: each.name.clone() })?.clone()))
            })
            .collect();
        if !placeholders.is_empty() {
            stage.apply("parameters", |stage| {
                parameters::replace_variables(stage.module_mut(), &placeholders);
                stage.compact_later();
            });
        }
        Ok(declared)
    }

    /// `steps`, with the bindings that its buffers have got.
    pub(super) fn place_steps(&self, mut steps: Steps) -> Steps {
        if let Some([scratch, indices]) = self.steps {
            (steps.group, steps.scratch_binding, steps.index_binding) =
                (scratch.group, scratch.binding, indices.binding);
        }
        steps
    }

    /// Whether the size of the buffer at `at` is among the runtime parameters.
    pub(super) fn has_size_of(&self, at: ResourceBinding) -> bool {
        let mut fields = self.parameters.iter().flat_map(|each| each.layout.fields());
        fields.any(|field| field.parameter == Parameter::size_of(at))
    }

    /// What the resource at `at` is for.
    pub(super) fn role(&self, at: ResourceBinding) -> Role {
        let ResourceBinding { group, binding } = at;
        if let Some(buffer) =
            self.vertex_buffers.iter().find(|each| (each.group, each.binding) == (group, binding))
        {
            Role::VertexBuffer(buffer.index)
        } else if self
            .parameters
            .as_ref()
            .is_some_and(|each| each.placement == Placement::Uniform { group, binding })
        {
            Role::Parameters
        } else if self.vertex_sizes.as_ref().is_some_and(|(own, _)| *own == at) {
            Role::VertexBufferSizes
        } else if self.pass_buffers.contains(&at) {
            Role::Pass
        } else if self.steps.is_some_and(|both| both.contains(&at)) {
            Role::Steps
        } else {
            Role::Shader
        }
    }
}
