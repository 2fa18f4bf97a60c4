//! The few buffers that all of a pipeline's [`Bound`](super::Bound)s share, so that binding a mesh
//! makes none.

use std::{
    collections::HashMap,
    sync::{Mutex, OnceLock, PoisonError},
};

use wgpu::{Buffer, BufferDescriptor, BufferUsages, Device};

use super::storage_range::StorageRange;

/// Each new block of parameters is twice as large as the last, between these sizes.
const FIRST_BLOCK: u64 = 4 << 10;
const LARGEST_BLOCK: u64 = 1 << 20;

#[derive(Debug)]
pub(super) struct SharedBuffers {
    device: Device,
    alignment: u64,
    zeros: OnceLock<Buffer>,
    /// The block that is being filled. A full one lives as long as a bind group holds it.
    block: Mutex<Option<Block>>,
}

/// A uniform buffer that holds many sets of parameters. Each is written once, and never changes.
#[derive(Debug)]
struct Block {
    buffer: Buffer,
    used: u64,
    offsets: HashMap<Vec<u8>, u64>,
}

impl SharedBuffers {
    pub(super) fn new(device: &Device) -> Self {
        let alignment = device.limits().min_uniform_buffer_offset_alignment.into();
        Self { device: device.clone(), alignment, zeros: OnceLock::new(), block: Mutex::default() }
    }

    /// What stands in for an empty or missing vertex buffer.
    pub(super) fn empty(&self) -> StorageRange {
        let create = || self.create("empty vertex buffer", 4, BufferUsages::STORAGE);
        StorageRange::empty(self.zeros.get_or_init(create).clone())
    }

    /// A uniform buffer with `bytes`, whose length is a multiple of 4.
    pub(super) fn uniform(&self, bytes: Vec<u8>) -> StorageRange {
        let size = bytes.len() as u64;
        let mut current = self.block.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(block) = &*current
            && let Some(&offset) = block.offsets.get(&bytes)
        {
            return StorageRange::new(block.buffer.clone(), offset, size);
        }

        let full = current.take_if(|block| block.used + size > block.buffer.size());
        let block = current.get_or_insert_with(|| {
            let wanted = full.map_or(FIRST_BLOCK, |full| LARGEST_BLOCK.min(2 * full.buffer.size()));
            let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
            let buffer = self.create("runtime parameters", wanted.max(size), usage);
            Block { buffer, used: 0, offsets: HashMap::new() }
        });
        let offset = block.used;
        // The queue does this before any commands that are submitted later.
        self.device.queue().write_buffer(&block.buffer, offset, &bytes);
        block.used = (offset + size).next_multiple_of(self.alignment);
        block.offsets.insert(bytes, offset);
        StorageRange::new(block.buffer.clone(), offset, size)
    }

    pub(super) fn create(&self, label: &str, size: u64, usage: BufferUsages) -> Buffer {
        let label = Some(label);
        self.device.create_buffer(&BufferDescriptor {
            label,
            size,
            usage,
            mapped_at_creation: false,
        })
    }
}
