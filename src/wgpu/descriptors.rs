//! What wgpu's pipeline descriptors hold beside the shaders.

use std::num::NonZeroU32;

use wgpu::{
    BindGroupLayoutEntry, ColorTargetState, DepthStencilState, Label, MultisampleState,
    PipelineCache, PrimitiveState,
};

use super::{Fetch, Layout, Target};
use crate::{Error, ErrorKind, RenderPipeline, Result, VertexBuffer, passes::Multisampling};

/// A [`wgpu::RenderPipelineDescriptor`] without its stages, and with its layout spelt out.
#[derive(Clone, Debug, Default)]
pub struct RenderDescriptor<'a> {
    /// The label of the pipeline and of all that is made for it.
    pub label: Label<'a>,
    /// The entries of each bind group. Bind groups that were made for equal entries stay usable.
    pub groups: &'a [&'a [BindGroupLayoutEntry]],
    /// The bytes of the shaders' own immediates.
    pub immediate_size: u32,
    /// Who reads the pipeline's vertex buffers.
    pub fetch: Fetch,
    /// As in wgpu.
    pub primitive: PrimitiveState,
    /// As in wgpu.
    pub depth_stencil: Option<DepthStencilState>,
    /// As in wgpu, but the mask works on every backend.
    pub multisample: MultisampleState,
    /// As in [`wgpu::FragmentState`].
    pub targets: &'a [Option<ColorTargetState>],
    /// As in wgpu.
    pub multiview_mask: Option<NonZeroU32>,
    /// As in wgpu.
    pub cache: Option<&'a PipelineCache>,
}

/// A [`wgpu::ComputePipelineDescriptor`] without its stage, and with its layout spelt out.
#[derive(Clone, Debug, Default)]
pub struct ComputeDescriptor<'a> {
    /// The label of the pipeline and of all that is made for it.
    pub label: Label<'a>,
    /// The entries of each bind group. Bind groups that were made for equal entries stay usable.
    pub groups: &'a [&'a [BindGroupLayoutEntry]],
    /// The bytes of the shader's own immediates.
    pub immediate_size: u32,
    /// As in wgpu.
    pub cache: Option<&'a PipelineCache>,
}

impl RenderDescriptor<'_> {
    pub(super) fn target(&self, device: &wgpu::Device) -> Target {
        let layout = Layout::new(self.groups, self.immediate_size);
        Target { fetch: self.fetch, ..Target::new(device, layout) }
    }

    /// `pipeline` with the state that the descriptor gives, for a `target` of its own.
    pub(super) fn complete<'a>(
        &self,
        pipeline: &RenderPipeline<'a>,
        target: &Target,
    ) -> Result<RenderPipeline<'a>> {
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
        state.topology = Some(self.primitive.topology);
        state.multisampling = multisampling;
        if !target.honours_sample_mask() {
            // No API has more than 32 samples.
            state.sample_mask &= mask as u32;
        }
        Ok(pipeline)
    }
}

impl ComputeDescriptor<'_> {
    pub(super) fn target(&self, device: &wgpu::Device) -> Target {
        Target::new(device, Layout::new(self.groups, self.immediate_size))
    }
}

impl From<&wgpu::VertexBufferLayout<'_>> for VertexBuffer {
    fn from(layout: &wgpu::VertexBufferLayout<'_>) -> Self {
        let wgpu::VertexBufferLayout { array_stride, step_mode, attributes } = *layout;
        Self { array_stride, step_mode, attributes: attributes.to_vec() }
    }
}

impl From<wgpu::VertexBufferLayout<'_>> for VertexBuffer {
    fn from(layout: wgpu::VertexBufferLayout<'_>) -> Self {
        Self::from(&layout)
    }
}

/// For the elements of `VertexState::buffers`. `None` is an empty slot.
impl From<&Option<wgpu::VertexBufferLayout<'_>>> for VertexBuffer {
    fn from(layout: &Option<wgpu::VertexBufferLayout<'_>>) -> Self {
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
            assert_eq!(descriptor.complete(&pipeline, &target).unwrap().state.sample_mask, mask);
        }
    }
}
