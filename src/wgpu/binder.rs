//! Binding what a pipeline needs beyond its shaders' own bind groups, in the same way on all routes.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use naga::ResourceBinding;
use wgpu::{
    BindGroup, BindGroupEntry, BindGroupLayout, BindingResource, Buffer, BufferSlice, BufferUsages,
    Device, DynamicOffset, IndexFormat, Label, Limits, util::RenderEncoder,
};

use super::{
    DevicePipeline, Prepared,
    additions::{AddedBuffer, Additions, Content},
    shared_buffers::SharedBuffers,
    steps::StepPipelines,
    storage_range::StorageRange,
};
use crate::{
    Error, ErrorKind, Reflection, Result, VertexBuffer,
    passes::parameters::{self, Parameter, Placement, Values},
    reflection::Parameters,
};

/// What must be bound for a pipeline, and the objects to bind it with.
#[derive(Debug)]
pub(super) struct PipelineBindings {
    pub(super) reflection: Reflection,
    additions: Additions,
    /// The layouts that wgpu knows, whose buffers go to `set_vertex_buffer`.
    vertex_buffers: Vec<VertexBuffer>,
    group: Option<AddedGroup>,
    device: Device,
    pub(super) limits: Limits,
    pub(super) label: Option<String>,
    pub(super) shared: SharedBuffers,
    pub(super) steps: Option<Arc<StepPipelines>>,
}

/// What is bound for emulated stages.
pub(super) struct StepBuffers {
    pub(super) scratch: StorageRange,
    pub(super) indices: StorageRange,
}

/// The group that the additions are in, or would be.
#[derive(Debug)]
struct AddedGroup {
    layout: BindGroupLayout,
    /// Those of the shaders' own entries too.
    bindings: Vec<u32>,
}

impl PipelineBindings {
    pub(super) fn new<T>(
        device: &Device,
        label: Label<'_>,
        prepared: Prepared<T>,
        layouts: &[Option<BindGroupLayout>],
        steps: Option<StepPipelines>,
    ) -> Self {
        let Prepared { reflection, layout, additions, vertex_buffers, .. } = prepared;
        let bindings = layout.group(additions.group).iter().map(|entry| entry.binding).collect();
        let layout = layouts.get(additions.group as usize).cloned().flatten();
        Self {
            reflection,
            additions,
            vertex_buffers,
            group: layout.map(|layout| AddedGroup { layout, bindings }),
            device: device.clone(),
            limits: device.limits(),
            label: label.map(str::to_owned),
            shared: SharedBuffers::new(device),
            steps: steps.map(Arc::new),
        }
    }

    pub(super) fn added_group(&self) -> Option<u32> {
        self.group.as_ref().map(|_| self.additions.group)
    }

    fn has_parameter(&self, parameter: &Parameter) -> bool {
        let mut fields = self.additions.parameters.iter().flat_map(|all| all.layout.fields());
        fields.any(|field| field.parameter == *parameter)
    }
}

/// Collects the vertex buffers and runtime parameters of a draw or dispatch.
#[derive(Clone, Debug)]
#[must_use]
pub struct Binder<'a> {
    pub(super) pipeline: &'a Arc<PipelineBindings>,
    pub(super) index_buffer: Option<(BufferSlice<'a>, IndexFormat)>,
    vertex_buffers: BTreeMap<u32, BufferSlice<'a>>,
    pass_buffers: BTreeMap<&'a str, BufferSlice<'a>>,
    entries: Vec<BindGroupEntry<'a>>,
    values: Values,
}

/// What a [`Binder`] made. Like a bind group, it is made once and set in many passes.
///
/// It serves every pipeline with the same vertex layouts and the same kind of fetch, whatever their
/// shaders read.
#[derive(Clone, Debug)]
pub struct Bound {
    group: Option<(u32, BindGroup)>,
    immediates: Option<(u32, Vec<u8>)>,
    vertex_buffers: Vec<(u32, Buffer, Range<u64>)>,
}

impl<'a> Binder<'a> {
    pub(super) fn new(pipeline: &'a Arc<PipelineBindings>) -> Self {
        let (vertex_buffers, pass_buffers, entries, values) = Default::default();
        Self { pipeline, index_buffer: None, vertex_buffers, pass_buffers, entries, values }
    }

    /// Takes what `set_vertex_buffer` takes. A buffer that is pulled needs `BufferUsages::STORAGE`.
    ///
    /// A slot that the shader does not read may be left out, unless another pipeline reads it.
    pub fn vertex_buffer(mut self, slot: u32, slice: BufferSlice<'a>) -> Self {
        self.vertex_buffers.insert(slot, slice);
        self
    }

    /// Takes what `set_index_buffer` takes, for a pipeline with tessellation or geometry stages. The
    /// buffer needs `BufferUsages::STORAGE`.
    pub fn index_buffer(self, slice: BufferSlice<'a>, format: IndexFormat) -> Self {
        Self { index_buffer: Some((slice, format)), ..self }
    }

    /// Gives the storage buffer that a user's pass has [added](crate::Stage::add_buffer) as `name`.
    pub fn pass_buffer(mut self, name: &'a str, slice: BufferSlice<'a>) -> Self {
        self.pass_buffers.insert(name, slice);
        self
    }

    /// Gives the runtime parameters, except those of the buffers that are given here.
    pub fn values(self, values: Values) -> Self {
        Self { values, ..self }
    }

    /// Gives the caller's own entries of a group that is shared with the additions.
    pub fn entries(mut self, entries: &[BindGroupEntry<'a>]) -> Self {
        self.entries.extend_from_slice(entries);
        self
    }

    /// Makes the bind group, if the pipeline needs one.
    pub fn finish(self) -> Result<Bound> {
        if self.index_buffer.is_some() && self.pipeline.steps.is_none() {
            let message = "only a pipeline with tessellation or geometry stages binds its indices";
            return Err(Error::new(ErrorKind::Binding, message).note("call `set_index_buffer`"));
        }
        self.bind(None, None)
    }

    /// `layout` takes the place of the added group's own.
    pub(super) fn bind(
        mut self,
        step_buffers: Option<&StepBuffers>,
        layout: Option<&BindGroupLayout>,
    ) -> Result<Bound> {
        let PipelineBindings { additions, shared, .. } = &**self.pipeline;
        let vertex_buffers = self.fetched_buffers()?;
        let mut values = self.take_values();
        let mut added = Vec::with_capacity(additions.buffers.len());
        for (&binding, buffer) in &additions.buffers {
            let range = match (&buffer.content, step_buffers) {
                (Content::Parameters, _) => continue,
                (&Content::Vertices(slot), _) => self.pulled_buffer(slot)?,
                (Content::Pass(name), _) => self.named_buffer(name, buffer)?,
                (Content::Scratch, Some(buffers)) => buffers.scratch.clone(),
                (Content::Indices, Some(buffers)) => buffers.indices.clone(),
                (Content::Scratch | Content::Indices, None) => {
                    let message = "the pipeline has a tessellation or geometry stage";
                    return Err(
                        Error::new(ErrorKind::Binding, message).note("call `finish_steps` instead")
                    );
                }
            };
            // Only MSL reads the sizes.
            let size = u32::try_from(range.size).unwrap_or(u32::MAX);
            values = match buffer.content {
                Content::Vertices(slot) => {
                    values.vertex_buffer_offset(slot, range.skipped).vertex_buffer_size(slot, size)
                }
                _ => values.buffer_size(ResourceBinding { group: additions.group, binding }, size),
            };
            added.push((binding, range));
        }

        let mut immediates = None;
        if let Some(Parameters { placement, layout }) = &additions.parameters {
            let mut bytes = layout.bytes(&values)?;
            match *placement {
                Placement::Immediates { offset } => immediates = Some((offset, bytes)),
                Placement::Uniform { binding, .. } => {
                    if let Some(buffer) = additions.buffers.get(&binding) {
                        bytes.resize(buffer.min_size as usize, 0);
                        added.push((binding, shared.uniform(bytes)));
                    }
                }
            }
        }
        Ok(Bound { group: self.create_group(&added, layout)?, immediates, vertex_buffers })
    }

    /// The caller's values, and neutral ones for what only another pipeline may read.
    fn take_values(&mut self) -> Values {
        let mut values = std::mem::take(&mut self.values);
        for parameter in &self.pipeline.additions.unread_parameters {
            let mut alone = parameters::Layout::default();
            alone.add(parameter.clone());
            values = match *parameter {
                _ if alone.bytes(&values).is_ok() => values,
                Parameter::ClipPlanes => values.clip_planes(u32::MAX),
                Parameter::VertexBufferOffset { buffer } => values.vertex_buffer_offset(buffer, 0),
                _ => values.depth_range(0.0, 1.0),
            };
        }
        values
    }

    /// The slice for `slot`, which must be there if the shader `reads` it.
    fn slice(&self, slot: u32, reads: bool) -> Result<Option<BufferSlice<'a>>> {
        let refuse = |problem: String, way_out: String| {
            let message = format!("vertex buffer {slot} {problem}");
            Err(Error::new(ErrorKind::Binding, message).note(way_out))
        };
        match self.vertex_buffers.get(&slot) {
            None if reads => {
                refuse("was not given".into(), format!("add `.vertex_buffer({slot}, slice)`"))
            }
            Some(slice) if !slice.offset().is_multiple_of(4) => refuse(
                format!("starts at byte {}", slice.offset()),
                "start it at a multiple of 4".into(),
            ),
            slice => Ok(slice.copied()),
        }
    }

    /// What goes to `set_vertex_buffer`.
    fn fetched_buffers(&self) -> Result<Vec<(u32, Buffer, Range<u64>)>> {
        let mut fetched = Vec::new();
        for (slot, layout) in (0..).zip(&self.pipeline.vertex_buffers) {
            let Some(slice) = self.slice(slot, !layout.attributes.is_empty())? else { continue };
            if !slice.buffer().usage().contains(BufferUsages::VERTEX) {
                let message = format!("vertex buffer {slot} goes to `set_vertex_buffer`");
                return Err(Error::new(ErrorKind::Binding, message)
                    .note("add `BufferUsages::VERTEX` to its usage, or use `Fetch::Pulled`"));
            }
            let range = slice.offset()..slice.offset() + slice.size();
            fetched.push((slot, slice.buffer().clone(), range));
        }
        Ok(fetched)
    }

    fn pulled_buffer(&self, slot: u32) -> Result<StorageRange> {
        let pipeline = self.pipeline;
        let reads = pipeline.reflection.vertex_buffers.iter().any(|each| each.index == slot);
        let Some(slice) = self.slice(slot, reads)?.filter(|slice| slice.size() > 0) else {
            return Ok(pipeline.shared.empty());
        };
        let range =
            StorageRange::around(slice, &format!("vertex buffer {slot}"), &pipeline.limits)?;
        let offset = Parameter::VertexBufferOffset { buffer: slot };
        if range.skipped > 0 && reads && !pipeline.has_parameter(&offset) {
            let message = format!(
                "vertex buffer {slot} starts at byte {}, which is not aligned for a storage binding",
                slice.offset()
            );
            return Err(Error::new(ErrorKind::Binding, message).note(
                "align it to `min_storage_buffer_offset_alignment`, or use `Fetch::Pulled`",
            ));
        }
        Ok(range)
    }

    fn named_buffer(&self, name: &str, needed: &AddedBuffer) -> Result<StorageRange> {
        let refuse = |problem: String, way_out: String| {
            let message = format!("the buffer `{name}`, which a pass added, {problem}");
            Err(Error::new(ErrorKind::Binding, message).note(way_out))
        };
        let Some(slice) = self.pass_buffers.get(name) else {
            return refuse("was not given".into(), format!("add `.pass_buffer({name:?}, slice)`"));
        };
        let (offset, size) = (slice.offset(), slice.size());
        let alignment = self.pipeline.limits.min_storage_buffer_offset_alignment;
        if !slice.buffer().usage().contains(BufferUsages::STORAGE) {
            refuse("is no storage buffer".into(), "add `BufferUsages::STORAGE` to its usage".into())
        } else if !offset.is_multiple_of(alignment.into()) {
            refuse(format!("starts at byte {offset}"), format!("align it to {alignment} bytes"))
        } else if size < u64::from(needed.min_size) || !size.is_multiple_of(4) {
            let way_out = format!("give a multiple of 4, and at least {}", needed.min_size);
            refuse(format!("has {size} bytes"), way_out)
        } else {
            Ok(StorageRange::new(slice.buffer().clone(), offset, size))
        }
    }

    fn create_group(
        &self,
        added: &[(u32, StorageRange)],
        other_layout: Option<&BindGroupLayout>,
    ) -> Result<Option<(u32, BindGroup)>> {
        let Some(AddedGroup { layout, bindings }) = &self.pipeline.group else {
            if self.entries.is_empty() {
                return Ok(None);
            }
            return Err(Error::new(
                ErrorKind::Binding,
                "entries were given, but no group is shared",
            )
            .note("share one with the descriptor's `added_group`"));
        };
        let index = self.pipeline.additions.group;
        let added = added.iter().map(|(binding, range)| BindGroupEntry {
            binding: *binding,
            resource: BindingResource::Buffer(range.binding()),
        });
        let entries: Vec<_> = self.entries.iter().cloned().chain(added).collect();
        let is_missing = |binding: &&u32| entries.iter().all(|entry| entry.binding != **binding);
        if let Some(missing) = bindings.iter().find(is_missing) {
            let message = format!("nothing was given for `@group({index}) @binding({missing})`");
            return Err(Error::new(ErrorKind::Binding, message)
                .note("the group is shared, so give its own entries with `.entries(..)`"));
        }
        let (label, layout) = (self.pipeline.label.as_deref(), other_layout.unwrap_or(layout));
        let descriptor = wgpu::BindGroupDescriptor { label, layout, entries: &entries };
        Ok(Some((index, self.pipeline.device.create_bind_group(&descriptor))))
    }
}

impl Bound {
    /// Sets it in a render pass or bundle, after the pipeline. The `offsets` are for the dynamic
    /// entries of a shared group.
    ///
    /// This replaces the bind group at the [`added_group`](DevicePipeline::added_group) of the
    /// pipeline that made it.
    pub fn set<'a>(&self, pass: &mut impl RenderEncoder<'a>, offsets: &[DynamicOffset]) {
        if let Some((index, group)) = &self.group {
            pass.set_bind_group(*index, Some(group), offsets);
        }
        self.set_rest(pass);
    }

    /// Like [`set`](Self::set), for a `pipeline` whose added group may have another index.
    pub fn set_for<'a>(
        &self,
        pipeline: &DevicePipeline<wgpu::RenderPipeline>,
        pass: &mut impl RenderEncoder<'a>,
        offsets: &[DynamicOffset],
    ) {
        if let (Some((_, group)), Some(index)) = (&self.group, pipeline.added_group()) {
            pass.set_bind_group(index, Some(group), offsets);
        }
        self.set_rest(pass);
    }

    fn set_rest<'a>(&self, pass: &mut impl RenderEncoder<'a>) {
        if let Some((offset, bytes)) = &self.immediates {
            pass.set_immediates(*offset, bytes);
        }
        for (slot, buffer, range) in &self.vertex_buffers {
            pass.set_vertex_buffer(*slot, Some(buffer.slice(range.clone())));
        }
    }

    /// Like [`set`](Self::set), in a compute pass.
    pub fn set_compute(&self, pass: &mut wgpu::ComputePass<'_>, offsets: &[DynamicOffset]) {
        if let Some((index, group)) = &self.group {
            pass.set_bind_group(*index, group, offsets);
        }
        if let Some((offset, bytes)) = &self.immediates {
            pass.set_immediates(*offset, bytes);
        }
    }
}
