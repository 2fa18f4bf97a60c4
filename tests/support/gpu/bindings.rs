//! Resources at their groups and bindings, and the layouts that follow from them.

use wgpu::{BindingType, BufferBindingType, ShaderStages};

use super::Gpu;

/// A resource that every stage sees.
#[derive(Clone, Debug)]
pub struct Binding {
    pub group: u32,
    pub entry: wgpu::BindGroupLayoutEntry,
    resource: Resource,
}

#[derive(Clone, Debug)]
enum Resource {
    Buffer(wgpu::Buffer),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Binding {
    pub fn uniform(group: u32, binding: u32, buffer: &wgpu::Buffer) -> Self {
        Self::buffer(group, binding, BufferBindingType::Uniform, buffer)
    }

    /// For `var<storage, read_write>`.
    pub fn storage(group: u32, binding: u32, buffer: &wgpu::Buffer) -> Self {
        Self::buffer(group, binding, BufferBindingType::Storage { read_only: false }, buffer)
    }

    /// For `var<storage, read>`.
    pub fn read_only(group: u32, binding: u32, buffer: &wgpu::Buffer) -> Self {
        Self::buffer(group, binding, BufferBindingType::Storage { read_only: true }, buffer)
    }

    /// A sampled, depth or multisampled 2D texture.
    pub fn texture(group: u32, binding: u32, texture: &wgpu::Texture) -> Self {
        let multisampled = texture.sample_count() > 1;
        let sample_type = match texture.format().sample_type(None, None).unwrap() {
            wgpu::TextureSampleType::Float { .. } if multisampled => {
                wgpu::TextureSampleType::Float { filterable: false }
            }
            other => other,
        };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let ty = BindingType::Texture { sample_type, view_dimension, multisampled };
        Self::view(group, binding, ty, texture.create_view(&Default::default()))
    }

    pub fn storage_texture(
        group: u32,
        binding: u32,
        texture: &wgpu::Texture,
        access: wgpu::StorageTextureAccess,
    ) -> Self {
        let view_dimension = wgpu::TextureViewDimension::D2;
        let ty = BindingType::StorageTexture { access, format: texture.format(), view_dimension };
        Self::view(group, binding, ty, texture.create_view(&Default::default()))
    }

    /// Any other kind of texture.
    pub fn view(group: u32, binding: u32, ty: BindingType, view: wgpu::TextureView) -> Self {
        Self::new(group, binding, ty, Resource::View(view))
    }

    pub fn sampler(
        group: u32,
        binding: u32,
        ty: wgpu::SamplerBindingType,
        sampler: &wgpu::Sampler,
    ) -> Self {
        Self::new(group, binding, BindingType::Sampler(ty), Resource::Sampler(sampler.clone()))
    }

    fn buffer(group: u32, binding: u32, ty: BufferBindingType, buffer: &wgpu::Buffer) -> Self {
        let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        Self::new(group, binding, ty, Resource::Buffer(buffer.clone()))
    }

    fn new(group: u32, binding: u32, ty: BindingType, resource: Resource) -> Self {
        let visibility = ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE;
        let entry = wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        Self { group, entry, resource }
    }

    pub fn bind_group_entry(&self) -> wgpu::BindGroupEntry<'_> {
        let resource = match &self.resource {
            Resource::Buffer(buffer) => buffer.as_entire_binding(),
            Resource::View(view) => wgpu::BindingResource::TextureView(view),
            Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        };
        wgpu::BindGroupEntry { binding: self.entry.binding, resource }
    }
}

impl Gpu {
    /// The layout for `bindings`, and its groups from 0 up.
    pub(super) fn bind(
        &self,
        bindings: &[Binding],
        immediates: &[u8],
    ) -> (wgpu::PipelineLayout, Vec<wgpu::BindGroup>) {
        let count = bindings.iter().map(|each| each.group + 1).max().unwrap_or(0);
        let (layouts, groups): (Vec<_>, Vec<_>) =
            (0..count).map(|group| self.bind_group(&self.without_gaps(bindings, group))).unzip();
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &layouts.iter().map(Some).collect::<Vec<_>>(),
            immediate_size: immediates.len() as u32,
        });
        (layout, groups)
    }

    /// wgpu numbers Vulkan's bindings by their rank. With the gaps filled, that changes none.
    fn without_gaps(&self, bindings: &[Binding], group: u32) -> Vec<Binding> {
        let own = bindings.iter().filter(|each| each.group == group);
        let count = own.clone().map(|each| each.entry.binding + 1).max().unwrap_or(0);
        let or_filler = |binding| {
            own.clone().find(|each| each.entry.binding == binding).cloned().unwrap_or_else(|| {
                let mut filler = Binding::uniform(group, binding, &self.buffer(&[0_u32]));
                filler.entry.visibility = ShaderStages::NONE;
                filler
            })
        };
        (0..count).map(or_filler).collect()
    }

    /// One group of exactly these bindings.
    pub fn bind_group(&self, bindings: &[Binding]) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
        let layout = self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &bindings.iter().map(|each| each.entry).collect::<Vec<_>>(),
        });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &bindings.iter().map(Binding::bind_group_entry).collect::<Vec<_>>(),
        });
        (layout, group)
    }
}
