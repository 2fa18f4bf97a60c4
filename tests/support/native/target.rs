//! The color attachment, and the render pass that clears it.

use ash::vk;

use super::{Native, device::Cleanup};

/// By default one RGBA8 pixel, cleared to zeros.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// `R8G8B8A8_UNORM` or `R32G32B32A32_SFLOAT`.
    pub format: vk::Format,
    pub size: [u32; 2],
    pub layers: u32,
    pub clear: [f32; 4],
}

impl Default for Target {
    fn default() -> Self {
        Self { format: vk::Format::R8G8B8A8_UNORM, size: [1, 1], layers: 1, clear: [0.0; 4] }
    }
}

impl Target {
    pub(super) fn extent(self) -> vk::Extent2D {
        vk::Extent2D { width: self.size[0], height: self.size[1] }
    }

    pub(super) fn byte_count(self) -> usize {
        let pixel = match self.format {
            vk::Format::R8G8B8A8_UNORM => 4,
            vk::Format::R32G32B32A32_SFLOAT => 16,
            other => panic!("cannot read back {other:?}"),
        };
        (pixel * self.size[0] * self.size[1] * self.layers) as usize
    }
}

pub(super) struct Attachment {
    pub image: vk::Image,
    pub render_pass: vk::RenderPass,
    pub framebuffer: vk::Framebuffer,
}

impl Native {
    pub(super) fn attachment(&self, target: Target, cleanup: &mut Cleanup) -> Attachment {
        let device = &self.device;
        let render_pass = self.render_pass(target.format, cleanup);
        unsafe {
            let info = vk::ImageCreateInfo::default()
                .image_type(vk::ImageType::TYPE_2D)
                .format(target.format)
                .extent(target.extent().into())
                .mip_levels(1)
                .array_layers(target.layers)
                .samples(vk::SampleCountFlags::TYPE_1)
                .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
            let image = cleanup.own(device.create_image(&info, None), ash::Device::destroy_image);
            let needs = device.get_image_memory_requirements(image);
            let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, cleanup);
            device.bind_image_memory(image, memory, 0).unwrap();

            let all_layers = vk::ImageSubresourceRange::default()
                .aspect_mask(vk::ImageAspectFlags::COLOR)
                .level_count(1)
                .layer_count(target.layers);
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D_ARRAY)
                .format(target.format)
                .subresource_range(all_layers);
            let view = device.create_image_view(&info, None);
            let views = [cleanup.own(view, ash::Device::destroy_image_view)];

            let info = vk::FramebufferCreateInfo::default()
                .render_pass(render_pass)
                .attachments(&views)
                .width(target.size[0])
                .height(target.size[1])
                .layers(target.layers);
            let framebuffer = device.create_framebuffer(&info, None);
            let framebuffer = cleanup.own(framebuffer, ash::Device::destroy_framebuffer);
            Attachment { image, render_pass, framebuffer }
        }
    }

    fn render_pass(&self, format: vk::Format, cleanup: &mut Cleanup) -> vk::RenderPass {
        let attachments = [vk::AttachmentDescription::default()
            .format(format)
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::STORE)
            .final_layout(vk::ImageLayout::TRANSFER_SRC_OPTIMAL)];
        let colors =
            [vk::AttachmentReference::default().layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)];
        let subpasses = [vk::SubpassDescription::default().color_attachments(&colors)];
        let info =
            vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        let render_pass = unsafe { self.device.create_render_pass(&info, None) };
        cleanup.own(render_pass, ash::Device::destroy_render_pass)
    }
}
