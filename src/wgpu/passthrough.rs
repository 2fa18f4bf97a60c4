//! Handing SPIR-V or MSL to the driver, past wgpu's compiler and its checks.

#![expect(unsafe_code)]

use wgpu::{Backend, Device, Features, Label, PipelineLayout, ShaderModuleDescriptorPassthrough};

use super::{
    ComputeDescriptor, DevicePipeline, Prepared, RenderDescriptor, Target, modules::StageModule,
    pipelines,
};
use crate::{
    ComputePipeline, Error, ErrorKind, Pipeline, RenderPipeline, Result, kind::Kind,
    reflection::StageReflection,
};

impl RenderPipeline<'_> {
    /// Makes a wgpu pipeline from this crate's own SPIR-V (on Vulkan) or MSL (on Metal). The device
    /// needs `Features::PASSTHROUGH_SHADERS`.
    ///
    /// # Safety
    ///
    /// The stages are checked against each other, the layout, and the device's features and limits.
    /// The rest of what wgpu would check is up to the caller, for as long as the pipeline is used:
    ///
    /// - Each buffer is bound with at least the [`min_size`](crate::reflection::Resource::min_size)
    ///   of its resource. A `min_binding_size` in the layout has wgpu see to that.
    /// - No size in the [`Values`](crate::passes::parameters::Values) is more than what is bound.
    /// - With [`Robustness::Off`](crate::Robustness::Off), no index is out of bounds.
    /// - No filtering sampler is used with a texture that cannot be filtered.
    /// - The adapter has the `DownlevelFlags` that the shaders need.
    pub unsafe fn to_wgpu_passthrough(
        &self,
        device: &Device,
        descriptor: &RenderDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::RenderPipeline>> {
        let (target, pipeline) = descriptor.complete(device, self)?;
        check_device(&target, descriptor.layout)?;
        // SAFETY: the contract is this function's.
        let compile = || unsafe { compile(device, descriptor.label, &target, &pipeline) };
        pipelines::render(device, descriptor, compile)
    }
}

impl ComputePipeline<'_> {
    /// Makes a wgpu pipeline from this crate's own SPIR-V (on Vulkan) or MSL (on Metal). The device
    /// needs `Features::PASSTHROUGH_SHADERS`.
    ///
    /// # Safety
    ///
    /// As for [a render pipeline](crate::RenderPipeline::to_wgpu_passthrough).
    pub unsafe fn to_wgpu_passthrough(
        &self,
        device: &Device,
        descriptor: &ComputeDescriptor<'_>,
    ) -> Result<DevicePipeline<wgpu::ComputePipeline>> {
        let (target, pipeline) = descriptor.complete(device, self)?;
        check_device(&target, descriptor.layout)?;
        // SAFETY: the contract is this function's.
        let compile = || unsafe { compile(device, descriptor.label, &target, &pipeline) };
        pipelines::compute(device, descriptor, compile)
    }
}

/// Checks that `target` takes passthrough code, and that the layout's entries are known.
pub(super) fn check_device(target: &Target, existing: Option<&PipelineLayout>) -> Result<()> {
    let message = match target.backend {
        Backend::Vulkan | Backend::Metal if existing.is_some() => {
            "passthrough needs the layout's entries in `groups`, not a `PipelineLayout`".into()
        }
        Backend::Vulkan | Backend::Metal => {
            if target.features.contains(Features::PASSTHROUGH_SHADERS) {
                return Ok(());
            }
            "the device was made without `Features::PASSTHROUGH_SHADERS`".into()
        }
        other => format!("there is no passthrough for the backend `{other}`"),
    };
    Err(Error::new(ErrorKind::Unsupported, message).note("`to_wgpu` works here"))
}

/// # Safety
///
/// `target` describes `device`, the modules are used with the layout that comes with them, and the
/// contract of `to_wgpu_passthrough` is kept.
unsafe fn compile<K: Kind>(
    device: &Device,
    label: Label<'_>,
    target: &Target,
    pipeline: &Pipeline<'_, K>,
) -> Result<Prepared<StageModule>> {
    let prepared = if target.backend == Backend::Metal {
        target.msl(pipeline)?.map(|text, _| Code::Msl(text))
    } else {
        target.spirv(pipeline)?.map(|words, _| Code::Spirv(words))
    };
    // SAFETY: naga wrote the code from a module that is valid with the device's features, for the
    // slots of the layout. What depends on the bound resources is the caller's duty.
    Ok(prepared.map(|code, stage| unsafe { code.create_module(device, label, stage) }))
}

/// What a driver takes.
pub(super) enum Code {
    Spirv(Vec<u32>),
    Msl(String),
}

impl Code {
    /// # Safety
    ///
    /// The code is valid for `device`, `stage` describes it, and the contract of
    /// `to_wgpu_passthrough` is kept.
    pub(super) unsafe fn create_module(
        self,
        device: &Device,
        label: Label<'_>,
        stage: &StageReflection,
    ) -> StageModule {
        let entry_point = wgpu::PassthroughShaderEntryPoint {
            name: stage.entry_point.clone().into(),
            workgroup_size: stage.workgroup_size.unwrap_or_default().into(),
        };
        let entry_points = vec![entry_point].into();
        let mut descriptor =
            ShaderModuleDescriptorPassthrough { label, entry_points, ..Default::default() };
        match self {
            Self::Spirv(words) => descriptor.spirv = Some(words.into()),
            Self::Msl(text) => descriptor.msl = Some(text.into()),
        }
        // SAFETY: the contract is this function's.
        let module = unsafe { device.create_shader_module_passthrough(descriptor) };
        StageModule { module, zeroes_workgroup_memory: true }
    }
}
