//! Making wgpu's pipelines from fitted code.

use std::ops::Deref;

use naga::ShaderStage;
use wgpu::{BindGroupLayout, Device, Label, ShaderModule};

use super::{Binder, ComputeDescriptor, Fitted, RenderDescriptor, binder::Wants, checks, trusted};
use crate::{CompiledStage, ComputePipeline, Error, ErrorKind, Reflection, RenderPipeline, Result};

/// A [`wgpu::RenderPipeline`] or [`wgpu::ComputePipeline`], which it dereferences to, and the
/// knowledge of what must be bound for it.
#[derive(Clone, Debug)]
pub struct DevicePipeline<P> {
    pipeline: P,
    wants: Wants,
}

impl<P> DevicePipeline<P> {
    /// Starts collecting the vertex buffers and runtime parameters of a draw or dispatch.
    pub fn binder(&self) -> Binder<'_> {
        Binder::new(&self.wants)
    }

    /// What the stages use.
    pub fn reflection(&self) -> &Reflection {
        &self.wants.reflection
    }
}

impl<P> Deref for DevicePipeline<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.pipeline
    }
}

impl RenderPipeline<'_> {
    /// Makes a wgpu pipeline on the Naga route, which is safe and works on every backend.
    ///
    /// What wgpu itself objects to goes to the device's error handler, as it always does.
    pub fn to_wgpu(
        &self,
        device: &Device,
        descriptor: &RenderDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::RenderPipeline>> {
        let target = descriptor.target(device);
        let pipeline = descriptor.complete(self, &target)?;
        let (fitted, _) = trusted::load(device, descriptor.label, &target, &pipeline)?;
        render(device, descriptor, fitted)
    }
}

impl ComputePipeline<'_> {
    /// Makes a wgpu pipeline on the Naga route, which is safe and works on every backend.
    ///
    /// What wgpu itself objects to goes to the device's error handler, as it always does.
    pub fn to_wgpu(
        &self,
        device: &Device,
        descriptor: &ComputeDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::ComputePipeline>> {
        let target = descriptor.target(device);
        let (fitted, options) = trusted::load(device, descriptor.label, &target, self)?;
        compute(device, descriptor, fitted, options)
    }
}

pub(super) fn render(
    device: &Device,
    descriptor: &RenderDescriptor<'_>,
    fitted: Fitted<ShaderModule>,
) -> Result<DevicePipeline<wgpu::RenderPipeline>> {
    checks::varyings::colors(fitted.reflection.stage(ShaderStage::Fragment), descriptor.targets)?;
    let (layout, groups) = create_layout(device, descriptor.label, &fitted);
    let buffers = fitted.vertex_buffers.iter().map(|buffer| {
        (!buffer.attributes.is_empty()).then_some(wgpu::VertexBufferLayout {
            array_stride: buffer.array_stride,
            step_mode: buffer.step_mode,
            attributes: &buffer.attributes,
        })
    });
    let vertex = first_stage(&fitted)?;
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: descriptor.label,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: &vertex.code,
            entry_point: Some(&vertex.entry_point),
            compilation_options: Default::default(),
            buffers: &buffers.collect::<Vec<_>>(),
        },
        fragment: fitted.stages.get(1).map(|fragment| wgpu::FragmentState {
            module: &fragment.code,
            entry_point: Some(&fragment.entry_point),
            compilation_options: Default::default(),
            targets: descriptor.targets,
        }),
        primitive: descriptor.primitive,
        depth_stencil: descriptor.depth_stencil.clone(),
        multisample: wgpu::MultisampleState {
            mask: descriptor.multisample.mask & u64::from(fitted.sample_mask),
            ..descriptor.multisample
        },
        multiview_mask: descriptor.multiview_mask,
        cache: descriptor.cache,
    });
    Ok(DevicePipeline { pipeline, wants: Wants::new(device, descriptor.label, fitted, &groups) })
}

pub(super) fn compute(
    device: &Device,
    descriptor: &ComputeDescriptor<'_>,
    fitted: Fitted<ShaderModule>,
    compilation_options: wgpu::PipelineCompilationOptions<'_>,
) -> Result<DevicePipeline<wgpu::ComputePipeline>> {
    let (layout, groups) = create_layout(device, descriptor.label, &fitted);
    let stage = first_stage(&fitted)?;
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: descriptor.label,
        layout: Some(&layout),
        module: &stage.code,
        entry_point: Some(&stage.entry_point),
        compilation_options,
        cache: descriptor.cache,
    });
    Ok(DevicePipeline { pipeline, wants: Wants::new(device, descriptor.label, fitted, &groups) })
}

fn first_stage<T>(fitted: &Fitted<T>) -> Result<&CompiledStage<T>> {
    fitted.stages.first().ok_or_else(|| Error::new(ErrorKind::Internal, "no stage was compiled"))
}

/// wgpu takes layouts of equal entries for one, so these match those that the caller has made.
fn create_layout<T>(
    device: &Device,
    label: Label<'_>,
    fitted: &Fitted<T>,
) -> (wgpu::PipelineLayout, Vec<Option<BindGroupLayout>>) {
    let create = |entries: &Vec<_>| {
        let descriptor = wgpu::BindGroupLayoutDescriptor { label, entries };
        (!entries.is_empty()).then(|| device.create_bind_group_layout(&descriptor))
    };
    let groups: Vec<_> = fitted.layout.groups.iter().map(create).collect();
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &groups.iter().map(Option::as_ref).collect::<Vec<_>>(),
        immediate_size: fitted.layout.immediate_size,
    });
    (layout, groups)
}
