//! What wgpu's pipeline descriptors hold beside the shaders.

use std::num::NonZeroU32;

use wgpu::{
    BindGroupLayoutEntry, ColorTargetState, DepthStencilState, Device, Label, MultisampleState,
    PipelineCache, PipelineLayout, PrimitiveState, VertexBufferLayout,
};

use super::{Fetch, Layout, Target};
use crate::{
    ComputePipeline, Error, ErrorKind, RenderPipeline, Result, State, VertexBuffer,
    passes::Multisampling,
};

/// A [`wgpu::RenderPipelineDescriptor`] without its stages.
///
/// With neither `layout` nor `groups`, the layout is derived from the shaders.
#[derive(Clone, Debug, Default)]
pub struct RenderDescriptor<'a> {
    /// The label of the pipeline and of all that is made for it.
    pub label: Label<'a>,
    /// An existing layout, for a pipeline that needs nothing added to it.
    pub layout: Option<&'a PipelineLayout>,
    /// The entries of each bind group. Bind groups that were made for equal entries stay usable.
    pub groups: &'a [&'a [BindGroupLayoutEntry]],
    /// The bytes of the shaders' own immediates.
    pub immediate_size: u32,
    /// The index of the bind group that a [`Binder`](super::Binder) makes. By default the first one
    /// behind the layout's. If the layout has entries there, the group is shared.
    pub added_group: Option<u32>,
    /// As in [`wgpu::VertexState`], in place of the pipeline's
    /// [`vertex_buffers`](crate::Pipeline::vertex_buffers).
    pub buffers: &'a [Option<VertexBufferLayout<'a>>],
    /// How the vertex stage gets its attributes.
    pub fetch: Fetch,
    /// As in wgpu. Before a geometry stage, the topology is that of its input.
    pub primitive: PrimitiveState,
    /// As in wgpu.
    pub depth_stencil: Option<DepthStencilState>,
    /// As in wgpu, but the mask also works on Metal.
    pub multisample: MultisampleState,
    /// As in [`wgpu::FragmentState`].
    pub targets: &'a [Option<ColorTargetState>],
    /// As in wgpu.
    pub multiview_mask: Option<NonZeroU32>,
    /// As in wgpu.
    pub cache: Option<&'a PipelineCache>,
}

/// A [`wgpu::ComputePipelineDescriptor`] without its stage.
///
/// With neither `layout` nor `groups`, the layout is derived from the shader.
#[derive(Clone, Debug, Default)]
pub struct ComputeDescriptor<'a> {
    /// The label of the pipeline and of all that is made for it.
    pub label: Label<'a>,
    /// An existing layout, for a pipeline that needs nothing added to it.
    pub layout: Option<&'a PipelineLayout>,
    /// The entries of each bind group. Bind groups that were made for equal entries stay usable.
    pub groups: &'a [&'a [BindGroupLayoutEntry]],
    /// The bytes of the shader's own immediates.
    pub immediate_size: u32,
    /// The index of the bind group that a [`Binder`](super::Binder) makes. By default the first one
    /// behind the layout's. If the layout has entries there, the group is shared.
    pub added_group: Option<u32>,
    /// As in wgpu.
    pub cache: Option<&'a PipelineCache>,
}

impl RenderDescriptor<'_> {
    pub(super) fn target(&self, device: &Device) -> Result<Target> {
        let target = target(device, self.layout, self.groups, self.immediate_size)?;
        Ok(Target { fetch: self.fetch, ..target })
    }

    /// What to compile for, and `pipeline` with the state that the descriptor gives.
    pub(super) fn complete<'a>(
        &self,
        device: &Device,
        pipeline: &RenderPipeline<'a>,
    ) -> Result<(Target, RenderPipeline<'a>)> {
        self.complete_for(self.target(device)?, pipeline)
    }

    fn complete_for<'a>(
        &self,
        mut target: Target,
        pipeline: &RenderPipeline<'a>,
    ) -> Result<(Target, RenderPipeline<'a>)> {
        let mut pipeline = pipeline.clone();
        let state = &mut pipeline.state;
        let MultisampleState { count, mask, alpha_to_coverage_enabled } = self.multisample;
        let multisampling =
            Multisampling { count: Some(count), alpha_to_coverage: alpha_to_coverage_enabled };
        let contradiction = |what: &str| {
            let message = format!("the pipeline and its descriptor disagree on `{what}`");
            Err(Error::new(ErrorKind::PipelineState, message).note("set it in the descriptor only"))
        };
        if state.topology.is_some_and(|own| own != self.primitive.topology) {
            return contradiction("topology");
        }
        if ![Multisampling::default(), multisampling].contains(&state.multisampling) {
            return contradiction("multisample");
        }
        let buffers: Vec<_> = self.buffers.iter().map(VertexBuffer::from).collect();
        if state.vertex_buffers.is_empty() {
            state.vertex_buffers = buffers;
        } else if !buffers.is_empty() && buffers != state.vertex_buffers {
            return contradiction("buffers");
        }
        state.topology = Some(self.primitive.topology);
        state.multisampling = multisampling;
        if !target.honours_sample_mask() {
            // No API has more than 32 samples.
            state.sample_mask &= mask as u32;
        }
        // First, because a pinned group would look like a request to pull.
        target.fetch = target.fetch_for(&pipeline)?;
        pin_group(&mut pipeline.state, self.added_group, &target.layout)?;
        Ok((target, pipeline))
    }
}

impl ComputeDescriptor<'_> {
    pub(super) fn target(&self, device: &Device) -> Result<Target> {
        target(device, self.layout, self.groups, self.immediate_size)
    }

    /// What to compile for, and `pipeline` with the state that the descriptor gives.
    pub(super) fn complete<'a>(
        &self,
        device: &Device,
        pipeline: &ComputePipeline<'a>,
    ) -> Result<(Target, ComputePipeline<'a>)> {
        let (target, mut pipeline) = (self.target(device)?, pipeline.clone());
        pin_group(&mut pipeline.state, self.added_group, &target.layout)?;
        Ok((target, pipeline))
    }
}

fn target(
    device: &Device,
    existing: Option<&PipelineLayout>,
    groups: &[&[BindGroupLayoutEntry]],
    immediate_size: u32,
) -> Result<Target> {
    if existing.is_some() && !groups.is_empty() {
        let message = "the descriptor has both a `layout` and `groups`";
        return Err(Error::new(ErrorKind::Binding, message).note("give only one of them"));
    }
    Ok(Target::new(device, Layout::new(groups, immediate_size)))
}

fn pin_group(state: &mut State, added_group: Option<u32>, layout: &Layout) -> Result<()> {
    match (added_group, state.pulling_group) {
        (Some(group), Some(own)) if group != own => {
            let message = format!("`added_group` is {group}, and `pull_from` names group {own}");
            return Err(Error::new(ErrorKind::Binding, message).note("give only one of them"));
        }
        (Some(group), None) => {
            state.pulling_group = Some(group);
            state.first_pulling_binding = layout.next_binding(group);
        }
        _ => {}
    }
    Ok(())
}

impl From<&VertexBufferLayout<'_>> for VertexBuffer {
    fn from(layout: &VertexBufferLayout<'_>) -> Self {
        let VertexBufferLayout { array_stride, step_mode, attributes } = *layout;
        Self { array_stride, step_mode, attributes: attributes.to_vec() }
    }
}

impl From<VertexBufferLayout<'_>> for VertexBuffer {
    fn from(layout: VertexBufferLayout<'_>) -> Self {
        Self::from(&layout)
    }
}

/// For the elements of `VertexState::buffers`. `None` is an empty slot.
impl From<&Option<VertexBufferLayout<'_>>> for VertexBuffer {
    fn from(layout: &Option<VertexBufferLayout<'_>>) -> Self {
        layout.as_ref().map(Self::from).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use wgpu::Backend;

    use super::*;
    use crate::Shader;

    #[test]
    fn the_mask_goes_to_the_shader_only_where_wgpu_ignores_it() {
        let source = "@vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }";
        let shader = Shader::from_wgsl(source).unwrap();
        let pipeline = RenderPipeline::new(shader.entry("vs").unwrap());
        let multisample = MultisampleState { count: 4, mask: 0b0110, ..Default::default() };
        let descriptor = RenderDescriptor { multisample, ..Default::default() };
        for (backend, mask) in [(Backend::Vulkan, u32::MAX), (Backend::Metal, 0b0110)] {
            let (features, limits, layout, fetch) = Default::default();
            let target = Target { backend, features, limits, layout, fetch };
            let (_, pipeline) = descriptor.complete_for(target, &pipeline).unwrap();
            assert_eq!(pipeline.state.sample_mask, mask);
        }
    }
}
