//! Vertex buffer layouts, checked by WebGPU's rules and matched with a shader's inputs.

use std::collections::BTreeMap;

use naga::ScalarKind;
use wgpu_types::{VertexAttribute, VertexStepMode};

use super::format::{Format, format_name};
use crate::{
    Error, ErrorKind, Result,
    limits::{MAX_VERTEX_ATTRIBUTES, MAX_VERTEX_BUFFERS, MAX_VERTEX_STRIDE},
    stage::{Interface, Leaf},
};

/// The layout of one vertex buffer. One without attributes is an empty slot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, rename_all = "camelCase")
)]
pub struct VertexBuffer {
    /// The bytes from one element to the next. With 0, every vertex reads the first.
    pub array_stride: u64,
    /// Whether the buffer has an element per vertex or per instance.
    pub step_mode: VertexStepMode,
    /// What an element holds.
    pub attributes: Vec<VertexAttribute>,
}

impl From<&Self> for VertexBuffer {
    fn from(buffer: &Self) -> Self {
        buffer.clone()
    }
}

/// A buffer that the shader reads from.
pub(super) struct UsedBuffer {
    pub(super) index: u32,
    pub(super) stride: u32,
    pub(super) step_mode: VertexStepMode,
    /// The bytes of an element up to the end of its last used attribute.
    pub(super) extent: u32,
    pub(super) attributes: Vec<UsedAttribute>,
}

pub(super) struct UsedAttribute {
    pub(super) format: Format,
    pub(super) offset: u32,
    pub(super) input: Leaf,
}

/// An attribute, with what a diagnostic says about it.
#[derive(Clone, Copy)]
struct Listed<'a> {
    buffer: usize,
    position: usize,
    attribute: &'a VertexAttribute,
    input: Option<&'a Leaf>,
}

impl Listed<'_> {
    fn name(self) -> String {
        let VertexAttribute { format, shader_location, .. } = *self.attribute;
        let (position, buffer, format) = (self.position, self.buffer, format_name(format));
        format!(
            "attribute {position} of vertex buffer {buffer} (`{format}` for `@location({shader_location})`)"
        )
    }

    fn error(self, problem: impl std::fmt::Display) -> Error {
        let error = Error::new(ErrorKind::VertexLayout, format!("{} {problem}", self.name()));
        self.input.iter().fold(error, |error, input| error.label(input.place(), "read here"))
    }
}

/// Checks `buffers`, and returns those that feed an input of `interface`.
pub(super) fn match_inputs(
    buffers: &[VertexBuffer],
    interface: &Interface,
) -> Result<Vec<UsedBuffer>> {
    check_counts(buffers)?;
    let mut by_location = BTreeMap::new();
    let mut used = Vec::new();
    for (index, buffer) in buffers.iter().enumerate() {
        check_stride(index, buffer.array_stride)?;
        let mut attributes = Vec::new();
        let mut extent = 0;
        for (position, attribute) in buffer.attributes.iter().enumerate() {
            let location = attribute.shader_location;
            let input = interface.inputs.iter().find(|leaf| leaf.location() == Some(location));
            let listed = Listed { buffer: index, position, attribute, input };
            if let Some(earlier) = by_location.insert(location, listed) {
                return Err(listed
                    .error("repeats a location")
                    .note(format!("{} has it too", earlier.name())));
            }
            let format = check_attribute(listed, buffer.array_stride)?;
            if let Some(input) = input {
                let offset = attribute.offset as u32;
                extent = extent.max(offset + attribute.format.size() as u32);
                attributes.push(UsedAttribute { format, offset, input: input.clone() });
            }
        }
        if !attributes.is_empty() {
            let (index, stride) = (index as u32, buffer.array_stride as u32);
            used.push(UsedBuffer {
                index,
                stride,
                step_mode: buffer.step_mode,
                extent,
                attributes,
            });
        }
    }

    let is_unfed =
        |leaf: &&Leaf| leaf.location().is_some_and(|each| !by_location.contains_key(&each));
    match interface.inputs.iter().find(is_unfed) {
        None => Ok(used),
        Some(input) => Err(Error::new(
            ErrorKind::VertexLayout,
            format!("no vertex attribute feeds `{}`", input.port()),
        )
        .label(input.place(), "read here")
        .note(format!("the vertex buffers provide {}", list_locations(by_location.keys())))),
    }
}

fn list_locations<'a>(locations: impl Iterator<Item = &'a u32>) -> String {
    match &locations.map(u32::to_string).collect::<Vec<_>>()[..] {
        [] => "no location".to_owned(),
        [only] => format!("location {only}"),
        [others @ .., last] => format!("locations {} and {last}", others.join(", ")),
    }
}

fn check_counts(buffers: &[VertexBuffer]) -> Result<()> {
    let attributes = buffers.iter().map(|buffer| buffer.attributes.len()).sum();
    let counts = [
        ("buffers", buffers.len(), MAX_VERTEX_BUFFERS),
        ("attributes", attributes, MAX_VERTEX_ATTRIBUTES),
    ];
    match counts.into_iter().find(|(_, count, limit)| count > limit) {
        None => Ok(()),
        Some((what, count, limit)) => Err(Error::new(
            ErrorKind::Limit,
            format!("there are {count} vertex {what}, and the limit is {limit}"),
        )),
    }
}

fn check_stride(buffer: usize, stride: u64) -> Result<()> {
    let (kind, problem) = if stride > MAX_VERTEX_STRIDE {
        (ErrorKind::Limit, format!("over the limit of {MAX_VERTEX_STRIDE}"))
    } else if !stride.is_multiple_of(4) {
        (ErrorKind::VertexLayout, "no multiple of 4".to_owned())
    } else {
        return Ok(());
    };
    Err(Error::new(
        kind,
        format!("the stride of vertex buffer {buffer}, {stride} bytes, is {problem}"),
    ))
}

fn check_attribute(listed: Listed<'_>, stride: u64) -> Result<Format> {
    let VertexAttribute { format, offset, .. } = *listed.attribute;
    let size = format.size();
    let format = Format::of(format).ok_or_else(|| {
        listed.error("has a 64-bit format, which cannot be pulled").note("use a `float32` format")
    })?;

    let alignment = size.min(4);
    if !offset.is_multiple_of(alignment) {
        return Err(listed
            .error(format_args!("is at offset {offset}, which is no multiple of {alignment}")));
    }
    let end = u128::from(offset) + u128::from(size);
    match stride {
        0 if end > MAX_VERTEX_STRIDE.into() => {
            return Err(listed
                .error(format_args!("ends at byte {end}, past the limit of {MAX_VERTEX_STRIDE}")));
        }
        1.. if end > stride.into() => {
            return Err(
                listed.error(format_args!("ends at byte {end}, past the stride of {stride}"))
            );
        }
        _ => {}
    }

    match listed.input {
        Some(input) if input.ty.scalar.kind != format.kind() => {
            let gives = match format.kind() {
                ScalarKind::Uint => "`u32`",
                ScalarKind::Sint => "`i32`",
                _ => "`f32` or `f16`",
            };
            Err(listed
                .error(format_args!("cannot be read as `{}`", input.ty))
                .note(format!("this format gives {gives} components")))
        }
        _ => Ok(format),
    }
}
