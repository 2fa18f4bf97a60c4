//! Whether the layout has what a stage binds.

use naga::{
    GlobalVariable, ImageClass, ImageDimension, Module, ResourceBinding, ScalarKind, TypeInner,
};
use wgpu_types::{
    BindGroupLayoutEntry, BindingType, BufferBindingType, SamplerBindingType, StorageTextureAccess,
    TextureSampleType, TextureViewDimension,
};

use crate::{
    Entry, Error, ErrorKind, Result,
    ir::types::resource_type,
    ir::{self, Global},
    reflection::{Access, Resource, ResourceKind, Role, StageReflection},
    wgpu::{Layout, layout::visibility},
};

/// Refuses a resource that the layout lacks and that is in the `group` of the additions, before it
/// collides with one of them.
pub(in crate::wgpu) fn check_group(layout: &Layout, group: u32, entry: Entry<'_>) -> Result<()> {
    let find_stray = |module: &Module| {
        module.global_variables.iter().find_map(|(handle, global)| {
            let at =
                global.binding.filter(|&at| at.group == group && layout.entry(at).is_none())?;
            Some(entry.shader.locate(missing(module, handle, at)))
        })
    };
    // Only those that the entry point uses count.
    find_stray(entry.shader.module()).and_then(|_| find_stray(&entry.extract())).map_or(Ok(()), Err)
}

fn about(module: &Module, global: Global, problem: String) -> Error {
    let name = module.global_variables[global].name.as_deref().unwrap_or("a resource");
    Error::new(ErrorKind::Binding, format!("`{name}` {problem}"))
        .label(module.global_variables.get_span(global), "declared here")
}

fn missing(module: &Module, global: Global, at: ResourceBinding) -> Error {
    let ResourceBinding { group, binding } = at;
    let problem =
        format!("is at `@group({group}) @binding({binding})`, where the layout has no entry");
    about(module, global, problem).note("give the entries of each bind group in `groups`")
}

pub(super) fn check(layout: &Layout, module: &Module, stage: &StageReflection) -> Result<()> {
    for (handle, global) in module.global_variables.iter() {
        let error = |problem| about(module, handle, problem);
        let is_it = |each: &&Resource| Some(each.resource_binding()) == global.binding;
        let resource = stage.resources.iter().find(is_it);
        let Some(resource) = resource.filter(|each| each.role == Role::Shader) else { continue };
        let at = format!("`@group({}) @binding({})`", resource.group, resource.binding);
        let Some(entry) = layout.entry(resource.resource_binding()) else {
            return Err(missing(module, handle, resource.resource_binding()));
        };
        if !entry.visibility.contains(visibility(stage.stage)) {
            let stage = ir::stage_name(stage.stage);
            return Err(error(format!("is not visible to the {stage} stage"))
                .note(format!("add that stage to the `visibility` of the entry for {at}")));
        }
        if !fits(module, global, resource, entry) {
            return Err(error(format!("does not fit the layout's entry for {at}"))
                .note(format!("the entry has `ty: {:?}, count: {:?}`", entry.ty, entry.count)));
        }
    }
    Ok(())
}

fn fits(
    module: &Module,
    global: &GlobalVariable,
    resource: &Resource,
    entry: &BindGroupLayoutEntry,
) -> bool {
    let ty = resource_type(&module.types, global);
    let counts_fit = match (resource.count, entry.count) {
        (Some(needed), Some(given)) => needed <= given.get(),
        (needed, given) => needed.is_none() && given.is_none(),
    };
    let types_fit = match (entry.ty, resource.kind, ty) {
        (BindingType::Buffer { ty, min_binding_size, .. }, kind, _) => {
            let needed = resource.min_size.unwrap_or(0).into();
            buffer_fits(ty, kind) && min_binding_size.is_none_or(|size| size.get() >= needed)
        }
        (BindingType::Sampler(ty), _, &TypeInner::Sampler { comparison }) => {
            comparison == (ty == SamplerBindingType::Comparison)
        }
        (
            BindingType::Texture { sample_type, view_dimension, multisampled },
            _,
            &TypeInner::Image { dim, arrayed, class },
        ) => {
            (dim, arrayed) == shape(view_dimension)
                && class == sampled_class(sample_type, multisampled)
        }
        (
            BindingType::StorageTexture { access, format: given, view_dimension },
            ResourceKind::StorageTexture(needed),
            &TypeInner::Image { dim, arrayed, class: ImageClass::Storage { format, .. } },
        ) => {
            (dim, arrayed) == shape(view_dimension)
                && wgpu_naga_bridge::map_storage_format_from_naga(format) == given
                && match access {
                    StorageTextureAccess::ReadOnly => needed == Access::Read,
                    StorageTextureAccess::WriteOnly => needed == Access::Write,
                    StorageTextureAccess::ReadWrite | StorageTextureAccess::Atomic => true,
                }
        }
        (BindingType::AccelerationStructure { .. }, ResourceKind::AccelerationStructure, _)
        | (BindingType::ExternalTexture, ResourceKind::ExternalTexture, _) => true,
        _ => false,
    };
    counts_fit && types_fit
}

fn buffer_fits(given: BufferBindingType, needed: ResourceKind) -> bool {
    match (given, needed) {
        (BufferBindingType::Storage { read_only }, ResourceKind::StorageBuffer(access)) => {
            !read_only || access == Access::Read
        }
        _ => (given, needed) == (BufferBindingType::Uniform, ResourceKind::UniformBuffer),
    }
}

/// The dimension, and whether there are layers.
fn shape(view: TextureViewDimension) -> (ImageDimension, bool) {
    match view {
        TextureViewDimension::D1 => (ImageDimension::D1, false),
        TextureViewDimension::D2 => (ImageDimension::D2, false),
        TextureViewDimension::D2Array => (ImageDimension::D2, true),
        TextureViewDimension::Cube => (ImageDimension::Cube, false),
        TextureViewDimension::CubeArray => (ImageDimension::Cube, true),
        TextureViewDimension::D3 => (ImageDimension::D3, false),
    }
}

fn sampled_class(sample_type: TextureSampleType, multi: bool) -> ImageClass {
    match sample_type {
        TextureSampleType::Depth => ImageClass::Depth { multi },
        other => ImageClass::Sampled { kind: scalar_kind(other), multi },
    }
}

pub(super) fn scalar_kind(sample_type: TextureSampleType) -> ScalarKind {
    match sample_type {
        TextureSampleType::Float { .. } | TextureSampleType::Depth => ScalarKind::Float,
        TextureSampleType::Sint => ScalarKind::Sint,
        TextureSampleType::Uint => ScalarKind::Uint,
    }
}
