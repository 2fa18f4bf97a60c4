//! The entry point's result, made of the body's.

use std::fmt::{self, Write};

use naga::{
    ArraySize, Binding, BuiltIn, ConservativeDepth, EarlyDepthTest, Handle, ShaderStage, Type,
    TypeInner,
};

use super::{
    Parts, Source,
    attributes::{self, Numeric, Varying},
    declarations,
};
use crate::{ir::types, stage::Port};

pub(super) struct Outputs {
    /// The struct that the entry point returns.
    pub(super) ty: String,
    /// The variable for the body's result.
    pub(super) variable: String,
    /// The value of each member, followed by a comma and a space.
    pub(super) values: String,
}

/// Declares the struct of outputs, if there are any. The body returns the type `returned`.
pub(super) fn declare(
    parts: &mut Parts<'_>,
    source: &Source<'_>,
    returned: &str,
) -> Result<Option<Outputs>, fmt::Error> {
    let Some(result) = &source.function.result else { return Ok(None) };
    let mut outputs = Outputs {
        ty: parts.unused_name([&source.stage.entry_point, "Output"].concat()),
        variable: parts.unused_name("returned"),
        values: String::new(),
    };
    let (code, text) = (parts.code, &mut parts.declarations);
    let start = text.len();
    writeln!(text, "struct {} {{", outputs.ty)?;
    if let Some(binding) = &result.binding {
        outputs.add(text, source, result.ty, binding, None)?;
    }
    let members = types::members(&source.module.types[result.ty].inner);
    if !members.is_empty() {
        for (member, field) in members.iter().zip(declarations::members(code, returned)) {
            if let Some(binding) = &member.binding {
                outputs.add(text, source, member.ty, binding, Some(field.name))?;
            }
        }
    }
    if outputs.values.is_empty() {
        text.truncate(start);
        return Ok(None);
    }
    text.push_str("};\n");
    Ok(Some(outputs))
}

impl Outputs {
    /// Adds the `field` of the body's result, or all of it.
    fn add(
        &mut self,
        text: &mut String,
        source: &Source<'_>,
        ty: Handle<Type>,
        binding: &Binding,
        field: Option<&str>,
    ) -> fmt::Result {
        let port = Port::of(binding);
        let depth = depth_attribute(source.module.entry_points[0].early_depth_test);
        if port == Port::BuiltIn(BuiltIn::FragDepth) && depth.is_none() {
            return Ok(());
        }
        write!(text, "    {} {} [[", Numeric::of(source.module, ty)?, field.unwrap_or("member"))?;
        match port {
            Port::Location { .. } if source.stage.stage == ShaderStage::Vertex => {
                write!(text, "{}", Varying(binding))?;
            }
            Port::Location { location, blend_src: None } => write!(text, "color({location})")?,
            Port::Location { location, blend_src: Some(index) } => {
                write!(text, "color({location}) index({index})")?;
            }
            Port::BuiltIn(BuiltIn::FragDepth) => text.extend(depth),
            _ => text.push_str(attributes::builtin(port)?),
        }
        if *binding == Binding::BuiltIn(BuiltIn::Position { invariant: true }) {
            text.push_str(", invariant");
        }

        let (variable, dot, field) =
            (&self.variable, field.map_or("", |_| "."), field.unwrap_or(""));
        // naga wraps an array in a struct, and Metal wants clip distances bare.
        if let TypeInner::Array { size: ArraySize::Constant(length), .. } =
            source.module.types[ty].inner
        {
            let elements =
                (0..length.get()).map(|at| format!("{variable}{dot}{field}.inner[{at}]"));
            write!(self.values, "{{{}}}, ", elements.collect::<Vec<_>>().join(", "))?;
            writeln!(text, "]] [{length}];")
        } else {
            self.values.extend([variable, dot, field, ", "]);
            text.write_str("]];\n")
        }
    }
}

/// There is none if the depth that the shader writes has no effect.
fn depth_attribute(early_test: Option<EarlyDepthTest>) -> Option<&'static str> {
    match early_test {
        None => Some("depth(any)"),
        Some(EarlyDepthTest::Force) => None,
        Some(EarlyDepthTest::Allow { conservative }) => match conservative {
            ConservativeDepth::GreaterEqual => Some("depth(greater)"),
            ConservativeDepth::LessEqual => Some("depth(less)"),
            ConservativeDepth::Unchanged => None,
        },
    }
}
