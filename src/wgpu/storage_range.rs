//! A slice of a vertex or index buffer as a storage binding, which has stricter rules.

use wgpu::{Buffer, BufferBinding, BufferSize, BufferSlice, BufferUsages, CommandEncoder, Limits};

use crate::{Error, ErrorKind, Result};

/// The part of a buffer that is bound as a storage or uniform buffer.
#[derive(Clone)]
pub(super) struct StorageRange {
    buffer: Buffer,
    start: u64,
    pub(super) size: u64,
    /// The bytes from `start` to the slice that was asked for.
    pub(super) skipped: u32,
}

impl StorageRange {
    /// An empty slice. No binding can be empty, so this one has a word of `zeros`, and skips it.
    pub(super) fn empty(zeros: Buffer) -> Self {
        Self { buffer: zeros, start: 0, size: 4, skipped: 4 }
    }

    pub(super) fn new(buffer: Buffer, start: u64, size: u64) -> Self {
        Self { buffer, start, size, skipped: 0 }
    }

    /// The smallest storage binding that holds `slice`, which errors call `name`.
    pub(super) fn around(slice: BufferSlice<'_>, name: &str, limits: &Limits) -> Result<Self> {
        let refuse = |kind, problem: String, way_out: &str| {
            Err(Error::new(kind, format!("{name} {problem}")).note(way_out))
        };
        let (buffer, offset) = (slice.buffer(), slice.offset());
        if !buffer.usage().contains(BufferUsages::STORAGE) {
            let problem = "is pulled, but cannot be bound as a storage buffer".into();
            return refuse(ErrorKind::Binding, problem, "add `BufferUsages::STORAGE` to its usage");
        }
        let end = (offset + slice.size()).next_multiple_of(4);
        if end > buffer.size() {
            let problem = format!("is read in whole words, but has only {} bytes", buffer.size());
            return refuse(ErrorKind::Binding, problem, &format!("pad the buffer to {end} bytes"));
        }
        let alignment = u64::from(limits.min_storage_buffer_offset_alignment);
        let skipped = offset.checked_rem(alignment).unwrap_or(0);
        let (start, limit) = (offset - skipped, limits.max_storage_buffer_binding_size);
        let size = end - start;
        if size > limit {
            let problem = format!("needs a binding of {size} bytes, and the device allows {limit}");
            let way_out =
                "give a shorter slice, or raise `Limits::max_storage_buffer_binding_size`";
            return refuse(ErrorKind::Limit, problem, way_out);
        }
        Ok(Self { buffer: buffer.clone(), start, size, skipped: skipped as u32 })
    }

    pub(super) fn copy_to_start(&self, encoder: &mut CommandEncoder, destination: &Buffer) {
        encoder.copy_buffer_to_buffer(&self.buffer, self.start, destination, 0, self.size);
    }

    pub(super) fn binding(&self) -> BufferBinding<'_> {
        BufferBinding { buffer: &self.buffer, offset: self.start, size: BufferSize::new(self.size) }
    }
}
