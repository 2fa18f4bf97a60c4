//! The entry point's inputs, and the body's arguments that are made of them.

use std::fmt::{self, Write};

use naga::{Binding, BuiltIn, Handle, Interpolation, ShaderStage, Type};

use super::{
    Parts, Source,
    attributes::{self, Numeric, Varying},
    declarations::{self, Declaration},
};
use crate::{
    ir::types,
    passes::interpolate_at::shades_per_sample,
    stage::{ExtraBuiltIn, Port},
};

/// Declares the inputs, and passes them as the body's `arguments`.
pub(super) fn declare(
    parts: &mut Parts<'_>,
    source: &Source<'_>,
    arguments: &[Declaration<'_>],
) -> fmt::Result {
    let mut inputs = Inputs {
        source,
        per_sample: shades_per_sample(source.stage.inputs.iter().map(|each| &each.binding)),
        stage_in: None,
        members: String::new(),
        builtins: Vec::new(),
    };
    let code = parts.code;
    for (argument, declared) in source.function.arguments.iter().zip(arguments) {
        if let Some(binding) = &argument.binding {
            let value = inputs.value(parts, argument.ty, binding, declared.name)?;
            parts.argument(value)?;
            continue;
        }
        let Declaration { ty, name } = declared;
        parts.statement(format_args!("{ty} {name} = {{}}"))?;
        let members = types::members(&source.module.types[argument.ty].inner);
        for (member, field) in members.iter().zip(declarations::members(code, ty)) {
            if let Some(binding) = &member.binding {
                let value = inputs.value(parts, member.ty, binding, field.name)?;
                parts.statement(format_args!("{name}.{} = {value}", field.name))?;
            }
        }
        parts.argument(name)?;
    }

    if let Some(variable) = &inputs.stage_in {
        let ty = parts.unused_name([&source.stage.entry_point, "Input"].concat());
        writeln!(parts.declarations, "struct {ty} {{\n{}}};", inputs.members)?;
        parts.parameter(format_args!("{ty} {variable} [[stage_in]]"))?;
    }
    Ok(())
}

struct Inputs<'a> {
    source: &'a Source<'a>,
    per_sample: bool,
    /// The name of the `[[stage_in]]` parameter, if there is one.
    stage_in: Option<String>,
    /// The members of its struct.
    members: String,
    /// The builtins that are parameters already, each with its name.
    builtins: Vec<(Port, String)>,
}

impl Inputs<'_> {
    /// Declares an input, and gives the expression for it.
    fn value(
        &mut self,
        parts: &mut Parts<'_>,
        ty: Handle<Type>,
        binding: &Binding,
        name: &str,
    ) -> Result<String, fmt::Error> {
        let ty = Numeric::of(self.source.module, ty)?;
        let port = Port::of(binding);
        Ok(match port {
            Port::Location { location, .. } if self.source.stage.stage == ShaderStage::Vertex => {
                self.member(parts, ty, name, format_args!("attribute({location})"))?
            }
            Port::Location { .. } => match binding {
                Binding::Location { interpolation: Some(Interpolation::PerVertex), .. } => {
                    let ty = format!("metal::vertex_value<{ty}>");
                    let member = self.member(parts, ty, name, Varying(binding))?;
                    let values = ["first", "second", "third"]
                        .map(|vertex| format!("{member}.get(metal::vertex_index::{vertex})"));
                    format!("{{{{ {} }}}}", values.join(", "))
                }
                _ => self.member(parts, ty, name, Varying(binding))?,
            },
            Port::BuiltIn(BuiltIn::Barycentric { .. }) => {
                self.member(parts, ty, name, attributes::builtin(port)?)?
            }

            // Under per-sample shading, Metal still gives the position and the mask of the pixel.
            Port::BuiltIn(BuiltIn::Position { .. }) if self.per_sample => {
                let (position, sample) =
                    (self.builtin(parts, port, ty)?, self.word(parts, BuiltIn::SampleIndex)?);
                format!("{position} + metal::float4({}, 0.0, 0.0)", offset_of(&sample))
            }
            Port::BuiltIn(BuiltIn::SampleMask) if self.per_sample => {
                let (mask, sample) =
                    (self.builtin(parts, port, ty)?, self.word(parts, BuiltIn::SampleIndex)?);
                format!("{mask} & (1u << {sample})")
            }

            Port::Extra(ExtraBuiltIn::SampleOffset(sample)) => {
                let offset = offset_of(&format!("{sample}u"));
                format!("{sample}u < metal::get_num_samples() ? {offset} : metal::float2(0.0)")
            }
            Port::Extra(ExtraBuiltIn::SamplePosition) => {
                format!("metal::get_sample_position({})", self.word(parts, BuiltIn::SampleIndex)?)
            }
            // The centre if all samples are covered, or none. Otherwise the first one that is.
            Port::Extra(ExtraBuiltIn::CentroidOffset) => {
                let mask = self.word(parts, BuiltIn::SampleMask)?;
                let offset = offset_of(&format!("metal::ctz({mask})"));
                format!(
                    "{mask} != 0u && metal::popcount({mask}) < metal::get_num_samples() \
                     ? {offset} : metal::float2(0.0)"
                )
            }
            Port::BuiltIn(_) | Port::Extra(_) => self.builtin(parts, port, ty)?,
        })
    }

    /// Adds a member to the `[[stage_in]]` struct.
    fn member(
        &mut self,
        parts: &Parts<'_>,
        ty: impl fmt::Display,
        name: &str,
        attribute: impl fmt::Display,
    ) -> Result<String, fmt::Error> {
        // Two of the body's arguments may have members of one name.
        let mut spaced = [" ", name, " ["].concat();
        while self.members.contains(&spaced) {
            spaced.insert(spaced.len() - 2, '0');
        }
        writeln!(self.members, "    {ty}{spaced}[{attribute}]];")?;
        let variable = self.stage_in.get_or_insert_with(|| parts.unused_name("varyings"));
        Ok([variable, ".", &spaced[1..spaced.len() - 2]].concat())
    }

    fn word(&mut self, parts: &mut Parts<'_>, builtin: BuiltIn) -> Result<String, fmt::Error> {
        self.builtin(parts, builtin.into(), Numeric(None, naga::Scalar::U32))
    }

    /// The parameter for a builtin, which is named like its attribute.
    fn builtin(
        &mut self,
        parts: &mut Parts<'_>,
        port: Port,
        ty: Numeric,
    ) -> Result<String, fmt::Error> {
        if let Some((_, name)) = self.builtins.iter().find(|(each, _)| *each == port) {
            return Ok(name.clone());
        }
        let attribute = attributes::builtin(port)?;
        let name = parts.unused_name(attribute);
        parts.parameter(format_args!("{ty} {name} [[{attribute}]]"))?;
        self.builtins.push((port, name.clone()));
        Ok(name)
    }
}

/// A sample's offset from the centre of the pixel.
fn offset_of(sample: &str) -> String {
    format!("metal::get_sample_position({sample}) - 0.5")
}
