//! Handing SPIR-V or MSL to the driver, past wgpu's compiler and its checks.

#![expect(unsafe_code)]

use wgpu::{Backend, Device, Features, Label, ShaderModule, ShaderModuleDescriptorPassthrough};

use super::{ComputeDescriptor, DevicePipeline, Fitted, RenderDescriptor, Target, pipelines};
use crate::{ComputePipeline, Error, ErrorKind, Pipeline, RenderPipeline, Result, kind::Kind};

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
        let target = descriptor.target(device);
        let pipeline = descriptor.complete(self, &target)?;
        // SAFETY: the contract is this function's.
        let fitted = unsafe { load(device, descriptor.label, &target, &pipeline) }?;
        pipelines::render(device, descriptor, fitted)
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
        // SAFETY: the contract is this function's.
        let fitted = unsafe { load(device, descriptor.label, &descriptor.target(device), self) }?;
        pipelines::compute(device, descriptor, fitted, Default::default())
    }
}

/// # Safety
///
/// `target` describes `device`, the modules are used with the layout that comes with them, and the
/// contract of `to_wgpu_passthrough` is kept.
unsafe fn load<K: Kind>(
    device: &Device,
    label: Label<'_>,
    target: &Target,
    pipeline: &Pipeline<'_, K>,
) -> Result<Fitted<ShaderModule>> {
    let refuse = |message: String| {
        Err(Error::new(ErrorKind::Unsupported, message).note("the Naga route works: `to_wgpu`"))
    };
    let empty = ShaderModuleDescriptorPassthrough::default;
    let fitted = match target.backend {
        Backend::Vulkan | Backend::Metal
            if !target.features.contains(Features::PASSTHROUGH_SHADERS) =>
        {
            return refuse("the device was made without `Features::PASSTHROUGH_SHADERS`".into());
        }
        Backend::Vulkan => target.spirv(pipeline)?.map(|words, _| {
            ShaderModuleDescriptorPassthrough { spirv: Some(words.into()), ..empty() }
        }),
        Backend::Metal => target
            .msl(pipeline)?
            .map(|text, _| ShaderModuleDescriptorPassthrough { msl: Some(text.into()), ..empty() }),
        other => return refuse(format!("there is no passthrough for the backend `{other}`")),
    };
    Ok(fitted.map(|code, stage| {
        let entry_point = wgpu::PassthroughShaderEntryPoint {
            name: stage.entry_point.clone().into(),
            workgroup_size: stage.workgroup_size.unwrap_or_default().into(),
        };
        let entry_points = vec![entry_point].into();
        let descriptor = ShaderModuleDescriptorPassthrough { label, entry_points, ..code };
        // SAFETY: naga wrote the code from a module that is valid with the device's features, for
        // the slots of the layout. What depends on the bound resources, the caller vouches for.
        unsafe { device.create_shader_module_passthrough(descriptor) }
    }))
}
