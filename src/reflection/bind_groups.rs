//! Bind group layouts from the reflection.

use std::{collections::BTreeMap, num::NonZeroU32};

use wgpu_types::{
    BindGroupLayoutEntry, BindingType, BufferBindingType, BufferSize, SamplerBindingType,
    StorageTextureAccess, TextureSampleType,
};

use super::{Access, Reflection, Resource, ResourceKind, SampleType, SamplerKind, Slot};
use crate::{Error, ErrorKind, Result};

impl Resource {
    /// Its type in a bind group layout, as wgpu would derive it, if wgpu has such a type.
    pub fn binding_type(&self) -> Option<BindingType> {
        let buffer = |ty| BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: self.min_size.map(u64::from).and_then(BufferSize::new),
        };
        Some(match self.kind {
            ResourceKind::UniformBuffer => buffer(BufferBindingType::Uniform),
            ResourceKind::StorageBuffer(access) => {
                buffer(BufferBindingType::Storage { read_only: access == Access::Read })
            }
            ResourceKind::Texture => {
                let texture = self.texture?;
                BindingType::Texture {
                    sample_type: match texture.sample_type {
                        SampleType::Float => TextureSampleType::Float { filterable: true },
                        SampleType::UnfilterableFloat => {
                            TextureSampleType::Float { filterable: false }
                        }
                        SampleType::Depth => TextureSampleType::Depth,
                        SampleType::Sint => TextureSampleType::Sint,
                        SampleType::Uint => TextureSampleType::Uint,
                    },
                    view_dimension: texture.view_dimension,
                    multisampled: texture.multisampled,
                }
            }
            ResourceKind::StorageTexture(access) => {
                let texture = self.texture?;
                BindingType::StorageTexture {
                    access: match access {
                        _ if texture.atomic => StorageTextureAccess::Atomic,
                        Access::Read => StorageTextureAccess::ReadOnly,
                        Access::Write => StorageTextureAccess::WriteOnly,
                        Access::ReadWrite => StorageTextureAccess::ReadWrite,
                    },
                    format: texture.format?,
                    view_dimension: texture.view_dimension,
                }
            }
            ResourceKind::TexelBuffer | ResourceKind::StorageTexelBuffer(_) => return None,
            ResourceKind::ExternalTexture => BindingType::ExternalTexture,
            ResourceKind::Sampler => BindingType::Sampler(match self.sampler? {
                SamplerKind::Filtering => SamplerBindingType::Filtering,
                SamplerKind::Comparison => SamplerBindingType::Comparison,
            }),
            ResourceKind::AccelerationStructure => {
                BindingType::AccelerationStructure { vertex_return: self.vertex_return }
            }
        })
    }

    fn layout_error(&self, problem: &str) -> Error {
        let Self { group, binding, .. } = self;
        Error::new(ErrorKind::Binding, format!("`@group({group}) @binding({binding})` {problem}"))
    }
}

impl Reflection {
    /// The layout entries of each bind group that the pipeline uses, in the order of their bindings.
    ///
    /// An entry is visible to the stages that use it. Where [SPIR-V's bindings are
    /// mapped](crate::SpirvTarget::bindings), the groups and bindings are the mapped ones.
    pub fn bind_group_layouts(&self) -> Result<BTreeMap<u32, Vec<BindGroupLayoutEntry>>> {
        let mut entries = BTreeMap::new();
        for stage in &self.stages {
            let visibility = wgpu_naga_bridge::map_naga_stage(stage.stage);
            for resource in &stage.resources {
                let (group, binding) = match resource.slot {
                    Slot::Descriptor { set, binding } => (set, binding),
                    _ => (resource.group, resource.binding),
                };
                let ty = resource.binding_type().ok_or_else(|| {
                    resource.layout_error("has a type that wgpu's bind group layouts do not have")
                })?;
                if resource.count == Some(0) {
                    return Err(resource
                        .layout_error("is a binding array of unknown length")
                        .note("give its length in the pipeline's state"));
                }
                let count = resource.count.and_then(NonZeroU32::new);
                let entry = entries.entry((group, binding)).or_insert(BindGroupLayoutEntry {
                    binding,
                    visibility,
                    ty,
                    count,
                });
                entry.visibility |= visibility;
                entry.count = entry.count.max(count);
                entry.ty = common_type(entry.ty, ty).ok_or_else(|| {
                    resource
                        .layout_error("has different types in two stages")
                        .note("declare it alike in both, or give one another binding")
                })?;
            }
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for ((group, _), entry) in entries {
            groups.entry(group).or_default().push(entry);
        }
        Ok(groups)
    }
}

/// The type that serves two stages, if there is one.
fn common_type(mut first: BindingType, mut second: BindingType) -> Option<BindingType> {
    use BindingType::{Buffer, Texture};
    use TextureSampleType::Float;
    match (&mut first, &mut second) {
        (Buffer { min_binding_size: one, .. }, Buffer { min_binding_size: other, .. }) => {
            *one = (*one).max(*other);
            *other = *one;
        }
        (
            Texture { sample_type: Float { filterable: one }, .. },
            Texture { sample_type: Float { filterable: other }, .. },
        ) => {
            *one |= *other;
            *other = *one;
        }
        _ => {}
    }
    (first == second).then_some(first)
}
