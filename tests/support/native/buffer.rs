//! Buffers that the host fills and reads back.

use std::{rc::Rc, slice};

use ash::vk;
use bytemuck::Pod;

use super::{Native, device::Cleanup};

/// A buffer for any use. Clones share it.
#[derive(Clone)]
pub struct Buffer {
    pub(super) handle: vk::Buffer,
    mapped: *mut u8,
    size: usize,
    _cleanup: Rc<Cleanup>,
}

impl Native {
    pub fn buffer<T: Pod>(&self, contents: &[T]) -> Buffer {
        let bytes: &[u8] = bytemuck::cast_slice(contents);
        let info = vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(
            vk::BufferUsageFlags::STORAGE_BUFFER
                | vk::BufferUsageFlags::UNIFORM_BUFFER
                | vk::BufferUsageFlags::VERTEX_BUFFER
                | vk::BufferUsageFlags::INDEX_BUFFER
                | vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER
                | vk::BufferUsageFlags::STORAGE_TEXEL_BUFFER
                | vk::BufferUsageFlags::TRANSFER_SRC
                | vk::BufferUsageFlags::TRANSFER_DST,
        );
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let (device, mut cleanup) = (&self.device, Cleanup::default());
        unsafe {
            let handle =
                cleanup.own(device.create_buffer(&info, None), ash::Device::destroy_buffer);
            let needs = device.get_buffer_memory_requirements(handle);
            let memory = self.allocate(needs, flags, &mut cleanup);
            device.bind_buffer_memory(handle, memory, 0).unwrap();
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap();
            mapped.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
            Buffer { handle, mapped: mapped.cast(), size: bytes.len(), _cleanup: Rc::new(cleanup) }
        }
    }
}

impl Buffer {
    pub fn read<T: Pod>(&self) -> Vec<T> {
        // Every submission waits for the device, so nothing else is using the memory.
        bytemuck::cast_slice(unsafe { slice::from_raw_parts(self.mapped, self.size) }).to_vec()
    }
}
