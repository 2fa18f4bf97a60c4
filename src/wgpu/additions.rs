//! What a pipeline binds beyond its shaders' own resources, as part of a layout: pulled buffers,
//! runtime parameters, the buffers of users' passes and those of emulated stages.

use std::collections::BTreeMap;

use naga::{BuiltIn, ResourceBinding};
use wgpu_types::{BindGroupLayoutEntry, BindingType, BufferBindingType, BufferSize, ShaderStages};

use super::{Layout, Target, layout::visibility};
use crate::{
    ClipPlanes, DepthClamp, Error, ErrorKind, ParameterPlacement, Reflection, Result, State,
    VertexOffsets,
    passes::parameters::{self, Parameter, Placement},
    reflection::{Access, Parameters, ResourceKind, Role, Steps},
};

/// WebGL binds uniform buffers in multiples of this many bytes.
pub(super) const UNIFORM_GRANULARITY: u32 = 16;

/// The bindings that a [`Binder`](super::Binder) fills.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Additions {
    pub(super) group: u32,
    /// By binding.
    pub(super) buffers: BTreeMap<u32, AddedBuffer>,
    pub(super) parameters: Option<Parameters>,
    /// The parameters that are there for other pipelines, and need no value.
    pub(super) unread_parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct AddedBuffer {
    pub(super) content: Content,
    pub(super) ty: BufferBindingType,
    visibility: ShaderStages,
    pub(super) min_size: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Content {
    /// The vertex buffer of this slot.
    Vertices(u32),
    Parameters,
    /// The buffer that a user's pass added under this name.
    Pass(String),
    /// The scratch buffer of emulated stages, as the draw sees it.
    Scratch,
    /// The index buffer of emulated stages.
    Indices,
}

/// How vertex buffers are bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Delivery {
    /// As storage buffers of a bind group.
    BindGroup,
    /// By `set_vertex_buffer`.
    VertexSlots,
}

/// Decides what `state` leaves open about the place of the additions. With a given layout, that
/// goes by the layout and not by what the shaders happen to use of it.
pub(super) fn place(state: &mut State, target: &Target) -> Result<()> {
    let layout = &target.layout;
    if let ParameterPlacement::Immediates { offset } = &mut state.parameters
        && (layout.immediate_size > 0 || !target.derives_layout())
    {
        offset.get_or_insert(layout.immediate_size);
    }
    let parameters = match state.parameters {
        ParameterPlacement::Uniform(at) => Some(at),
        ParameterPlacement::AfterVertexBuffers | ParameterPlacement::Immediates { .. } => None,
    };
    state.pulling_group = match (state.pulling_group, parameters) {
        (Some(group), Some(at)) if group != at.group => {
            let message = format!(
                "the vertex buffers are in group {group}, and the runtime parameters in group {}",
                at.group
            );
            return Err(Error::new(ErrorKind::Binding, message)
                .note("they are bound together, so put them in one group"));
        }
        (Some(group), _) => Some(group),
        (None, Some(at)) => {
            let behind_parameters = at.binding.saturating_add(1);
            state.first_pulling_binding = layout.next_binding(at.group).max(behind_parameters);
            Some(at.group)
        }
        (None, None) => (!target.derives_layout()).then_some(layout.groups.len() as u32),
    };
    Ok(())
}

/// The runtime parameters that come first, read or not, so that every pipeline with these vertex
/// layouts finds each of them at the same offset.
pub(super) fn reserved_parameters(state: &State) -> parameters::Layout {
    let mut layout = parameters::Layout::default();
    if state.vertex_offsets == VertexOffsets::Runtime {
        filled_slots(state).for_each(|buffer| layout.add(Parameter::VertexBufferOffset { buffer }));
    }
    // Immediates are too scarce for parameters that nothing reads.
    if layout.size() > 0 && !matches!(state.parameters, ParameterPlacement::Immediates { .. }) {
        for parameter in [Parameter::ClipPlanes, Parameter::MinDepth, Parameter::MaxDepth] {
            layout.add(parameter);
        }
    }
    layout
}

fn filled_slots(state: &State) -> impl Iterator<Item = u32> {
    let slots = (0..).zip(&state.vertex_buffers);
    slots.filter(|(_, buffer)| !buffer.attributes.is_empty()).map(|(slot, _)| slot)
}

impl AddedBuffer {
    fn read_only(content: Content) -> Self {
        Self {
            content,
            ty: BufferBindingType::Storage { read_only: true },
            visibility: ShaderStages::NONE,
            min_size: 4,
        }
    }

    fn parameters(size: u32) -> Self {
        Self {
            content: Content::Parameters,
            ty: BufferBindingType::Uniform,
            visibility: ShaderStages::NONE,
            min_size: size.next_multiple_of(UNIFORM_GRANULARITY),
        }
    }
}

impl Additions {
    /// Those that the stages use. With none, their group is `spare_group`.
    pub(super) fn used_by(
        reflection: &Reflection,
        delivery: Delivery,
        spare_group: u32,
    ) -> Result<Self> {
        let parameters = reflection.parameters.clone();
        let scratch = reflection.steps.as_ref().map(Steps::scratch);
        let mut group = None;
        let mut buffers = BTreeMap::new();
        for stage in &reflection.stages {
            for resource in &stage.resources {
                let new = match (resource.role, delivery) {
                    (Role::VertexBuffer(slot), Delivery::BindGroup) => {
                        AddedBuffer::read_only(Content::Vertices(slot))
                    }
                    (Role::Steps, _) if Some(resource.resource_binding()) == scratch => {
                        AddedBuffer::read_only(Content::Scratch)
                    }
                    (Role::Steps, _) => AddedBuffer::read_only(Content::Indices),
                    (Role::Parameters, _) => AddedBuffer::parameters(
                        parameters.as_ref().map_or(0, |each| each.layout.size()),
                    ),
                    (Role::Pass, _) => AddedBuffer {
                        content: Content::Pass(resource.name.clone().unwrap_or_default()),
                        ty: BufferBindingType::Storage {
                            read_only: resource.kind == ResourceKind::StorageBuffer(Access::Read),
                        },
                        visibility: ShaderStages::NONE,
                        min_size: 4,
                    },
                    (Role::VertexBuffer(_) | Role::VertexBufferSizes | Role::Shader, _) => continue,
                };
                if *group.get_or_insert(resource.group) != resource.group {
                    let message = "the vertex buffers and the runtime parameters are in two groups";
                    return Err(Error::new(ErrorKind::Binding, message)
                        .note("they are bound together, so put them in one group"));
                }
                let buffer = buffers.entry(resource.binding).or_insert(new);
                buffer.visibility |= visibility(stage.stage);
                buffer.min_size = buffer.min_size.max(resource.min_size.unwrap_or(0));
            }
        }
        let unread_parameters = Vec::new();
        Ok(Self { group: group.unwrap_or(spare_group), buffers, parameters, unread_parameters })
    }

    /// The same with all that another shader could read from the vertex layouts of `state`, so that
    /// the group's layout is equal for all of them. `None` if nothing is pulled.
    pub(super) fn for_any_shader(&self, state: &State) -> Option<Self> {
        filled_slots(state).next()?;
        let mut all = self.clone();
        let binding = |slot: u32| state.first_pulling_binding.checked_add(slot);
        let mut add = |binding: u32, new: AddedBuffer, visibility: ShaderStages| {
            let buffer = all.buffers.entry(binding).or_insert(new.clone());
            buffer.visibility |= visibility;
            (buffer.content == new.content).then_some(())
        };
        for slot in filled_slots(state) {
            add(
                binding(slot)?,
                AddedBuffer::read_only(Content::Vertices(slot)),
                ShaderStages::VERTEX,
            )?;
        }

        let reserved = reserved_parameters(state);
        let uniform = match state.parameters {
            _ if reserved.size() == 0 => None,
            ParameterPlacement::AfterVertexBuffers => binding(state.vertex_buffers.len() as u32),
            ParameterPlacement::Uniform(at) => Some(at.binding),
            ParameterPlacement::Immediates { .. } => None,
        };
        if let Some(binding) = uniform {
            add(binding, AddedBuffer::parameters(reserved.size()), ShaderStages::VERTEX_FRAGMENT)?;
            let placement = Placement::Uniform { group: all.group, binding };
            all.parameters.get_or_insert(Parameters { placement, layout: reserved });
        }
        Some(all)
    }

    /// Notes which of the [`reserved_parameters`] the stages do not read.
    pub(super) fn with_unread_parameters(mut self, state: &State, reflection: &Reflection) -> Self {
        if reserved_parameters(state).size() == 0 {
            return self;
        }
        let is_read = |slot| reflection.vertex_buffers.iter().any(|each| each.index == slot);
        let unread = filled_slots(state).filter(|&slot| !is_read(slot));
        self.unread_parameters
            .extend(unread.map(|buffer| Parameter::VertexBufferOffset { buffer }));
        let clips = reflection.distances.as_ref().is_some_and(|link| link.counts().clip > 0);
        let writes_depth =
            reflection.stages.iter().any(|each| each.has_builtin(BuiltIn::FragDepth));
        if !(clips && state.clip.planes == ClipPlanes::Runtime) {
            self.unread_parameters.push(Parameter::ClipPlanes);
        }
        if !(writes_depth && state.depth_clamp == DepthClamp::Runtime) {
            self.unread_parameters.push(Parameter::MinDepth);
        }
        self
    }

    pub(super) fn is_empty(&self) -> bool {
        self.buffers.is_empty() && self.parameters.is_none()
    }

    /// `layout` with the added entries, and with room for parameters among the immediates.
    pub(super) fn extend(&self, layout: &Layout, reflection: &Reflection) -> Result<Layout> {
        let group = self.group;
        let mut extended = layout.clone();
        let sizes = reflection.stages.iter().filter_map(|stage| Some(stage.immediates?.size));
        extended.immediate_size = sizes.fold(layout.immediate_size, u32::max);
        if let Some(Parameters { placement: Placement::Immediates { offset }, .. }) =
            reflection.parameters
        {
            if offset < layout.immediate_size {
                let message = format!(
                    "the runtime parameters start at byte {offset}, within the layout's own {} bytes \
                 of immediates",
                    layout.immediate_size
                );
                return Err(Error::new(ErrorKind::Binding, message).note("leave their offset open"));
            }
        } else if extended.immediate_size > layout.immediate_size {
            let message =
                format!("the shaders have {} bytes of immediates", extended.immediate_size);
            return Err(Error::new(ErrorKind::Binding, message)
                .note(format!("the layout's `immediate_size` is {}", layout.immediate_size)));
        }

        let refuse = |problem: String, way_out: String| {
            let message =
                format!("group {group} cannot take the pulled buffers and parameters: {problem}");
            Err(Error::new(ErrorKind::Binding, message).note(way_out))
        };
        for (&binding, &AddedBuffer { ty, visibility, min_size, .. }) in &self.buffers {
            if layout.entry(ResourceBinding { group, binding }).is_some() {
                return refuse(
                    format!("the layout has an entry at binding {binding}"),
                    format!("start them at binding {}", layout.next_binding(group)),
                );
            }
            if ty == BufferBindingType::Uniform
                && layout.group(group).iter().any(|each| each.count.is_some())
            {
                return refuse(
                    "wgpu allows no uniform buffer beside a binding array".into(),
                    "choose another group, or `ParameterPlacement::Immediates`".into(),
                );
            }
            extended.groups.resize_with(extended.groups.len().max(group as usize + 1), Vec::new);
            let min_binding_size = BufferSize::new(min_size.into());
            let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size };
            extended.groups[group as usize].push(BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            });
        }
        Ok(extended)
    }
}
