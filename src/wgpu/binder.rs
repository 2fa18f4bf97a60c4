//! Binding what a pipeline needs beyond its shaders' own bind groups, in the same way on all routes.

use std::{collections::BTreeMap, ops::Range};

use wgpu::{
    BindGroup, BindGroupEntry, BindGroupLayout, BindingResource, Buffer, BufferSlice, BufferUsages,
    Device, DynamicOffset, Label,
    util::{BufferInitDescriptor, DeviceExt, RenderEncoder},
};

use super::{Fitted, window::Window};
use crate::{
    Error, ErrorKind, Reflection, Result,
    passes::parameters::{Parameter, Placement, Values},
    reflection::{Parameters, PulledVertexBuffer},
};

/// What a pipeline wants bound.
#[derive(Clone, Debug)]
pub(super) struct Wants {
    pub(super) reflection: Reflection,
    device: Device,
    label: Option<String>,
    group: Option<Group>,
    /// The slots that `set_vertex_buffer` fills. With none, vertex buffers are in the group.
    vertex_slots: Vec<u32>,
}

/// The group that the additions are in, or would be.
#[derive(Clone, Debug)]
struct Group {
    index: u32,
    layout: BindGroupLayout,
    bindings: Vec<u32>,
}

impl Wants {
    pub(super) fn new<T>(
        device: &Device,
        label: Label<'_>,
        fitted: Fitted<T>,
        layouts: &[Option<BindGroupLayout>],
    ) -> Self {
        let index = fitted.added_group;
        let bindings = fitted.layout.group(index).iter().map(|entry| entry.binding).collect();
        let layout = layouts.get(index as usize).cloned().flatten();
        let slots = (0..).zip(&fitted.vertex_buffers);
        Self {
            device: device.clone(),
            label: label.map(str::to_owned),
            group: layout.map(|layout| Group { index, layout, bindings }),
            vertex_slots: (slots.filter(|(_, buffer)| !buffer.attributes.is_empty()))
                .map(|(slot, _)| slot)
                .collect(),
            reflection: fitted.reflection,
        }
    }

    fn buffer(&self, contents: &[u8], usage: BufferUsages) -> Buffer {
        let label = self.label.as_deref();
        self.device.create_buffer_init(&BufferInitDescriptor { label, contents, usage })
    }
}

/// Collects the vertex buffers and runtime parameters of a draw or dispatch.
#[derive(Clone, Debug)]
#[must_use]
pub struct Binder<'a> {
    wants: &'a Wants,
    vertex_buffers: BTreeMap<u32, BufferSlice<'a>>,
    entries: Vec<BindGroupEntry<'a>>,
    values: Values,
}

/// What a [`Binder`] made. Like a bind group, it is made once and set in many passes, for any
/// pipeline whose additions are the same.
#[derive(Clone, Debug)]
pub struct Bound {
    group: Option<(u32, BindGroup)>,
    immediates: Option<(u32, Vec<u8>)>,
    vertex_buffers: Vec<(u32, Buffer, Range<u64>)>,
}

impl<'a> Binder<'a> {
    pub(super) fn new(wants: &'a Wants) -> Self {
        let (vertex_buffers, entries, values) = Default::default();
        Self { wants, vertex_buffers, entries, values }
    }

    /// Takes what `set_vertex_buffer` takes. A buffer that is pulled needs `BufferUsages::STORAGE`.
    pub fn vertex_buffer(mut self, slot: u32, slice: BufferSlice<'a>) -> Self {
        self.vertex_buffers.insert(slot, slice);
        self
    }

    /// Gives the runtime parameters, but for those of vertex buffers.
    pub fn values(self, values: Values) -> Self {
        Self { values, ..self }
    }

    /// Gives the caller's own entries of a group that is shared with the additions.
    pub fn entries(mut self, entries: &[BindGroupEntry<'a>]) -> Self {
        self.entries.extend_from_slice(entries);
        self
    }

    /// Makes the bind group, and the buffer of parameters.
    pub fn finish(self) -> Result<Bound> {
        let wants = self.wants;
        let mut bound = Bound { group: None, immediates: None, vertex_buffers: Vec::new() };
        for &slot in &wants.vertex_slots {
            let slice = self.slice(slot)?;
            if !slice.buffer().usage().contains(BufferUsages::VERTEX) {
                let message =
                    format!("vertex buffer {slot} goes to `set_vertex_buffer` on this route");
                return Err(Error::new(ErrorKind::Binding, message)
                    .note("add `BufferUsages::VERTEX` to its usage"));
            }
            let range = slice.offset()..slice.offset() + slice.size();
            bound.vertex_buffers.push((slot, slice.buffer().clone(), range));
        }

        let mut values = self.values.clone();
        let mut added = Vec::new();
        let pulled =
            wants.reflection.vertex_buffers.iter().filter(|_| wants.vertex_slots.is_empty());
        for &PulledVertexBuffer { index, binding, .. } in pulled {
            let window = self.window(index)?;
            values = values.vertex_buffer_offset(index, window.skipped);
            added.push((binding, window));
        }
        if let Some(Parameters { placement, layout }) = &wants.reflection.parameters {
            let mut bytes = layout.bytes(&values)?;
            match *placement {
                Placement::Immediates { offset } => bound.immediates = Some((offset, bytes)),
                Placement::Uniform { binding, .. } => {
                    // OpenGL wants a uniform block padded so.
                    bytes.resize(bytes.len().next_multiple_of(16), 0);
                    added.push((binding, Window::all(wants.buffer(&bytes, BufferUsages::UNIFORM))));
                }
            }
        }
        bound.group = self.create_group(&added)?;
        Ok(bound)
    }

    fn slice(&self, slot: u32) -> Result<BufferSlice<'a>> {
        let refuse = |problem: String, way_out: String| {
            let message = format!("vertex buffer {slot} {problem}");
            Err(Error::new(ErrorKind::Binding, message).note(way_out))
        };
        match self.vertex_buffers.get(&slot) {
            None => refuse("was not given".into(), format!("add `.vertex_buffer({slot}, slice)`")),
            Some(slice) if !slice.offset().is_multiple_of(4) => refuse(
                format!("starts at byte {}", slice.offset()),
                "start it at a multiple of 4".into(),
            ),
            Some(&slice) => Ok(slice),
        }
    }

    /// What to bind for a pulled buffer.
    fn window(&self, slot: u32) -> Result<Window> {
        let slice = self.slice(slot)?;
        if slice.size() == 0 {
            // No binding is empty, so this one has a word, and skips it.
            let dummy = self.wants.buffer(&[0; 4], BufferUsages::STORAGE);
            return Ok(Window { skipped: 4, ..Window::all(dummy) });
        }
        let window = Window::around(slice, slot, &self.wants.device.limits())?;
        let mut fields =
            self.wants.reflection.parameters.iter().flat_map(|all| all.layout.fields());
        let offset = Parameter::VertexBufferOffset { buffer: slot };
        if window.skipped > 0 && !fields.any(|field| field.parameter == offset) {
            let message = format!(
                "vertex buffer {slot} starts at byte {}, which is not aligned for a storage binding",
                slice.offset()
            );
            return Err(Error::new(ErrorKind::Binding, message).note(
                "align it to `min_storage_buffer_offset_alignment`, or use `Fetch::Pulled`",
            ));
        }
        Ok(window)
    }

    fn create_group(&self, added: &[(u32, Window)]) -> Result<Option<(u32, BindGroup)>> {
        let Some(Group { index, layout, bindings }) = &self.wants.group else {
            if self.entries.is_empty() {
                return Ok(None);
            }
            return Err(Error::new(
                ErrorKind::Binding,
                "entries were given, but no group is shared",
            )
            .note("share one with `.pull_from(..)` or `.parameters(..)`"));
        };
        let added = added.iter().map(|(binding, window)| BindGroupEntry {
            binding: *binding,
            resource: BindingResource::Buffer(window.binding()),
        });
        let entries: Vec<_> = self.entries.iter().cloned().chain(added).collect();
        let is_missing = |binding: &&u32| entries.iter().all(|entry| entry.binding != **binding);
        if let Some(missing) = bindings.iter().find(is_missing) {
            let message = format!("nothing was given for `@group({index}) @binding({missing})`");
            return Err(Error::new(ErrorKind::Binding, message)
                .note("the group is shared, so give its own entries with `.entries(..)`"));
        }
        let label = self.wants.label.as_deref();
        let descriptor = wgpu::BindGroupDescriptor { label, layout, entries: &entries };
        Ok(Some((*index, self.wants.device.create_bind_group(&descriptor))))
    }
}

impl Bound {
    /// Sets it in a render pass or bundle, after the pipeline. The `offsets` are for the dynamic
    /// entries of a shared group.
    pub fn set<'a>(&self, pass: &mut impl RenderEncoder<'a>, offsets: &[DynamicOffset]) {
        if let Some((index, group)) = &self.group {
            pass.set_bind_group(*index, Some(group), offsets);
        }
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
