//! Matches a stage's inputs with the outputs of the stage before it. Metal and Vulkan do not report
//! a mismatch.

use naga::{Binding, Interpolation, Sampling, common::wgsl::ToWgsl};

use super::program::ProgramStage;
use crate::{
    Error, ErrorKind, Result,
    shader::Language,
    stage::{Leaf, LeafType},
};

/// Matches each location that `fragment` reads with one that `vertex` writes.
///
/// WGSL must agree exactly. Vulkan lets the fragment stage alone decide on interpolation, and read
/// the first components of a longer vector, so other vertex stages are changed to fit.
pub(super) fn connect(vertex: &mut ProgramStage<'_>, fragment: &ProgramStage<'_>) -> Result<()> {
    let interface = vertex.interface();
    let is_strict = [vertex.shader.language, fragment.shader.language] == [Language::Wgsl; 2];
    let mut adapted = Vec::new();
    for input in fragment.interface().inputs.iter().filter(|input| input.location().is_some()) {
        let error = |problem: &str, label: String| {
            let error = Error::new(ErrorKind::Interface, format!("`{}` {problem}", input.port()));
            fragment.shader.locate(error.label(input.place(), label))
        };
        let Some(output) = interface.output(input.port()) else {
            let problem = format!("is not written by the vertex stage `{}`", vertex.name());
            return Err(error(&problem, "the fragment stage reads it here".to_owned()));
        };
        let mismatch = |what: &str, written: String, read: String| {
            let error = error(
                &format!("has one {what} in the vertex stage and another in the fragment stage"),
                format!("read as `{read}`"),
            );
            let error = error.label(output.place(), format!("written as `{written}`"));
            vertex.shader.locate(error.note(format!(
                "the output `{}` is `{written}`, and the input `{}` is `{read}`",
                output.name, input.name
            )))
        };

        let ty = LeafType { length: None, ..input.ty };
        let is_part = ty.scalar == output.ty.scalar && ty.components() < output.ty.components();
        if ty != output.ty && (is_strict || !is_part) {
            return Err(mismatch("type", output.ty.to_string(), ty.to_string()));
        }
        let is_per_vertex = input.ty.length.is_some();
        let same_qualifiers = is_per_vertex || qualifiers(input) == qualifiers(output);
        if !same_qualifiers && is_strict {
            return Err(mismatch(
                "interpolation",
                spell(qualifiers(output)),
                spell(qualifiers(input)),
            ));
        }
        if ty != output.ty || !same_qualifiers {
            let binding = if is_per_vertex { output } else { input }.binding.clone();
            adapted.push((output.ty, Leaf { ty, binding, ..output.clone() }));
        }
    }
    if adapted.is_empty() {
        return Ok(());
    }

    vertex.apply("varyings", |stage| {
        stage.edit(|b, wrapper| {
            let outputs = wrapper.run_shader(b);
            for (written, leaf) in adapted {
                let Some(mut value) = outputs.remove(leaf.port()) else { continue };
                if written != leaf.ty {
                    let components = (0..leaf.ty.components()).map(|index| b.field(value, index));
                    value = b.vector(leaf.ty.scalar, components.collect());
                }
                outputs.set(leaf, value);
            }
        });
    });
    Ok(())
}

/// A varying's interpolation and sampling, with the defaults spelt out.
fn qualifiers(leaf: &Leaf) -> (Interpolation, Sampling) {
    let Binding::Location { interpolation, sampling, .. } = leaf.binding else {
        return (Interpolation::Flat, Sampling::First);
    };
    let interpolation = interpolation.unwrap_or(Interpolation::Flat);
    let usual =
        if interpolation == Interpolation::Flat { Sampling::First } else { Sampling::Center };
    (interpolation, sampling.unwrap_or(usual))
}

fn spell((interpolation, sampling): (Interpolation, Sampling)) -> String {
    format!("@interpolate({}, {})", interpolation.to_wgsl(), sampling.to_wgsl())
}
