//! The dispatches and the draw of a pipeline with tessellation or geometry stages.

use naga::ResourceBinding;
use wgpu_types::{IndexFormat, PrimitiveTopology};

use crate::{Error, ErrorKind, Result};

/// How a host draws with a pipeline whose tessellation or geometry stages are emulated.
///
/// Every size follows from a *capacity* that the host chooses: at least the draw's vertices or
/// indices times its instances.
///
/// 1. Make a scratch buffer of [`scratch_bytes`](Self::scratch_bytes), and write the
///    [`header`](Self::header) at its start.
/// 2. Run each compute stage with its [`workgroups`](Self::workgroups), one after the other.
/// 3. Draw indirectly and without indices, with the arguments at
///    [`DRAW_OFFSET`](Self::DRAW_OFFSET) of the scratch buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Steps {
    /// The group of the two buffers.
    pub group: u32,
    /// The scratch buffer, which the compute stages write and the vertex stage reads.
    pub scratch_binding: u32,
    /// The index buffer, as a read-only storage buffer. Without indices, any buffer will do.
    pub index_binding: u32,
    /// The capacity divided by this, rounded down, is the most input primitives.
    pub vertices_per_primitive: u32,
    /// The bytes of the scratch buffer at a capacity of 0.
    pub fixed_bytes: u32,
    /// Its further bytes for each unit of capacity.
    pub bytes_per_vertex: u32,
    /// Its further bytes for each input primitive.
    pub bytes_per_primitive: u32,
    /// Past this capacity, the scratch buffer or the final draw could not be counted in 32 bits.
    pub max_capacity: u32,
    /// One for each compute stage of the reflection, in order.
    pub dispatches: Vec<Dispatch>,
    /// The topology of the final draw.
    pub topology: PrimitiveTopology,
}

/// How many workgroups a step needs: its count of what it runs `per`, times `work`, divided by
/// `work_per_workgroup` and rounded up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Dispatch {
    /// What is counted.
    pub per: Per,
    /// The work for each of those.
    pub work: u32,
    /// The work that one workgroup does.
    pub work_per_workgroup: u32,
}

/// What the size of a [`Dispatch`] depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub enum Per {
    /// Nothing: the count is 1.
    Draw,
    /// The capacity.
    Vertex,
    /// The most input primitives.
    Primitive,
}

/// Where the indices of a draw are, in what is bound for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexData {
    /// Their type. In strips, its largest value restarts the strip.
    pub format: IndexFormat,
    /// The bytes before index 0.
    pub offset: u32,
}

impl Steps {
    /// The byte of the scratch buffer at which the arguments of the final draw are.
    pub const DRAW_OFFSET: u32 = 32;

    /// The byte of the scratch buffer at which the steps leave a `u32`: 0, or the capacity that the
    /// draw would have needed. Such a draw is skipped. Only an indirect one can be too large
    /// without the host knowing.
    pub const NEEDED_CAPACITY_OFFSET: u32 = 48;

    /// More workgroups than this are dispatched in several rows of this length.
    pub const WORKGROUPS_PER_ROW: u32 = 65_535;

    /// Where the scratch buffer is bound.
    pub fn scratch(&self) -> ResourceBinding {
        ResourceBinding { group: self.group, binding: self.scratch_binding }
    }

    /// Where the index buffer is bound.
    pub fn indices(&self) -> ResourceBinding {
        ResourceBinding { group: self.group, binding: self.index_binding }
    }

    /// The size of the scratch buffer. Fails past [`max_capacity`](Self::max_capacity).
    pub fn scratch_bytes(&self, capacity: u32) -> Result<u64> {
        if capacity > self.max_capacity {
            let message = format!(
                "a draw has {capacity} vertices in all its instances, and this pipeline can take {}",
                self.max_capacity
            );
            return Err(Error::new(ErrorKind::Limit, message).note("split it into several draws"));
        }
        let vertices = u64::from(capacity) * u64::from(self.bytes_per_vertex);
        let primitives = self.count(Per::Primitive, capacity) * u64::from(self.bytes_per_primitive);
        Ok(vertices.saturating_add(primitives).saturating_add(self.fixed_bytes.into()))
    }

    /// What to dispatch each compute stage with.
    pub fn workgroups(&self, capacity: u32) -> impl Iterator<Item = [u32; 3]> {
        self.dispatches.iter().map(move |dispatch| {
            let work = self.count(dispatch.per, capacity) * u64::from(dispatch.work);
            let (all, row) = (
                work.div_ceil(dispatch.work_per_workgroup.max(1).into()),
                Self::WORKGROUPS_PER_ROW.into(),
            );
            [all.min(row) as u32, all.div_ceil(row) as u32, 1]
        })
    }

    /// The first words of the scratch buffer.
    ///
    /// `arguments` are those of an indirect draw: with `indices` five words, and else four and any
    /// other. If they are in a buffer already, copy them over the start of the header.
    pub fn header(arguments: [u32; 5], indices: Option<IndexData>, capacity: u32) -> [u32; 8] {
        let [a, b, c, d, e] = arguments;
        let (size, offset) = indices.map_or((0, 0), |each| (each.format.byte_size(), each.offset));
        [a, b, c, d, e, size, offset, capacity]
    }

    fn count(&self, per: Per, capacity: u32) -> u64 {
        match per {
            Per::Draw => 1,
            Per::Vertex => capacity.into(),
            Per::Primitive => (capacity / self.vertices_per_primitive.max(1)).into(),
        }
    }
}
