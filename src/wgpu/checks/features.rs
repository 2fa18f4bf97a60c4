//! Whether the device has what a stage uses.

use naga::{
    BuiltIn, Module,
    valid::{ValidationFlags, Validator},
};
use wgpu_types::{Backend, DownlevelFlags, Features};

use crate::{Error, ErrorKind, Result, back::SLANG_IDS, reflection::StageReflection, wgpu::Target};

pub(super) fn check(target: &Target, module: &Module, stage: &StageReflection) -> Result<()> {
    let features = target.features;
    if stage.has_builtin(BuiltIn::ClipDistances) && !features.contains(Features::CLIP_DISTANCES) {
        return Err(lacking(stage, "`Features::CLIP_DISTANCES`")
            .note("request that feature, or compile with `.clip(ClipMode::Emulate)`"));
    }
    if stage.immediates.is_some() && !features.contains(Features::IMMEDIATES) {
        return Err(lacking(stage, "`Features::IMMEDIATES`").note("request that feature"));
    }
    if stage.has_builtin(BuiltIn::BaseVertex) || stage.has_builtin(BuiltIn::BaseInstance) {
        draw_bases(target, stage).map_err(|error| error.note(SLANG_IDS))?;
    }
    if target.backend == Backend::BrowserWebGpu {
        // The browser has its own compiler, and its own idea of what needs a feature.
        return Ok(());
    }

    // Only an adapter knows its downlevel flags.
    let capabilities =
        wgpu_naga_bridge::features_to_naga_capabilities(features, DownlevelFlags::all());
    match Validator::new(ValidationFlags::all(), capabilities).validate(module) {
        Ok(_) => Ok(()),
        Err(cause) => Err(lacking(stage, "a feature").caused_by(&cause)),
    }
}

fn draw_bases(target: &Target, stage: &StageReflection) -> Result<()> {
    match target.backend {
        Backend::Vulkan if !target.features.contains(Features::SHADER_DRAW_INDEX) => {
            Err(lacking(stage, "`Features::SHADER_DRAW_INDEX`")
                .note("that feature also turns on the base vertex and the base instance"))
        }
        Backend::Vulkan | Backend::Metal | Backend::Noop => Ok(()),
        Backend::Dx12 | Backend::Gl | Backend::BrowserWebGpu => {
            Err(lacking(stage, "the base vertex or the base instance")
                .note("wgpu has those on Vulkan and Metal only"))
        }
    }
}

/// Checks those needs of written SPIR-V that naga's validator does not know.
pub(in crate::wgpu) fn vulkan(stage: &StageReflection) -> Result<()> {
    let needs = |name| stage.vulkan.as_ref().is_some_and(|needs| needs.features.contains(name));
    if needs("storagePushConstant16") {
        return Err(lacking(stage, "`storagePushConstant16`")
            .note("wgpu never turns it on, so keep 16-bit values out of the immediates"));
    }
    Ok(())
}

fn lacking(stage: &StageReflection, what: &str) -> Error {
    let message = format!("`{}` needs {what}, which the device does not have", stage.name);
    Error::new(ErrorKind::Unsupported, message)
}
