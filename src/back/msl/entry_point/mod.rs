//! The `vertex`, `fragment` or `kernel` function.
//!
//! naga writes the shader's entry point as an ordinary function, the [body](body), which takes its
//! arguments and then each global variable that it uses. The function written here declares all of
//! those as Metal wants them, and calls it.
//!
//! ```text
//! metal::float4 fs_body(metal::float2 uv, constant Camera& camera, thread bool& fog) {…}   // naga's
//!
//! fragment fsOutput fs(fsInput varyings [[stage_in]], constant fsGroup0& group0 [[buffer(0)]]) {
//!     bool fog = constant0;
//!     const auto returned = fs_body(varyings.uv, *group0.camera, fog);
//!     return fsOutput { returned };
//! }
//! ```

mod attributes;
pub(super) mod body;
mod declarations;
mod globals;
mod inputs;
mod outputs;

use std::fmt::{self, Write};

use naga::{EarlyDepthTest, Function, Module, ShaderStage, valid::ModuleInfo};

use self::declarations::Signature;
pub(super) use self::globals::Initializer;
use super::support::Version;
use crate::{Error, ErrorKind, Result, ir::Global, reflection::StageReflection};

/// What the entry point is written from.
pub(super) struct Source<'a> {
    /// Its last function is the body.
    pub(super) module: &'a Module,
    pub(super) info: &'a ModuleInfo,
    /// The entry point's, which declares the inputs and outputs.
    pub(super) function: &'a Function,
    /// With its slots, and the entry point's name in the code.
    pub(super) stage: &'a StageReflection,
    pub(super) version: Version,
    /// The private variables that do not start as zero.
    pub(super) initializers: &'a [(Global, Initializer)],
}

/// The parts of the entry point, as they accumulate.
struct Parts<'a> {
    /// What naga has written.
    code: &'a str,
    /// What goes before the function.
    declarations: String,
    /// Each is a line that ends in a comma.
    parameters: String,
    /// What runs before the body.
    statements: String,
    /// The body's. Each ends in a comma and a space.
    arguments: String,
    array_types: ArrayTypes<'a>,
}

/// The names of the binding arrays that are not of the type that naga declares, each with its real one.
type ArrayTypes<'a> = Vec<(&'a str, String)>;

/// Appends the entry point to naga's `code`.
pub(super) fn append(code: &mut String, source: &Source<'_>) -> Result<()> {
    let (text, array_types) = write(code, source).map_err(|fmt::Error| {
        let message = "naga's MSL has an unexpected form, which is a fault in naga-pipeline";
        Error::new(ErrorKind::Internal, message)
    })?;
    if !array_types.is_empty() {
        *code = declarations::retype_binding_arrays(code, &array_types);
    }
    code.push_str(&text);
    Ok(())
}

fn write<'a>(code: &'a str, source: &Source<'_>) -> Result<(String, ArrayTypes<'a>), fmt::Error> {
    let body = Signature::of_last_function(code).ok_or(fmt::Error)?;
    let argument_count = source.function.arguments.len();
    let (arguments, globals) =
        body.parameters.split_at_checked(argument_count).ok_or(fmt::Error)?;
    let mut parts = Parts {
        code,
        declarations: String::with_capacity(1024),
        parameters: String::with_capacity(512),
        statements: String::new(),
        arguments: String::with_capacity(128),
        array_types: Vec::new(),
    };
    parts.declarations.push('\n');
    inputs::declare(&mut parts, source, arguments)?;
    let outputs = outputs::declare(&mut parts, source, body.result)?;
    globals::declare(&mut parts, source, globals)?;

    let Parts { declarations: mut text, parameters, statements, arguments, array_types, .. } =
        parts;
    write_qualifiers(&mut text, source)?;
    let result = outputs.as_ref().map_or("void", |outputs| &outputs.ty);
    writeln!(text, " {result} {}(", source.stage.entry_point)?;
    if let Some(parameters) = parameters.strip_suffix(",\n") {
        writeln!(text, "{parameters}")?;
    }
    write!(text, ") {{\n{statements}    ")?;
    let (name, arguments) = (body.name, arguments.trim_end_matches([',', ' ']));
    match outputs {
        None => writeln!(text, "{name}({arguments});\n}}")?,
        Some(outputs::Outputs { ty, variable, values }) => {
            writeln!(text, "const auto {variable} = {name}({arguments});")?;
            writeln!(text, "    return {ty} {{ {} }};\n}}", values.trim_end_matches([',', ' ']))?;
        }
    }
    Ok((text, array_types))
}

fn write_qualifiers(text: &mut String, source: &Source<'_>) -> fmt::Result {
    let entry_point = &source.module.entry_points[0];
    match entry_point.stage {
        ShaderStage::Vertex => text.write_str("vertex"),
        ShaderStage::Fragment if entry_point.early_depth_test == Some(EarlyDepthTest::Force) => {
            text.write_str("[[early_fragment_tests]] fragment")
        }
        ShaderStage::Fragment => text.write_str("fragment"),
        _ if source.version >= (2, 1) => {
            let threads: u32 = entry_point.workgroup_size.iter().product();
            write!(text, "[[max_total_threads_per_threadgroup({threads})]] kernel")
        }
        _ => text.write_str("kernel"),
    }
}

impl Parts<'_> {
    /// `name`, changed until it occurs nowhere in naga's code.
    ///
    /// A name that ends in a letter and digits, like `group0`, needs no check: naga would add `_`.
    fn unused_name(&self, name: impl Into<String>) -> String {
        let mut name = name.into();
        while self.code.contains(&name) {
            name.push('0');
        }
        name
    }

    fn parameter(&mut self, declaration: fmt::Arguments<'_>) -> fmt::Result {
        writeln!(self.parameters, "    {declaration},")
    }

    fn statement(&mut self, statement: fmt::Arguments<'_>) -> fmt::Result {
        writeln!(self.statements, "    {statement};")
    }

    fn argument(&mut self, argument: impl fmt::Display) -> fmt::Result {
        write!(self.arguments, "{argument}, ")
    }
}
