//! Making wgpu's pipelines from code that was compiled ahead of time.
//!
//! A file can hold anything, so the safe functions here leave all of wgpu's checks on.

#![expect(unsafe_code)]

use naga::{BuiltIn, ShaderStage};
use wgpu::{Backend, Device, Label, PipelineLayout};

use super::{
    ComputeDescriptor, DevicePipeline, Fetch, Prepared, RenderDescriptor, Target, checks,
    modules::StageModule,
    passthrough::{self, Code},
    pipelines,
    prepared::VertexInput,
    target::Route,
};
use crate::{
    Compiled, CompiledRender, CompiledStage, Error, ErrorKind, Reflection, Result, VertexBuffer,
    reflection::Slot,
};

impl CompiledRender<String> {
    /// Makes a wgpu pipeline from the output of [`to_wgsl`](crate::Pipeline::to_wgsl).
    ///
    /// If it was compiled with vertex layouts, it pulls. Otherwise wgpu fetches the descriptor's
    /// `buffers`.
    pub fn to_wgpu(
        &self,
        device: &Device,
        descriptor: &RenderDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::RenderPipeline>> {
        let target = descriptor.target(device)?;
        let prepared = self.prepare(&target, Route::Translated, descriptor)?;
        pipelines::render(device, descriptor, || wgsl(device, descriptor.label, prepared))
    }
}

impl Compiled<String> {
    /// Makes a wgpu pipeline from the output of [`to_wgsl`](crate::Pipeline::to_wgsl).
    pub fn to_wgpu(
        &self,
        device: &Device,
        descriptor: &ComputeDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::ComputePipeline>> {
        let prepared = self.prepare(&descriptor.target(device)?, Route::Translated, descriptor)?;
        pipelines::compute(device, descriptor, || wgsl(device, descriptor.label, prepared))
    }
}

impl CompiledRender<Vec<u32>> {
    /// Makes a wgpu pipeline on Vulkan from the output of [`to_spirv`](crate::Pipeline::to_spirv).
    ///
    /// # Safety
    ///
    /// The code and the reflection are unchanged since they were compiled, for a version of SPIR-V
    /// that the device takes. The contract of
    /// [`to_wgpu_passthrough`](crate::RenderPipeline::to_wgpu_passthrough) is kept.
    pub unsafe fn to_wgpu_passthrough(
        &self,
        device: &Device,
        descriptor: &RenderDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::RenderPipeline>> {
        let target = descriptor.target(device)?;
        let prepared = self.prepare(&target, Route::Spirv, descriptor)?;
        check_spirv(&target, descriptor.layout, &prepared)?;
        // SAFETY: the contract is this function's.
        let modules = || Ok(unsafe { spirv(device, descriptor.label, prepared) });
        pipelines::render(device, descriptor, modules)
    }
}

impl Compiled<Vec<u32>> {
    /// Makes a wgpu pipeline on Vulkan from the output of [`to_spirv`](crate::Pipeline::to_spirv).
    ///
    /// # Safety
    ///
    /// As for [a render pipeline](CompiledRender::to_wgpu_passthrough).
    pub unsafe fn to_wgpu_passthrough(
        &self,
        device: &Device,
        descriptor: &ComputeDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::ComputePipeline>> {
        let target = descriptor.target(device)?;
        let prepared = self.prepare(&target, Route::Spirv, descriptor)?;
        check_spirv(&target, descriptor.layout, &prepared)?;
        // SAFETY: the contract is this function's.
        let module = || Ok(unsafe { spirv(device, descriptor.label, prepared) });
        pipelines::compute(device, descriptor, module)
    }
}

impl<T: Clone> CompiledRender<T> {
    fn prepare(
        &self,
        target: &Target,
        route: Route,
        descriptor: &RenderDescriptor<'_>,
    ) -> Result<Prepared<T>> {
        let pulls = !self.reflection.vertex_buffers.is_empty();
        let vertex = self.reflection.stage(ShaderStage::Vertex);
        let fetches =
            vertex.is_some_and(|it| it.inputs.iter().any(|each| each.location().is_some()));
        match descriptor.fetch {
            Fetch::FixedFunction if pulls => {
                return Err(decided("`fetch`", "without vertex layouts"));
            }
            Fetch::Pulled | Fetch::PulledAligned if fetches => {
                return Err(decided("`fetch`", "with `.vertex_buffers(..)`"));
            }
            _ => {}
        }
        let wgpu::MultisampleState { count, mask, .. } = descriptor.multisample;
        let fragment = self.reflection.stage(ShaderStage::Fragment);
        if mask.trailing_ones() < count
            && !target.honours_sample_mask()
            && !fragment.is_some_and(|stage| stage.has_builtin(BuiltIn::SampleMask))
        {
            return Err(decided("on this backend, the sample mask", "with `.multisample(..)`"));
        }
        let input = match pulls {
            true => VertexInput::PulledFromGroup,
            false => VertexInput::FixedFunction(
                descriptor.buffers.iter().map(VertexBuffer::from).collect(),
            ),
        };
        let stages = self.stages().cloned().collect();
        prepare(target, route, stages, &self.reflection, input, descriptor.added_group)
    }
}

impl<T: Clone> Compiled<T> {
    fn prepare(
        &self,
        target: &Target,
        route: Route,
        descriptor: &ComputeDescriptor<'_>,
    ) -> Result<Prepared<T>> {
        if self.stage.stage != ShaderStage::Compute {
            let message = format!("`{}` is no compute stage", self.stage.entry_point);
            return Err(Error::new(ErrorKind::EntryPoint, message)
                .note("compile a vertex and a fragment stage together, as a `RenderPipeline`"));
        }
        let (stages, input) = (vec![self.stage.clone()], VertexInput::PulledFromGroup);
        prepare(target, route, stages, &self.reflection, input, descriptor.added_group)
    }
}

fn prepare<T>(
    target: &Target,
    route: Route,
    stages: Vec<CompiledStage<T>>,
    reflection: &Reflection,
    input: VertexInput,
    added_group: Option<u32>,
) -> Result<Prepared<T>> {
    let plan = target.plan(route, reflection, input, None)?;
    let prepared = Prepared::new(stages, reflection.clone(), plan, u32::MAX);
    if !prepared.additions.buffers.is_empty()
        && added_group.is_some_and(|at| at != prepared.added_group)
    {
        return Err(decided("`added_group`", "with `.pull_from(..)` or `.parameters(..)`"));
    }
    Ok(prepared)
}

fn decided(what: &str, way_out: &str) -> Error {
    let message =
        format!("{what} is part of the compiled code, and the descriptor asks for another");
    Error::new(ErrorKind::PipelineState, message).note(format!("compile it {way_out}"))
}

fn wgsl(
    device: &Device,
    label: Label<'_>,
    prepared: Prepared<String>,
) -> Result<Prepared<StageModule>> {
    if prepared.reflection.stages.iter().any(|stage| stage.language_version.is_some()) {
        return Err(Error::new(ErrorKind::Unsupported, "the compiled code is MSL, not WGSL")
            .note("compile it with `to_wgsl`"));
    }
    Ok(prepared.map(|text, _| StageModule::wgsl(device, label, &text)))
}

/// Checks that the device takes the code, and that wgpu binds each resource where the code has it.
fn check_spirv(
    target: &Target,
    existing: Option<&PipelineLayout>,
    prepared: &Prepared<Vec<u32>>,
) -> Result<()> {
    passthrough::check_device(target, existing)?;
    if target.backend != Backend::Vulkan {
        return Err(Error::new(ErrorKind::Unsupported, "only Vulkan takes SPIR-V")
            .note("compile it with `to_wgsl`"));
    }
    checks::passthrough::vulkan(target.features, &prepared.reflection)?;
    let bindings = prepared.layout.vulkan_bindings();
    for resource in prepared.reflection.stages.iter().flat_map(|stage| &stage.resources) {
        let Some(at) = bindings.get(&resource.resource_binding()) else { continue };
        if resource.slot != (Slot::Descriptor { set: at.group, binding: at.binding }) {
            let message = format!(
                "wgpu puts `@group({}) @binding({})` at Vulkan's binding {}, and the SPIR-V has it \
                 elsewhere",
                resource.group, resource.binding, at.binding
            );
            return Err(Error::new(ErrorKind::Binding, message)
                .note("compile it with `SpirvTarget::bindings` from `Layout::vulkan_bindings`"));
        }
    }
    Ok(())
}

/// # Safety
///
/// As for [`Code::create_module`].
unsafe fn spirv(
    device: &Device,
    label: Label<'_>,
    prepared: Prepared<Vec<u32>>,
) -> Prepared<StageModule> {
    // SAFETY: the contract is this function's.
    prepared.map(|words, stage| unsafe { Code::Spirv(words).create_module(device, label, stage) })
}
