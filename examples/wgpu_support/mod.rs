//! What the wgpu examples share, none of which is particular to this crate: a device without a
//! window, a target to draw into, and a PNG file.

#![allow(dead_code, reason = "each example uses its own part")]

use std::{error::Error, fs::File, io::BufWriter, path::PathBuf};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub const MULTISAMPLE: wgpu::MultisampleState =
    wgpu::MultisampleState { count: 4, mask: !0, alpha_to_coverage_enabled: false };

pub fn depth_test() -> Option<wgpu::DepthStencilState> {
    Some(wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(true),
        depth_compare: Some(wgpu::CompareFunction::Less),
        stencil: Default::default(),
        bias: Default::default(),
    })
}

/// The file that the command line names.
pub fn output_path() -> Result<PathBuf> {
    Ok(std::env::args_os().nth(1).ok_or("give the name of the PNG file to write")?.into())
}

pub fn open_adapter() -> Result<wgpu::Adapter> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    Ok(pollster::block_on(instance.request_adapter(&Default::default()))?)
}

pub fn open_device(required_features: wgpu::Features) -> Result<(wgpu::Device, wgpu::Queue)> {
    let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
    Ok(pollster::block_on(open_adapter()?.request_device(&descriptor))?)
}

/// Runs one render pass on [`Canvas::smooth`], and gives its pixels.
pub fn render(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    size: [u32; 2],
    record: impl FnOnce(&mut wgpu::RenderPass<'_>),
) -> Result<Vec<u8>> {
    let encoder = device.create_command_encoder(&Default::default());
    Canvas::smooth(size).render(device, queue, encoder, record)
}

/// The attachments of a render pass.
pub struct Canvas {
    /// The width must be a multiple of 64.
    pub size: [u32; 2],
    /// One with four bytes a pixel.
    pub format: wgpu::TextureFormat,
    pub samples: u32,
    pub depth: Option<wgpu::TextureFormat>,
    pub background: wgpu::Color,
}

impl Canvas {
    /// For pipelines with [`COLOR`], [`MULTISAMPLE`] and [`depth_test`].
    pub fn smooth(size: [u32; 2]) -> Self {
        let background = wgpu::Color { r: 0.012, g: 0.015, b: 0.025, a: 1.0 };
        Self { size, format: COLOR, samples: MULTISAMPLE.count, depth: Some(DEPTH), background }
    }

    /// Adds one render pass to `encoder`, submits it, and gives the pixels.
    pub fn render(
        &self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        mut encoder: wgpu::CommandEncoder,
        record: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) -> Result<Vec<u8>> {
        let [width, height] = self.size;
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let texture = |format, sample_count, usage| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        };
        let attachment = |format| {
            texture(format, self.samples, wgpu::TextureUsages::empty())
                .create_view(&Default::default())
        };
        let picture = texture(self.format, 1, wgpu::TextureUsages::COPY_SRC);
        let picture_view = picture.create_view(&Default::default());
        let multisampled = (self.samples > 1).then(|| attachment(self.format));
        let depth = self.depth.map(attachment);
        let pixels = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (4 * width * height).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });

        let store = wgpu::StoreOp::Store;
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: multisampled.as_ref().unwrap_or(&picture_view),
                depth_slice: None,
                resolve_target: multisampled.is_some().then_some(&picture_view),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(self.background), store },
            })],
            depth_stencil_attachment: depth.as_ref().map(|view| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        };
        record(&mut encoder.begin_render_pass(&descriptor));
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout };
        encoder.copy_texture_to_buffer(picture.as_image_copy(), destination, size);
        queue.submit([encoder.finish()]);

        // Should the mapping fail, so does getting the range.
        pixels.map_async(wgpu::MapMode::Read, .., |_| {});
        device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(pixels.get_mapped_range(..)?.to_vec())
    }
}

pub fn write_png(path: PathBuf, [width, height]: [u32; 2], pixels: &[u8]) -> Result<()> {
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    Ok(writer.finish()?)
}
