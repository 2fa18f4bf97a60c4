//! Making wgpu's pipelines from compiled stages.

use std::{ops::Deref, sync::Arc};

use naga::ShaderStage;
use wgpu::{BindGroupLayout, Device, Label, PipelineCache, PipelineLayout};

use super::{
    Binder, ComputeDescriptor, Prepared, RenderDescriptor,
    binder::PipelineBindings,
    checks,
    modules::{self, StageModule},
    objects::catch_errors,
    steps::StepPipelines,
};
use crate::{CompiledStage, ComputePipeline, Error, ErrorKind, Reflection, RenderPipeline, Result};

/// A [`wgpu::RenderPipeline`] or [`wgpu::ComputePipeline`], which it dereferences to, and the
/// knowledge of what must be bound for it.
#[derive(Clone, Debug)]
pub struct DevicePipeline<P> {
    pipeline: P,
    bindings: Arc<PipelineBindings>,
}

impl<P> DevicePipeline<P> {
    /// Starts collecting the vertex buffers and runtime parameters of a draw or dispatch.
    pub fn binder(&self) -> Binder<'_> {
        Binder::new(&self.bindings)
    }

    /// What the stages use.
    pub fn reflection(&self) -> &Reflection {
        &self.bindings.reflection
    }

    /// The index of the bind group that [`Bound::set`](super::Bound::set) replaces, if there is one.
    pub fn added_group(&self) -> Option<u32> {
        self.bindings.added_group()
    }
}

impl<P> Deref for DevicePipeline<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.pipeline
    }
}

impl RenderPipeline<'_> {
    /// Makes a wgpu pipeline. This is safe, and works on every backend.
    ///
    /// What wgpu rejects is an `Err` too, except in a browser's WebGPU, which reports it later to the
    /// device's error handler.
    pub fn to_wgpu(
        &self,
        device: &Device,
        descriptor: &RenderDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::RenderPipeline>> {
        let (target, pipeline) = descriptor.complete(device, self)?;
        render(device, descriptor, || {
            modules::compile(device, descriptor.label, &target, &pipeline)
        })
    }
}

impl ComputePipeline<'_> {
    /// Makes a wgpu pipeline, as [for a render pipeline](crate::RenderPipeline::to_wgpu).
    pub fn to_wgpu(
        &self,
        device: &Device,
        descriptor: &ComputeDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::ComputePipeline>> {
        let (target, pipeline) = descriptor.complete(device, self)?;
        compute(device, descriptor, || {
            modules::compile(device, descriptor.label, &target, &pipeline)
        })
    }
}

/// The pipeline of the stages that `create_modules` gives.
pub(super) fn render(
    device: &Device,
    descriptor: &RenderDescriptor<'_>,
    create_modules: impl FnOnce() -> Result<Prepared<StageModule>>,
) -> Result<DevicePipeline<wgpu::RenderPipeline>> {
    catch_errors(device, || {
        let prepared = create_modules()?;
        let fragment = prepared.reflection.stage(ShaderStage::Fragment);
        checks::varyings::colors(fragment, descriptor.targets)?;
        let (layout, groups) = layout(device, descriptor.label, descriptor.layout, &prepared)?;
        let buffers = prepared.vertex_buffers.iter().map(|buffer| {
            (!buffer.attributes.is_empty()).then_some(wgpu::VertexBufferLayout {
                array_stride: buffer.array_stride,
                step_mode: buffer.step_mode,
                attributes: &buffer.attributes,
            })
        });
        let vertex = stage(&prepared, ShaderStage::Vertex)?;
        let steps = step_pipelines(device, descriptor, &prepared);
        let primitive = steps.as_ref().map_or(descriptor.primitive, |each| wgpu::PrimitiveState {
            topology: each.steps.topology,
            strip_index_format: None,
            ..descriptor.primitive
        });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: descriptor.label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &vertex.code.module,
                entry_point: Some(&vertex.entry_point),
                compilation_options: vertex.code.options(),
                buffers: &buffers.collect::<Vec<_>>(),
            },
            fragment: stage(&prepared, ShaderStage::Fragment).ok().map(|fragment| {
                wgpu::FragmentState {
                    module: &fragment.code.module,
                    entry_point: Some(&fragment.entry_point),
                    compilation_options: fragment.code.options(),
                    targets: descriptor.targets,
                }
            }),
            primitive,
            depth_stencil: descriptor.depth_stencil.clone(),
            multisample: wgpu::MultisampleState {
                mask: descriptor.multisample.mask & u64::from(prepared.sample_mask),
                ..descriptor.multisample
            },
            multiview_mask: descriptor.multiview_mask,
            cache: descriptor.cache,
        });
        let bindings =
            PipelineBindings::new(device, descriptor.label, prepared, &groups, steps).into();
        Ok(DevicePipeline { pipeline, bindings })
    })
}

/// The pipeline of the stage that `create_module` gives.
pub(super) fn compute(
    device: &Device,
    descriptor: &ComputeDescriptor<'_>,
    create_module: impl FnOnce() -> Result<Prepared<StageModule>>,
) -> Result<DevicePipeline<wgpu::ComputePipeline>> {
    catch_errors(device, || {
        let prepared = create_module()?;
        let (layout, groups) = layout(device, descriptor.label, descriptor.layout, &prepared)?;
        let stage = stage(&prepared, ShaderStage::Compute)?;
        let pipeline = create_compute(device, descriptor.label, &layout, stage, descriptor.cache);
        let bindings =
            PipelineBindings::new(device, descriptor.label, prepared, &groups, None).into();
        Ok(DevicePipeline { pipeline, bindings })
    })
}

fn create_compute(
    device: &Device,
    label: Label<'_>,
    layout: &PipelineLayout,
    stage: &CompiledStage<StageModule>,
    cache: Option<&PipelineCache>,
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(layout),
        module: &stage.code.module,
        entry_point: Some(&stage.entry_point),
        compilation_options: stage.code.options(),
        cache,
    })
}

/// Those of the compute stages that emulate tessellation and geometry stages.
fn step_pipelines(
    device: &Device,
    descriptor: &RenderDescriptor<'_>,
    prepared: &Prepared<StageModule>,
) -> Option<StepPipelines> {
    let steps = prepared.reflection.steps.clone()?;
    let (layout, groups) = prepared.steps_layout()?.create(device, descriptor.label);
    let group = groups.get(steps.group as usize)?.clone()?;
    let stages = prepared.stages.iter().filter(|each| each.stage == ShaderStage::Compute);
    let create = |stage| create_compute(device, descriptor.label, &layout, stage, descriptor.cache);
    Some(StepPipelines { steps, pipelines: stages.map(create).collect(), group })
}

fn stage<T>(prepared: &Prepared<T>, kind: ShaderStage) -> Result<&CompiledStage<T>> {
    let found = prepared.stages.iter().find(|each| each.stage == kind);
    found.ok_or_else(|| Error::new(ErrorKind::Internal, "a stage was not compiled"))
}

/// The `existing` layout, or else a new one with its groups.
fn layout<T>(
    device: &Device,
    label: Label<'_>,
    existing: Option<&PipelineLayout>,
    prepared: &Prepared<T>,
) -> Result<(PipelineLayout, Vec<Option<BindGroupLayout>>)> {
    match existing {
        None => Ok(prepared.layout.create(device, label)),
        Some(layout) if prepared.additions.is_empty() => Ok((layout.clone(), Vec::new())),
        Some(_) => Err(Error::new(
            ErrorKind::Binding,
            "the pipeline needs buffers or runtime parameters of its own, which cannot be added to \
             an existing `PipelineLayout`",
        )
        .note("give the layout's entries in `groups` instead")),
    }
}
