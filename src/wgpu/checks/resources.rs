//! Whether the layout has what a stage binds.

use naga::{Module, ResourceBinding, ShaderStage};
use wgpu_types::{
    BindingType, BufferBindingType, SamplerBindingType, StorageTextureAccess, TextureSampleType,
};

use crate::{
    Entry, Error, ErrorKind, Result, ir,
    reflection::{Resource, Role, StageReflection},
    wgpu::{Layout, layout::visibility},
};

/// Refuses a resource that the layout lacks and that is in the `group` of the additions, before it
/// collides with one of them.
pub(in crate::wgpu) fn check_group(layout: &Layout, group: u32, entry: Entry<'_>) -> Result<()> {
    let find_stray = |module: &Module| {
        module.global_variables.iter().find_map(|(_, global)| {
            let at =
                global.binding.filter(|&at| at.group == group && layout.entry(at).is_none())?;
            Some(entry.shader.locate(point_at(missing(global.name.as_deref(), at), module, at)))
        })
    };
    // Only those that the entry point uses count.
    find_stray(entry.shader.module()).and_then(|_| find_stray(&entry.extract())).map_or(Ok(()), Err)
}

fn about(name: Option<&str>, problem: String) -> Error {
    Error::new(ErrorKind::Binding, format!("`{}` {problem}", name.unwrap_or("a resource")))
}

fn missing(name: Option<&str>, ResourceBinding { group, binding }: ResourceBinding) -> Error {
    let problem =
        format!("is at `@group({group}) @binding({binding})`, where the layout has no entry");
    about(name, problem).note("give the entries of each bind group in `groups`")
}

/// Points `error` at the variable for `at`, unless that was removed as dead code.
fn point_at(error: Error, module: &Module, at: ResourceBinding) -> Error {
    match module.global_variables.fetch_if(|global| global.binding == Some(at)) {
        Some(global) => error.label(module.global_variables.get_span(global), "declared here"),
        None => error,
    }
}

/// `module` is the code of `stage`, for errors to point into.
pub(super) fn check(
    layout: &Layout,
    stage: &StageReflection,
    module: Option<&Module>,
) -> Result<()> {
    for resource in stage.resources.iter().filter(|each| each.role == Role::Shader) {
        check_resource(layout, stage.stage, resource).map_err(|error| match module {
            Some(module) => point_at(error, module, resource.resource_binding()),
            None => error,
        })?;
    }
    Ok(())
}

fn check_resource(layout: &Layout, stage: ShaderStage, resource: &Resource) -> Result<()> {
    let name = resource.name.as_deref();
    let at = || format!("`@group({}) @binding({})`", resource.group, resource.binding);
    let Some(entry) = layout.entry(resource.resource_binding()) else {
        return Err(missing(name, resource.resource_binding()));
    };
    if !entry.visibility.contains(visibility(stage)) {
        return Err(about(name, format!("is not visible to the {} stage", ir::stage_name(stage)))
            .note(format!("add that stage to the `visibility` of the entry for {}", at())));
    }
    let counts_fit = match (resource.count, entry.count) {
        (Some(needed), Some(given)) => needed <= given.get(),
        (needed, given) => needed.is_none() && given.is_none(),
    };
    if counts_fit && resource.binding_type().is_some_and(|needed| fits(needed, entry.ty)) {
        return Ok(());
    }
    Err(about(name, format!("does not fit the layout's entry for {}", at()))
        .note(format!("the entry has `ty: {:?}, count: {:?}`", entry.ty, entry.count)))
}

/// Whether an entry of the type `given` serves a resource for which wgpu would derive `needed`.
fn fits(needed: BindingType, given: BindingType) -> bool {
    use BindingType::{AccelerationStructure, Buffer, Sampler, StorageTexture, Texture};
    use StorageTextureAccess::{Atomic, ReadWrite};
    match (needed, given) {
        (
            Buffer { ty: needed, min_binding_size: needed_size, .. },
            Buffer { ty, min_binding_size, .. },
        ) => {
            let only_reads = needed == BufferBindingType::Storage { read_only: true };
            (ty == needed || only_reads && ty != BufferBindingType::Uniform)
                && (min_binding_size.is_none() || min_binding_size >= needed_size)
        }
        (Sampler(needed), Sampler(given)) => {
            (needed == SamplerBindingType::Comparison) == (given == SamplerBindingType::Comparison)
        }
        (
            Texture { sample_type: TextureSampleType::Float { .. }, view_dimension, multisampled },
            Texture { sample_type: sample_type @ TextureSampleType::Float { .. }, .. },
        ) => given == Texture { sample_type, view_dimension, multisampled },
        (
            StorageTexture { format, view_dimension, .. },
            StorageTexture { access: access @ (ReadWrite | Atomic), .. },
        ) => given == StorageTexture { access, format, view_dimension },
        (AccelerationStructure { vertex_return: false }, AccelerationStructure { .. }) => true,
        _ => needed == given,
    }
}
