//! Whether the two ends of a render pipeline fit its vertex attributes and its colour targets.

use naga::Binding;
use wgpu_types::ColorTargetState;

use super::resources::scalar_kind;
use crate::{
    Error, ErrorKind, Result, VertexBuffer,
    passes::vertex_pulling::{format_kind, format_name},
    reflection::{StageReflection, Varying},
};

/// Checks the inputs that are left to fixed-function fetch.
pub(super) fn attributes(vertex: &StageReflection, buffers: &[VertexBuffer]) -> Result<()> {
    for input in &vertex.inputs {
        let Some(location) = location(input) else { continue };
        let mut attributes = buffers.iter().flat_map(|buffer| &buffer.attributes);
        let problem = match attributes.find(|each| each.shader_location == location) {
            Some(attribute) if format_kind(attribute.format) == input.ty.scalar.kind => continue,
            Some(attribute) => format!("cannot be fed by `{}`", format_name(attribute.format)),
            None => "is fed by no vertex attribute".to_owned(),
        };
        let Varying { name, ty, .. } = input;
        let message = format!("`@location({location}) {name}: {ty}` {problem}");
        return Err(Error::new(ErrorKind::VertexLayout, message)
            .note("give the pipeline its layouts with `.vertex_buffers(..)`"));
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
        let problem = match outputs.clone().find(|output| location(output) == Some(index)) {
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

fn location(varying: &Varying) -> Option<u32> {
    match varying.binding {
        Binding::Location { location, .. } => Some(location),
        Binding::BuiltIn(_) => None,
    }
}
