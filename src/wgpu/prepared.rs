//! The layout and vertex state that compiled code needs from wgpu, found from its reflection.

use naga::ShaderStage;
use wgpu_types::{BindingType, BufferBindingType, ShaderStages};

use super::{
    Layout, Target,
    additions::{Additions, Delivery},
    checks,
    target::Route,
};
use crate::{CompiledStage, Reflection, Result, State, VertexBuffer, reflection::StageReflection};

/// Code for wgpu, and what wgpu must be told beside it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prepared<T> {
    /// The stages in the order in which they run: any compute stages, then a vertex stage.
    pub stages: Vec<CompiledStage<T>>,
    /// What the stages need bound.
    pub reflection: Reflection,
    /// The given or derived layout, with the entries of the pulled buffers, the runtime parameters
    /// and the buffers of users' passes.
    pub layout: Layout,
    /// The group that those entries are in, if there are any.
    pub added_group: u32,
    /// The layouts for `VertexState::buffers`, whose buffers go to `set_vertex_buffer`. One without
    /// attributes is an empty slot.
    pub vertex_buffers: Vec<VertexBuffer>,
    /// The part of the sample mask that is left to `MultisampleState::mask`.
    pub sample_mask: u32,
    pub(super) additions: Additions,
}

/// How vertex buffers reach the vertex stage, with the layouts that wgpu must know.
pub(super) enum VertexInput {
    FixedFunction(Vec<VertexBuffer>),
    /// Bound by `set_vertex_buffer` and read by the shader: Metal has only one kind of buffer.
    PulledFromSlots(Vec<VertexBuffer>),
    /// Bound as storage buffers.
    PulledFromGroup,
}

/// A [`Prepared`] before its code is written.
pub(super) struct Plan {
    pub(super) layout: Layout,
    vertex_buffers: Vec<VertexBuffer>,
    additions: Additions,
}

impl Target {
    /// Checks `reflection` against the device and the layout, and completes the layout.
    ///
    /// `state` is what it was compiled under, unless it is that of a saved pipeline.
    pub(super) fn plan(
        &self,
        route: Route,
        reflection: &Reflection,
        input: VertexInput,
        state: Option<&State>,
    ) -> Result<Plan> {
        let (delivery, vertex_buffers) = match input {
            VertexInput::FixedFunction(buffers) => {
                (Delivery::VertexSlots, without_unread(buffers, reflection))
            }
            VertexInput::PulledFromSlots(buffers) => (Delivery::VertexSlots, buffers),
            VertexInput::PulledFromGroup => (Delivery::BindGroup, Vec::new()),
        };
        let mut own = self.layout.clone();
        if self.derives_layout() {
            own = Layout::from_reflections([reflection])?;
            own.immediate_size = own.immediate_size.max(self.layout.immediate_size);
        }
        for stage in &reflection.stages {
            checks::stage(self, route, &own, stage, &vertex_buffers)?;
        }

        let complete = |additions: Additions| {
            checks::limits::added(self, &own, &additions)?;
            let layout = additions.extend(&own, reflection)?;
            checks::limits::layout(self, &layout, reflection)?;
            checks::limits::vertex_buffers(self, &layout, &vertex_buffers)?;
            Ok(Plan { layout, vertex_buffers: vertex_buffers.clone(), additions })
        };
        let group = state.and_then(|state| state.pulling_group).unwrap_or(own.groups.len() as u32);
        let used = Additions::used_by(reflection, delivery, group)?;
        let Some(state) = state.filter(|_| delivery == Delivery::BindGroup) else {
            return complete(used);
        };
        let used = used.with_unread_parameters(state, reflection);
        // Entries that the shader does not read must not push the pipeline over a limit.
        let shared = used.for_any_shader(state).filter(|_| reflection.steps.is_none());
        let shared = shared.and_then(|all| complete(all).ok());
        shared.map_or_else(|| complete(used), Ok)
    }
}

/// Empties the slots that the shader does not read, so that wgpu does not ask for their buffers.
fn without_unread(mut buffers: Vec<VertexBuffer>, reflection: &Reflection) -> Vec<VertexBuffer> {
    let inputs = reflection.stage(ShaderStage::Vertex).map_or(&[][..], |stage| &stage.inputs);
    let is_read = |at| inputs.iter().any(|input| input.location() == Some(at));
    for buffer in &mut buffers {
        if !buffer.attributes.iter().any(|attribute| is_read(attribute.shader_location)) {
            *buffer = VertexBuffer::default();
        }
    }
    buffers
}

impl<T> Prepared<T> {
    pub(super) fn new(
        stages: Vec<CompiledStage<T>>,
        reflection: Reflection,
        Plan { layout, vertex_buffers, additions }: Plan,
        sample_mask: u32,
    ) -> Self {
        let added_group = additions.group;
        Self { stages, reflection, layout, added_group, vertex_buffers, sample_mask, additions }
    }

    /// The layout of the compute stages that emulate tessellation and geometry stages, if there are
    /// any. It differs from [`layout`](Self::layout) in that they can write the scratch buffer.
    pub fn steps_layout(&self) -> Option<Layout> {
        let scratch = self.reflection.steps.as_ref()?.scratch();
        let mut layout = self.layout.clone();
        let entries = layout.groups.get_mut(scratch.group as usize)?;
        let entry = entries.iter_mut().find(|entry| entry.binding == scratch.binding)?;
        entry.visibility = ShaderStages::COMPUTE;
        if let BindingType::Buffer { ty, .. } = &mut entry.ty {
            *ty = BufferBindingType::Storage { read_only: false };
        }
        Some(layout)
    }

    /// The same, with the code of each stage converted.
    pub(super) fn map<U>(self, mut convert: impl FnMut(T, &StageReflection) -> U) -> Prepared<U> {
        let Self { stages, reflection, layout, vertex_buffers, sample_mask, additions, .. } = self;
        let stages = stages.into_iter().zip(&reflection.stages).map(|(compiled, own)| {
            let CompiledStage { stage, entry_point, code } = compiled;
            CompiledStage { stage, entry_point, code: convert(code, own) }
        });
        let stages = stages.collect();
        Prepared::new(stages, reflection, Plan { layout, vertex_buffers, additions }, sample_mask)
    }
}
