//! Buffers and textures: filling them, and reading them back.

use std::sync::mpsc;

use bytemuck::Pod;
use wgpu::{BufferUsages, TextureUsages, util::DeviceExt};

use super::Gpu;

impl Gpu {
    /// A buffer for any use, padded to 4 bytes.
    pub fn buffer<T: Pod>(&self, contents: &[T]) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(contents),
            usage: BufferUsages::STORAGE
                | BufferUsages::UNIFORM
                | BufferUsages::VERTEX
                | BufferUsages::INDEX
                | BufferUsages::COPY_SRC
                | BufferUsages::COPY_DST,
        })
    }

    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Vec<T> {
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: buffer.size(),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        // Another test's thread may be the one that finishes the mapping.
        let (sender, mapped) = mpsc::channel();
        self.submit(|encoder| {
            encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
                sender.send(result).unwrap();
            });
        });
        while mapped.try_recv().map(Result::unwrap).is_err() {
            self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        }
        bytemuck::cast_slice(&staging.get_mapped_range(..).unwrap()).to_vec()
    }

    /// A 2D texture to sample, and with one level also to store to, where its format allows.
    /// `texels` holds the levels one after the other.
    pub fn texture<T: Pod>(
        &self,
        format: wgpu::TextureFormat,
        [width, height]: [u32; 2],
        levels: u32,
        texels: &[T],
    ) -> wgpu::Texture {
        let allowed = self.adapter.get_texture_format_features(format).allowed_usages;
        let storage = allowed & (TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC);
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | storage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let texels = bytemuck::cast_slice(texels);
        self.device.create_texture_with_data(self.queue, &descriptor, Default::default(), texels)
    }

    /// The texels of the first level, row by row.
    pub fn read_texture<T: Pod>(&self, texture: &wgpu::Texture) -> Vec<T> {
        let row = texture.width() * texture.format().block_copy_size(None).unwrap();
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.buffer(&vec![0_u8; (padded * texture.height()) as usize]);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded), ..Default::default() };
        self.submit(|encoder| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() },
            );
        });
        let bytes = self.read::<u8>(&buffer);
        let rows = bytes.chunks(padded as usize).map(|each| &each[..row as usize]);
        rows.flat_map(|each| each.chunks(size_of::<T>()))
            .map(bytemuck::pod_read_unaligned)
            .collect()
    }
}
