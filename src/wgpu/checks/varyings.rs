//! Whether the two ends of a render pipeline fit its vertex attributes and its colour targets.

use naga::ScalarKind;
use wgpu_types::{ColorTargetState, TextureSampleType};

use crate::{
    Error, ErrorKind, Result, VertexBuffer,
    passes::vertex_pulling::{format_kind, format_name},
    reflection::{StageReflection, Varying},
};

/// Checks the inputs that are left to fixed-function fetch.
pub(super) fn attributes(vertex: &StageReflection, buffers: &[VertexBuffer]) -> Result<()> {
    for input in &vertex.inputs {
        let Some(location) = input.location() else { continue };
        let mut attributes = buffers.iter().flat_map(|buffer| &buffer.attributes);
        let problem = match attributes.find(|each| each.shader_location == location) {
            Some(attribute) if format_kind(attribute.format) == input.ty.scalar.kind => continue,
            Some(attribute) => format!("cannot be fed by `{}`", format_name(attribute.format)),
            None => "is fed by no vertex attribute".to_owned(),
        };
        let Varying { name, ty, .. } = input;
        let message = format!("`@location({location}) {name}: {ty}` {problem}");
        return Err(Error::new(ErrorKind::VertexLayout, message)
            .note("give the vertex layouts in the descriptor's `buffers`"));
    }
    Ok(())
}

/// Checks that each of the `targets` gets every component, and of its own kind.
pub(in crate::wgpu) fn colors(
    fragment: Option<&StageReflection>,
    targets: &[Option<ColorTargetState>],
) -> Result<()> {
    let outputs = fragment.iter().flat_map(|stage| &stage.outputs);
    for (index, target) in (0..).zip(targets) {
        let Some(ColorTargetState { format, write_mask, .. }) = target else { continue };
        let kind = format.sample_type(None, None).map(scalar_kind);
        let fits = |output: &Varying| {
            Some(output.ty.scalar.kind) == kind
                && output.ty.components() >= format.components().into()
        };
        let problem = match outputs.clone().find(|output| output.location() == Some(index)) {
            Some(output) if !fits(output) => format!("cannot take a `{}`", output.ty),
            None if !write_mask.is_empty() => "is written by no fragment output".to_owned(),
            _ => continue,
        };
        let message = format!("colour target {index}, of the format `{format:?}`, {problem}");
        let way_out = match fragment {
            Some(_) => format!("write all of the format's components at `@location({index})`"),
            None => "give the pipeline its fragment stage with `.fragment(..)`".to_owned(),
        };
        return Err(Error::new(ErrorKind::Interface, message).note(way_out));
    }
    Ok(())
}

fn scalar_kind(sample_type: TextureSampleType) -> ScalarKind {
    match sample_type {
        TextureSampleType::Float { .. } | TextureSampleType::Depth => ScalarKind::Float,
        TextureSampleType::Sint => ScalarKind::Sint,
        TextureSampleType::Uint => ScalarKind::Uint,
    }
}
