//! What a descriptor can hold.

use std::rc::Rc;

use ash::vk;

use super::{Buffer, Native, device::Cleanup};

#[derive(Clone)]
pub enum Resource {
    Buffer(Buffer),
    TexelBuffer(Buffer, vk::Format),
    Image(Image),
    Sampler(Filter),
}

/// Each takes the nearest texel of a level.
#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    Nearest,
    /// Blends two levels.
    Blend,
    /// Blends the depth comparisons of two levels.
    Less,
}

#[derive(Clone)]
pub struct Image {
    view: vk::ImageView,
    _cleanup: Rc<Cleanup>,
}

impl Native {
    /// A square 2D image with all its levels, of a format with 32 bits a texel. It is an array if it
    /// has several layers. `texel` is given the level, and the texel's index in that level.
    pub fn image(
        &self,
        format: vk::Format,
        side: u32,
        layers: u32,
        texel: impl Fn(u32, u32) -> u32,
    ) -> Resource {
        use vk::ImageUsageFlags as Usage;
        let (aspect, usage) = match format {
            vk::Format::D32_SFLOAT => (vk::ImageAspectFlags::DEPTH, Usage::SAMPLED),
            _ => (vk::ImageAspectFlags::COLOR, Usage::SAMPLED | Usage::STORAGE),
        };
        let (device, mut cleanup, levels) = (&self.device, Cleanup::default(), side.ilog2() + 1);
        let extent = |level: u32| vk::Extent2D { width: side >> level, height: side >> level };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent(0).into())
            .mip_levels(levels)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::TRANSFER_DST);
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(levels)
            .layer_count(layers);
        let contents = Vec::from_iter((0..levels).map(|level| {
            let count = (side >> level).pow(2) * layers;
            self.buffer(&Vec::from_iter((0..count).map(|index| texel(level, index))))
        }));
        unsafe {
            let image = cleanup.own(device.create_image(&info, None), ash::Device::destroy_image);
            let needs = device.get_image_memory_requirements(image);
            let memory = self.allocate(needs, Default::default(), &mut cleanup);
            device.bind_image_memory(image, memory, 0).unwrap();
            self.run(self.commands(&mut cleanup, |commands| {
                let (general, all) =
                    (vk::ImageLayout::GENERAL, vk::PipelineStageFlags::ALL_COMMANDS);
                let barrier = vk::ImageMemoryBarrier::default()
                    .image(image)
                    .new_layout(general)
                    .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
                    .subresource_range(whole);
                device.cmd_pipeline_barrier(
                    commands,
                    all,
                    all,
                    Default::default(),
                    &[],
                    &[],
                    &[barrier],
                );
                for (level, buffer) in (0..).zip(&contents) {
                    let part = vk::ImageSubresourceLayers::default()
                        .aspect_mask(aspect)
                        .mip_level(level)
                        .layer_count(layers);
                    let region = vk::BufferImageCopy::default()
                        .image_subresource(part)
                        .image_extent(extent(level).into());
                    device.cmd_copy_buffer_to_image(
                        commands,
                        buffer.handle,
                        image,
                        general,
                        &[region],
                    );
                }
            }));
            let shape = if layers > 1 {
                vk::ImageViewType::TYPE_2D_ARRAY
            } else {
                vk::ImageViewType::TYPE_2D
            };
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(shape)
                .format(format)
                .subresource_range(whole);
            let view =
                cleanup.own(device.create_image_view(&info, None), ash::Device::destroy_image_view);
            Resource::Image(Image { view, _cleanup: Rc::new(cleanup) })
        }
    }

    pub(super) fn write_descriptor(
        &self,
        write: vk::WriteDescriptorSet<'_>,
        resource: &Resource,
        cleanup: &mut Cleanup,
    ) {
        let device = &self.device;
        let update = |write: vk::WriteDescriptorSet<'_>| unsafe {
            device.update_descriptor_sets(&[write], &[])
        };
        let image = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        match resource {
            Resource::Buffer(buffer) => {
                let whole =
                    vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE);
                update(write.buffer_info(&[whole]));
            }
            Resource::TexelBuffer(buffer, format) => {
                let info = vk::BufferViewCreateInfo::default()
                    .buffer(buffer.handle)
                    .format(*format)
                    .range(vk::WHOLE_SIZE);
                let view = unsafe { device.create_buffer_view(&info, None) };
                update(
                    write.texel_buffer_view(&[cleanup.own(view, ash::Device::destroy_buffer_view)]),
                );
            }
            Resource::Image(Image { view, .. }) => {
                update(write.image_info(&[image.image_view(*view)]))
            }
            Resource::Sampler(filter) => {
                let levels = match filter {
                    Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
                    _ => vk::SamplerMipmapMode::LINEAR,
                };
                let info = vk::SamplerCreateInfo::default()
                    .mipmap_mode(levels)
                    .max_lod(vk::LOD_CLAMP_NONE)
                    .compare_enable(*filter == Filter::Less)
                    .compare_op(vk::CompareOp::LESS);
                let sampler = unsafe { device.create_sampler(&info, None) };
                let sampler = cleanup.own(sampler, ash::Device::destroy_sampler);
                update(write.image_info(&[image.sampler(sampler)]));
            }
        }
    }
}
