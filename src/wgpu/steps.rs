//! Drawing with tessellation or geometry stages: dispatches before the render pass, and one
//! indirect draw in it.

use std::{ops::Range, sync::Arc};

use wgpu::{
    BindGroupLayout, Buffer, BufferAddress, BufferUsages, CommandEncoder, ComputePass,
    DynamicOffset, RenderPass,
};

use super::{
    Binder, Bound,
    binder::{PipelineBindings, StepBuffers},
    storage_range::StorageRange,
};
use crate::{
    Error, ErrorKind, Result,
    reflection::{IndexData, Steps},
};

/// The compute pipelines that run before a draw.
#[derive(Debug)]
pub(super) struct StepPipelines {
    pub(super) steps: Steps,
    pub(super) pipelines: Vec<wgpu::ComputePipeline>,
    /// The layout of the added group, in which they can write the scratch buffer.
    pub(super) group: BindGroupLayout,
}

/// The arguments of a draw, as wgpu's methods of these names take them.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are wgpu's parameters")]
pub enum DrawCall<'a> {
    /// `draw`
    Direct { vertices: Range<u32>, instances: Range<u32> },
    /// `draw_indexed`
    Indexed { indices: Range<u32>, base_vertex: i32, instances: Range<u32> },
    /// `draw_indirect`. The buffer needs `BufferUsages::COPY_SRC`.
    Indirect { buffer: &'a Buffer, offset: BufferAddress },
    /// `draw_indexed_indirect`. The buffer needs `BufferUsages::COPY_SRC`.
    IndexedIndirect { buffer: &'a Buffer, offset: BufferAddress },
}

/// What a [`Binder`] made for a pipeline with tessellation or geometry stages. It owns a scratch
/// buffer, and is kept between frames.
///
/// It holds the results of one [`prepare`](Self::prepare) at a time, so each draw of a render pass
/// needs its own.
#[derive(Debug)]
pub struct BoundSteps {
    pipeline: Arc<PipelineBindings>,
    steps: Arc<StepPipelines>,
    for_dispatches: Bound,
    for_draw: Bound,
    scratch: Buffer,
    capacity: u32,
    /// With the number of indices.
    indices: Option<(IndexData, u64)>,
}

impl Binder<'_> {
    /// Like [`finish`](Self::finish), for a pipeline with tessellation or geometry stages.
    ///
    /// `capacity` is the most vertices or indices that a draw will have in all its instances. The
    /// size of the scratch buffer follows from it.
    pub fn finish_steps(self, capacity: u32) -> Result<BoundSteps> {
        let pipeline = Arc::clone(self.pipeline);
        let Some(steps) = pipeline.steps.clone() else {
            let message = "the pipeline has no tessellation or geometry stage";
            return Err(Error::new(ErrorKind::Binding, message).note("call `finish` instead"));
        };
        let (mut range, mut indices) = (pipeline.shared.empty(), None);
        if let Some((slice, format)) = self.index_buffer {
            let size = u64::from(format.byte_size());
            if !slice.offset().is_multiple_of(size) {
                let message = format!("the index buffer starts at byte {}", slice.offset());
                return Err(Error::new(ErrorKind::Binding, message)
                    .note(format!("start it at a multiple of {size}")));
            }
            if slice.size() > 0 {
                range = StorageRange::around(slice, "the index buffer", &pipeline.limits)?;
            }
            indices = Some((IndexData { format, offset: range.skipped }, slice.size() / size));
        }

        let scratch = create_scratch(&pipeline, &steps.steps, capacity)?;
        let whole = StorageRange::new(scratch.clone(), 0, scratch.size());
        let buffers = StepBuffers { scratch: whole, indices: range };
        let for_dispatches = self.clone().bind(Some(&buffers), Some(&steps.group))?;
        let for_draw = self.bind(Some(&buffers), None)?;
        Ok(BoundSteps { pipeline, steps, for_dispatches, for_draw, scratch, capacity, indices })
    }
}

fn create_scratch(pipeline: &PipelineBindings, steps: &Steps, capacity: u32) -> Result<Buffer> {
    let size = steps.scratch_bytes(capacity)?;
    let limit =
        pipeline.limits.max_storage_buffer_binding_size.min(pipeline.limits.max_buffer_size);
    if size > limit {
        let message = format!(
            "a capacity of {capacity} needs a scratch buffer of {size} bytes, and the device allows \
             {limit}"
        );
        return Err(Error::new(ErrorKind::Limit, message).note(
            "split the draw, or raise `Limits::max_storage_buffer_binding_size` and \
             `max_buffer_size`",
        ));
    }
    let copies = BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
    Ok(pipeline.shared.create(
        "scratch",
        size,
        BufferUsages::STORAGE | BufferUsages::INDIRECT | copies,
    ))
}

impl BoundSteps {
    /// Records the dispatches for `call`. The render pass with the [`draw`](Self::draw) comes later.
    ///
    /// `set_groups` sets the shaders' own bind groups and immediates, and the `offsets` are for the
    /// dynamic entries of a shared group.
    ///
    /// A draw past the capacity is an error. An indirect one is skipped instead, and leaves the
    /// capacity that it needs in the [`scratch`](Self::scratch) buffer.
    pub fn prepare(
        &self,
        encoder: &mut CommandEncoder,
        call: DrawCall<'_>,
        offsets: &[DynamicOffset],
        mut set_groups: impl FnMut(&mut ComputePass<'_>),
    ) -> Result<()> {
        self.write_header(encoder, call)?;
        let label = self.pipeline.label.as_deref();
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes: None });
        let StepPipelines { steps, pipelines, .. } = &*self.steps;
        for (pipeline, [x, y, z]) in pipelines.iter().zip(steps.workgroups(self.capacity)) {
            pass.set_pipeline(pipeline);
            set_groups(&mut pass);
            self.for_dispatches.set_compute(&mut pass, offsets);
            pass.dispatch_workgroups(x, y, z);
        }
        Ok(())
    }

    /// Draws what was last prepared. The pipeline and the shaders' own bind groups must be set.
    pub fn draw(&self, pass: &mut RenderPass<'_>, offsets: &[DynamicOffset]) {
        self.for_draw.set(pass, offsets);
        pass.draw_indirect(&self.scratch, Steps::DRAW_OFFSET.into());
    }

    /// The scratch buffer, from which [`Steps::NEEDED_CAPACITY_OFFSET`] can be copied.
    pub fn scratch(&self) -> &Buffer {
        &self.scratch
    }

    /// By copies, which keep their order among the commands as a write to the queue would not.
    fn write_header(&self, encoder: &mut CommandEncoder, call: DrawCall<'_>) -> Result<()> {
        let (arguments, indices, indirect) = match call {
            DrawCall::Direct { vertices, instances } => {
                let [count, instance_count] = self.counts(&vertices, &instances)?;
                ([count, instance_count, vertices.start, instances.start, 0], None, None)
            }
            DrawCall::Indexed { indices, base_vertex, instances } => {
                let [count, instance_count] = self.counts(&indices, &instances)?;
                let base = base_vertex.cast_unsigned();
                let arguments = [count, instance_count, indices.start, base, instances.start];
                (arguments, Some(self.index_data(indices.end)?), None)
            }
            DrawCall::Indirect { buffer, offset } => ([0; 5], None, Some((buffer, offset, 16))),
            DrawCall::IndexedIndirect { buffer, offset } => {
                ([0; 5], Some(self.index_data(0)?), Some((buffer, offset, 20)))
            }
        };
        indirect.map_or(Ok(()), |(buffer, offset, size)| check_arguments(buffer, offset, size))?;

        let header = Steps::header(arguments, indices, self.capacity);
        let bytes = header.into_iter().flat_map(u32::to_le_bytes).collect();
        self.pipeline.shared.uniform(bytes).copy_to_start(encoder, &self.scratch);
        if let Some((buffer, offset, size)) = indirect {
            encoder.copy_buffer_to_buffer(buffer, offset, &self.scratch, 0, size);
        }
        Ok(())
    }

    /// The lengths of both ranges, if the capacity holds them.
    fn counts(&self, vertices: &Range<u32>, instances: &Range<u32>) -> Result<[u32; 2]> {
        let counts = [vertices, instances].map(|range| range.end.saturating_sub(range.start));
        let needed = u64::from(counts[0]) * u64::from(counts[1]);
        if needed > u64::from(self.capacity) {
            let message = format!(
                "the draw has {needed} vertices in all its instances, and the capacity is {}",
                self.capacity
            );
            return Err(Error::new(ErrorKind::Limit, message)
                .note("give `finish_steps` a larger capacity, or split the draw"));
        }
        Ok(counts)
    }

    /// Where the indices are, if there are at least `needed`.
    fn index_data(&self, needed: u32) -> Result<IndexData> {
        match self.indices {
            Some((data, count)) if u64::from(needed) <= count => Ok(data),
            Some((_, count)) => Err(Error::new(
                ErrorKind::Binding,
                format!("the draw needs {needed} indices, and the index buffer has {count}"),
            )),
            None => Err(Error::new(ErrorKind::Binding, "an indexed draw has no index buffer")
                .note("add `.index_buffer(slice, format)` to the binder")),
        }
    }
}

fn check_arguments(buffer: &Buffer, offset: BufferAddress, size: u64) -> Result<()> {
    let way_out = if !buffer.usage().contains(BufferUsages::COPY_SRC) {
        "add `BufferUsages::COPY_SRC` to their buffer's usage".to_owned()
    } else if !offset.is_multiple_of(4) || offset.saturating_add(size) > buffer.size() {
        format!("they are {size} bytes, at a multiple of 4 in a buffer of {}", buffer.size())
    } else {
        return Ok(());
    };
    let message = format!("the draw's arguments cannot be copied from byte {offset}");
    Err(Error::new(ErrorKind::Binding, message).note(way_out))
}
