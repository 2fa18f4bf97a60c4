//! Making wgpu's shader modules. wgpu is told to skip exactly the checks that the code has already.

use std::borrow::Cow;

use naga::{ImageClass, Module, TypeInner};
use wgpu::{
    Backend, Device, DeviceType, Label, PipelineCompilationOptions, ShaderModule,
    ShaderModuleDescriptor, ShaderRuntimeChecks, ShaderSource,
};

use super::{Prepared, Target};
use crate::{Pipeline, Result, Robustness, WriterChecks, ir::types, kind::Kind};

/// One stage on the device.
pub(super) struct StageModule {
    pub(super) module: ShaderModule,
    /// Whether its own code does, so that wgpu need not.
    pub(super) zeroes_workgroup_memory: bool,
}

impl StageModule {
    /// With all of wgpu's checks, so `text` may come from anywhere.
    pub(super) fn wgsl(device: &Device, label: Label<'_>, text: &str) -> Self {
        let source = ShaderSource::Wgsl(text.into());
        let module = device.create_shader_module(ShaderModuleDescriptor { label, source });
        Self { module, zeroes_workgroup_memory: false }
    }

    pub(super) fn options(&self) -> PipelineCompilationOptions<'static> {
        PipelineCompilationOptions {
            zero_initialize_workgroup_memory: !self.zeroes_workgroup_memory,
            ..Default::default()
        }
    }
}

/// The stages of `pipeline` as wgpu's modules.
///
/// `target` describes `device`.
pub(super) fn compile<K: Kind>(
    device: &Device,
    label: Label<'_>,
    target: &Target,
    pipeline: &Pipeline<'_, K>,
) -> Result<Prepared<StageModule>> {
    if target.backend == Backend::BrowserWebGpu {
        return Ok(target.wgsl(pipeline)?.map(|text, _| StageModule::wgsl(device, label, &text)));
    }
    let made = checks_to_make(target.backend, device.adapter_info().device_type);
    Ok(target.naga_with(pipeline, made)?.map(|module, _| {
        let left = checks_left(target.backend, pipeline.state.robustness, made, &module);
        let source = ShaderSource::Naga(Cow::Owned(module));
        // SAFETY: wgpu still validates the module, its layout and each draw. It skips a check only if
        // `naga_with` has just put that check into this module, which no caller has seen since:
        // - Loops: each has a counter, or is proved to end.
        // - Division: each divisor is replaced where it is undefined, or is proved not to be.
        // - Bounds: each index and texel address is clamped, tested or proved in bounds. That needs
        //   one element in each runtime-sized array, as wgpu's own clamps do, and wgpu refuses a
        //   shorter binding. The lengths come from the driver or from wgpu, never from the caller: a
        //   wrong vertex offset among the runtime parameters is held against them too.
        // The proofs assume the declared workgroup size, and uniform buffers that do not change
        // during a draw, both of which wgpu enforces. Under `Robustness::Off` wgpu's clamps stay on,
        // so no stray store can spoil a counter.
        #[expect(unsafe_code)]
        let module = unsafe {
            device.create_shader_module_trusted(ShaderModuleDescriptor { label, source }, left)
        };
        StageModule { module, zeroes_workgroup_memory: made.zero_workgroup_memory }
    }))
}

/// Those that wgpu can be told to skip on `backend`, or does not make there.
fn checks_to_make(backend: Backend, device: DeviceType) -> WriterChecks {
    match backend {
        // wgpu has the driver zero workgroup memory if it can, which on a CPU is one `memset`.
        Backend::Vulkan if device == DeviceType::Cpu => {
            WriterChecks { zero_workgroup_memory: false, ..WriterChecks::default() }
        }
        Backend::Vulkan | Backend::Metal | Backend::Gl => WriterChecks::default(),
        // naga's HLSL writer always checks divisions.
        Backend::Dx12 => WriterChecks { check_division: false, ..WriterChecks::default() },
        // A browser makes them all, whatever it is told.
        Backend::BrowserWebGpu | Backend::Noop => WriterChecks::NONE,
    }
}

/// What wgpu must still check in `module`, which has the checks in `made`.
fn checks_left(
    backend: Backend,
    robustness: Robustness,
    made: WriterChecks,
    module: &Module,
) -> ShaderRuntimeChecks {
    let needs_wgpu = |ty: &TypeInner| match *ty {
        // wgpu turns a load from one into loads from its planes.
        TypeInner::Image { class: ImageClass::External, .. } => true,
        // See `StorageLayers::LeftToWgpu`.
        TypeInner::Image { arrayed, class, .. } => {
            backend == Backend::Vulkan && arrayed && !class.is_mipmapped()
        }
        // A buffer in a binding array may be missing, and so have no element to clamp to.
        TypeInner::BindingArray { base, .. } => !module.types[base].inner.is_handle(),
        _ => false,
    };
    // Only these three have one switch for all their clamps.
    let can_skip = matches!(backend, Backend::Vulkan | Backend::Metal | Backend::Dx12);
    let is_guarded = robustness == Robustness::On && !types::has_type(module, needs_wgpu);
    ShaderRuntimeChecks {
        bounds_checks: !(can_skip && is_guarded),
        force_loop_bounding: !made.bound_loops,
        int_div_checks: !made.check_division,
        ..ShaderRuntimeChecks::checked()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether wgpu clamps, bounds loops and checks divisions.
    fn left(backend: Backend, robustness: Robustness, resource: &str) -> [bool; 3] {
        let source = format!("enable wgpu_binding_array; @group(0) @binding(0) var{resource};");
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        let left = checks_left(
            backend,
            robustness,
            checks_to_make(backend, DeviceType::DiscreteGpu),
            &module,
        );
        assert!(left.ray_query_initialization_tracking);
        [left.bounds_checks, left.force_loop_bounding, left.int_div_checks]
    }

    #[test]
    fn wgpu_makes_the_checks_that_the_code_lacks() {
        use Backend::*;
        const BUFFER: &str = "<storage> r: array<u32>";
        const LAYERS: &str = " r: texture_storage_2d_array<r32uint, read>";
        for (backend, resource, expected) in [
            (Vulkan, BUFFER, [false; 3]),
            (Metal, BUFFER, [false; 3]),
            (Dx12, BUFFER, [false, false, true]),
            (Gl, BUFFER, [true, false, false]),
            (BrowserWebGpu, BUFFER, [true; 3]),
            (Vulkan, LAYERS, [true, false, false]),
            (Metal, LAYERS, [false; 3]),
            (Metal, " r: texture_external", [true, false, false]),
            (Metal, "<storage> r: binding_array<vec4u, 2>", [true, false, false]),
            (Metal, " r: binding_array<sampler, 2>", [false; 3]),
        ] {
            assert_eq!(left(backend, Robustness::On, resource), expected, "{backend} {resource}");
            assert!(left(backend, Robustness::Off, resource)[0], "{backend} {resource}");
        }
    }
}
