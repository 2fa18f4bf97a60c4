//! Whether the device has what a stage uses.

use naga::{
    BuiltIn, Module,
    valid::{ValidationFlags, Validator},
};
use wgpu_types::{Backend, DownlevelFlags, Features};

use crate::{
    Error, ErrorKind, Result, back::SLANG_IDS, reflection::StageReflection, stage::Port,
    wgpu::Target,
};

/// Checks what the reflection shows.
pub(super) fn stage(target: &Target, stage: &StageReflection) -> Result<()> {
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
    if target.backend == Backend::Gl && stage.has_builtin(BuiltIn::SampleMask) {
        return Err(lacking(stage, "`sample_mask`")
            .note("wgpu's OpenGL backend writes GLSL for it that does not compile")
            .note("a pipeline's sample mask needs it, and so does `ClipMode::Emulate` with multisampling"));
    }
    let mut varyings = stage.inputs.iter().chain(&stage.outputs);
    match varyings.find_map(|each| match each.port() {
        Port::Extra(builtin) => Some(builtin),
        _ => None,
    }) {
        Some(builtin) => Err(lacking(stage, &format!("the builtin `{builtin}`"))
            .note("wgpu has it on no backend; draw to each layer or viewport separately")),
        None => Ok(()),
    }
}

/// Checks what only the code shows.
pub(super) fn module(target: &Target, module: &Module, stage: &StageReflection) -> Result<()> {
    if target.backend == Backend::BrowserWebGpu {
        // The browser has its own compiler, and its own idea of what needs a feature.
        return Ok(());
    }

    // Only an adapter knows its downlevel flags.
    let capabilities =
        wgpu_naga_bridge::features_to_naga_capabilities(target.features, DownlevelFlags::all());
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

pub(super) fn lacking(stage: &StageReflection, what: &str) -> Error {
    let message = format!("`{}` needs {what}, which the device does not have", stage.name);
    Error::new(ErrorKind::Unsupported, message)
}
