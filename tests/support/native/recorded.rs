//! Records a draw once, to submit it any number of times.

use std::time::{Duration, Instant};

use ash::vk;
use bytemuck::Pod;

use super::{
    Draw, Native,
    device::{Cleanup, assert_layer_is_silent},
};

pub struct Recorded {
    commands: vk::CommandBuffer,
    image: vk::Image,
    _cleanup: Cleanup,
    /// Keeps the buffers alive.
    draw: Draw,
}

impl Native {
    /// Records a draw, and runs it once.
    pub fn draw(&self, draw: &Draw) -> Recorded {
        let recorded = self.record(draw);
        recorded.submit();
        recorded
    }

    pub fn record(&self, draw: &Draw) -> Recorded {
        let (device, mut cleanup) = (&self.device, Cleanup::default());
        let attachment = self.attachment(draw.target, &mut cleanup);
        let (layout, sets) = self.bind(&draw.bindings, &mut cleanup);
        let pipeline = self.pipeline(draw, layout, attachment.render_pass, &mut cleanup);
        let clear = [vk::ClearValue { color: vk::ClearColorValue { float32: draw.target.clear } }];
        let pass = vk::RenderPassBeginInfo::default()
            .render_pass(attachment.render_pass)
            .framebuffer(attachment.framebuffer)
            .render_area(draw.target.extent().into())
            .clear_values(&clear);
        let commands = self.commands(&mut cleanup, |commands| unsafe {
            let graphics = vk::PipelineBindPoint::GRAPHICS;
            device.cmd_begin_render_pass(commands, &pass, vk::SubpassContents::INLINE);
            device.cmd_bind_pipeline(commands, graphics, pipeline);
            for (index, set) in (0..).zip(sets) {
                device.cmd_bind_descriptor_sets(commands, graphics, layout, index, &[set], &[]);
            }
            for (slot, each) in (0..).zip(&draw.vertex_buffers) {
                device.cmd_bind_vertex_buffers(commands, slot, &[each.buffer.handle], &[0]);
            }
            let (first, count) = (draw.vertices.start, draw.vertices.len() as u32);
            let (first_instance, instances) = (draw.instances.start, draw.instances.len() as u32);
            if let Some(indices) = &draw.indices {
                device.cmd_bind_index_buffer(commands, indices.buffer.handle, 0, indices.ty);
                let base = indices.base_vertex;
                device.cmd_draw_indexed(commands, count, instances, first, base, first_instance);
            } else {
                device.cmd_draw(commands, count, instances, first, first_instance);
            }
            device.cmd_end_render_pass(commands);
        });
        Recorded { commands, image: attachment.image, _cleanup: cleanup, draw: draw.clone() }
    }

    /// A command buffer whose writes are visible to the host and to later commands.
    pub(super) fn commands(
        &self,
        cleanup: &mut Cleanup,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> vk::CommandBuffer {
        let device = &self.device;
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let later = all | vk::PipelineStageFlags::HOST;
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family);
            let pool = device.create_command_pool(&info, None);
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(cleanup.own(pool, ash::Device::destroy_command_pool))
                .command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).unwrap()[0];
            device.begin_command_buffer(commands, &Default::default()).unwrap();
            record(commands);
            let flags = vk::DependencyFlags::empty();
            device.cmd_pipeline_barrier(commands, all, later, flags, &[barrier], &[], &[]);
            device.end_command_buffer(commands).unwrap();
            assert_layer_is_silent();
            commands
        }
    }

    pub(super) fn run(&self, commands: vk::CommandBuffer) -> Duration {
        let commands = [commands];
        let submission = vk::SubmitInfo::default().command_buffers(&commands);
        let queue = self.queue.lock().unwrap();
        let start = Instant::now();
        let outcome = unsafe {
            (self.device.queue_submit(*queue, &[submission], vk::Fence::null()))
                .and_then(|()| self.device.queue_wait_idle(*queue))
        };
        let time = start.elapsed();
        // A failure must not poison the lock for other tests.
        drop(queue);
        assert_layer_is_silent();
        outcome.unwrap();
        time
    }
}

impl Recorded {
    /// Runs the draw, and returns the time from its submission to its end.
    pub fn submit(&self) -> Duration {
        Native::get().run(self.commands)
    }

    /// What the last submission drew: layer by layer, and row by row from the top.
    pub fn pixels<T: Pod>(&self) -> Vec<T> {
        let (native, target) = (Native::get(), self.draw.target);
        let buffer = native.buffer(&vec![0_u8; target.byte_count()]);
        let all_layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(target.layers);
        let region = vk::BufferImageCopy::default()
            .image_subresource(all_layers)
            .image_extent(target.extent().into());
        let mut cleanup = Cleanup::default();
        native.run(native.commands(&mut cleanup, |commands| unsafe {
            let (image, layout) = (self.image, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
            native.device.cmd_copy_image_to_buffer(
                commands,
                image,
                layout,
                buffer.handle,
                &[region],
            );
        }));
        buffer.read()
    }
}
