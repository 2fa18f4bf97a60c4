//! The buffers, textures and samplers of a stage.

use std::num::NonZeroU32;

use naga::{
    AddressSpace, ArraySize, GlobalVariable, ImageClass, Module, ResourceBinding, StorageAccess,
    TypeInner,
};

use super::Texture;
use crate::{intrinsics::TextureTraits, ir::types, passes::robustness::BindingArrayCounts};

/// Something that the host binds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Resource {
    /// The name of its variable in the source.
    pub name: Option<String>,
    /// Its `@group`.
    pub group: u32,
    /// Its `@binding`.
    pub binding: u32,
    /// Whether it is the shader's own, or why it was added.
    pub role: Role,
    /// What it is.
    pub kind: ResourceKind,
    /// For a sampled or storage texture, its type. For a texel buffer, that of its texels.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub texture: Option<Texture>,
    /// For a sampler, its type.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub sampler: Option<SamplerKind>,
    /// For an acceleration structure, whether the shader reads the vertices of a hit.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub vertex_return: bool,
    /// For a binding array, its length: 0 if neither the shader nor the pipeline gives one.
    pub count: Option<u32>,
    /// For a buffer, the fewest bytes that may be bound. In MSL this is the size of its declared
    /// type, which Metal's validation layer checks. Elsewhere a pulled vertex buffer has none.
    pub min_size: Option<u32>,
    /// Whether the compiled code still accesses it. One that only dead code used keeps its slot and
    /// its place in a layout, but Metal and Vulkan need nothing bound there.
    pub used: bool,
    /// Where the compiled code expects it.
    pub slot: Slot,
}

/// Where a [`Resource`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub enum Role {
    /// The shader's own.
    Shader,
    /// The pulled vertex buffer of this index.
    VertexBuffer(u32),
    /// The runtime parameters.
    Parameters,
    /// The separate buffer of [`VertexBufferSizes`](crate::VertexBufferSizes).
    VertexBufferSizes,
    /// A buffer that a user's pass has [added](crate::Stage::add_buffer), under the resource's name.
    Pass,
    /// A buffer that the [`Steps`](super::Steps) need, which they list under its binding.
    Steps,
}

/// What a [`Resource`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub enum ResourceKind {
    /// `var<uniform>`
    UniformBuffer,
    /// `var<storage>`
    StorageBuffer(Access),
    /// A sampled, multisampled or depth texture.
    Texture,
    /// `texture_storage_*`
    StorageTexture(Access),
    /// A uniform texel buffer: SPIR-V input only. On Metal it is a `texture_buffer`.
    TexelBuffer,
    /// A storage texel buffer: SPIR-V input only. On Metal it is a `texture_buffer`.
    StorageTexelBuffer(Access),
    /// `texture_external`
    ExternalTexture,
    /// `sampler` or `sampler_comparison`
    Sampler,
    /// `acceleration_structure`
    AccelerationStructure,
}

/// The type of a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum SamplerKind {
    /// `sampler`. The shader works with a non-filtering one too.
    Filtering,
    /// `sampler_comparison`
    Comparison,
}

/// What a shader may do with a storage buffer or texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
pub enum Access {
    /// Only read it.
    Read,
    /// Only write it.
    Write,
    /// Both.
    ReadWrite,
}

/// Where compiled code expects a [`Resource`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub enum Slot {
    /// In SPIR-V, WGSL and naga's IR.
    Descriptor {
        /// The descriptor set, or group.
        set: u32,
        /// The binding in it.
        binding: u32,
    },
    /// Metal's `[[buffer(n)]]`. A binding array is an argument buffer there.
    Buffer(u8),
    /// Metal's `[[texture(n)]]`.
    Texture(u8),
    /// Metal's `[[sampler(n)]]`.
    Sampler(u8),
    /// A member of one of Metal's argument buffers.
    Argument {
        /// The argument buffer's `[[buffer(n)]]`.
        buffer: u8,
        /// The member's `[[id(n)]]`. The elements of a binding array count up from it.
        id: u32,
        /// Its first byte in the argument buffer.
        offset: u32,
    },
    /// An external texture on Metal.
    ExternalTexture {
        /// The `[[texture(n)]]` of each plane.
        planes: [u8; 3],
        /// The `[[buffer(n)]]` of naga's conversion parameters.
        parameters: u8,
    },
}

impl Resource {
    /// Its `@group` and `@binding`.
    pub fn resource_binding(&self) -> ResourceBinding {
        ResourceBinding { group: self.group, binding: self.binding }
    }

    pub(crate) fn of(
        module: &Module,
        global: &GlobalVariable,
        counts: &BindingArrayCounts,
    ) -> Option<Self> {
        let at @ ResourceBinding { group, binding } = global.binding?;
        let (ty, count) = match module.types[global.ty].inner {
            TypeInner::BindingArray { base, size: ArraySize::Constant(length) } => {
                (base, Some(length.get()))
            }
            TypeInner::BindingArray { base, .. } => {
                (base, Some(counts.get(&at).copied().map_or(0, NonZeroU32::get)))
            }
            _ => (global.ty, None),
        };
        let inner = &module.types[ty].inner;
        let traits = TextureTraits::of(global);
        let kind = match (global.space, inner) {
            (AddressSpace::Uniform, _) => ResourceKind::UniformBuffer,
            (AddressSpace::Storage { access }, _) => {
                ResourceKind::StorageBuffer(Access::of(access))
            }
            (_, &TypeInner::Image { class, .. }) => match class {
                ImageClass::Storage { access, .. } if traits.is_texel_buffer => {
                    ResourceKind::StorageTexelBuffer(Access::of(access))
                }
                _ if traits.is_texel_buffer => ResourceKind::TexelBuffer,
                ImageClass::Sampled { .. } | ImageClass::Depth { .. } => ResourceKind::Texture,
                ImageClass::Storage { access, .. } => {
                    ResourceKind::StorageTexture(Access::of(access))
                }
                ImageClass::External => ResourceKind::ExternalTexture,
            },
            (_, TypeInner::Sampler { .. }) => ResourceKind::Sampler,
            _ => ResourceKind::AccelerationStructure,
        };
        Some(Self {
            name: global.name.as_deref().map(|name| TextureTraits::split(name).0.to_owned()),
            group,
            binding,
            role: Role::Shader,
            used: true,
            kind,
            texture: Texture::of(inner).map(|texture| Texture {
                format: texture.format.filter(|_| !traits.has_no_format),
                ..texture
            }),
            sampler: match inner {
                TypeInner::Sampler { comparison: false } => Some(SamplerKind::Filtering),
                TypeInner::Sampler { comparison: true } => Some(SamplerKind::Comparison),
                _ => None,
            },
            vertex_return: *inner == TypeInner::AccelerationStructure { vertex_return: true },
            count,
            min_size: (global.space != AddressSpace::Handle).then(|| types::size_of(module, ty)),
            slot: Slot::Descriptor { set: group, binding },
        })
    }
}

impl Access {
    fn of(access: StorageAccess) -> Self {
        let writes = access.intersects(StorageAccess::STORE | StorageAccess::ATOMIC);
        match (access.contains(StorageAccess::LOAD), writes) {
            (_, false) => Self::Read,
            (false, true) => Self::Write,
            (true, true) => Self::ReadWrite,
        }
    }
}
