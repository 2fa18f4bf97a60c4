//! The command line: shaders and a pipeline file in, one file per stage out.

mod compile;
mod inspect;
mod output;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, ValueEnum, error::ErrorKind as Usage};
use naga_pipeline::{Error, ErrorKind, PipelineFile, Result, Shader, pipeline_file};

/// Compiles shaders for the pipeline they will run in, to MSL, SPIR-V or WGSL.
#[derive(Debug, Parser)]
#[command(version)]
struct Arguments {
    /// A .wgsl or .spv file, or - for WGSL on standard input. Two to five are one pipeline
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The pipeline's state, in TOML
    #[arg(long, value_name = "FILE.toml")]
    pipeline: Option<PathBuf>,
    /// Compile this entry point, not all of them
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// What to write
    #[arg(long, value_enum, default_value_t = Emit::Msl)]
    emit: Emit,
    /// Write a file per stage and reflection.json here, not text to standard output
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Give an override, named or by its id, a number, true or false
    #[arg(long = "override", value_name = "NAME=VALUE", value_parser = parse_override)]
    overrides: Vec<(String, f64)>,
    /// Print each stage as WGSL to standard error, after each pass that changes it
    #[arg(long)]
    dump_passes: bool,
    /// Validate each stage after each pass, to find the one at fault
    #[arg(long)]
    check_passes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Emit {
    Msl,
    Spirv,
    Wgsl,
}

fn parse_override(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let value = match value.trim() {
        "true" => 1.0,
        "false" => 0.0,
        number => {
            number.parse().map_err(|_| format!("`{number}` is not a number, `true` or `false`"))?
        }
    };
    Ok((name.trim().to_owned(), value))
}

fn io_error(action: &str, path: &Path, cause: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot {action} `{}`: {cause}", path.display()))
}

/// One for each stage of a render pipeline.
const MAX_INPUTS: usize = 5;

/// What stands for standard input among the inputs.
const STANDARD_INPUT: &str = "-";

fn read_shader(path: &PathBuf) -> Result<Shader> {
    match path.as_os_str() == STANDARD_INPUT {
        true => pipeline_file::read_wgsl("<stdin>", io::stdin()),
        false => pipeline_file::read_shader(path),
    }
}

/// Sets an override, in place of any value that it has under its name or its id.
fn set_override(file: &mut PipelineFile, shaders: &[Shader], key: &str, value: f64) {
    for (_, constant) in shaders.iter().flat_map(|shader| shader.module().overrides.iter()) {
        let keys = [constant.name.clone(), constant.id.map(|id| id.to_string())];
        if keys.contains(&Some(key.to_owned())) {
            file.state.overrides.retain(|other, _| !keys.iter().flatten().any(|key| key == other));
        }
    }
    file.state.overrides.insert(key.to_owned(), value);
}

fn run(arguments: &Arguments) -> Result<()> {
    let mut file =
        arguments.pipeline.as_ref().map(PipelineFile::read).transpose()?.unwrap_or_default();
    let shaders: Vec<_> = arguments.inputs.iter().map(read_shader).collect::<Result<_>>()?;
    file.entry_points.selected = arguments.entry.clone();
    for (key, value) in &arguments.overrides {
        set_override(&mut file, &shaders, key, *value);
    }
    let compiled = compile::compile(arguments, &file, &shaders)?;
    match &arguments.out_dir {
        Some(folder) => {
            let inputs = arguments.inputs.iter().chain(&arguments.pipeline);
            output::write_files(folder, arguments.emit, &compiled, inputs)
        }
        None => output::print(&compiled),
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if arguments.emit == Emit::Spirv && arguments.out_dir.is_none() {
        let message = "SPIR-V is binary, so `--emit spirv` needs `--out-dir`";
        Arguments::command().error(Usage::MissingRequiredArgument, message).exit();
    }
    if arguments.inputs.len() > MAX_INPUTS {
        let message = format!("the inputs are one pipeline, so there can be {MAX_INPUTS} at most");
        Arguments::command().error(Usage::TooManyValues, message).exit();
    }
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // If standard error is closed too, the exit status is all that can be said.
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}
