//! The command line: shaders and a pipeline file in, one file per stage out.

mod compile;
mod input;
mod inspect;
mod output;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::{CommandFactory, Parser, ValueEnum, error::ErrorKind as Usage};
use naga_pipeline::{Error, ErrorKind, PipelineFile, Result};

/// Compiles shaders for the pipeline they will run in, to MSL, SPIR-V or WGSL.
#[derive(Debug, Parser)]
#[command(version)]
struct Arguments {
    /// A .wgsl or .spv file, or - for WGSL on standard input
    input: PathBuf,
    /// The fragment stage's file, if it has one of its own
    fragment_input: Option<PathBuf>,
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

fn io_error(action: &str, path: &std::path::Path, cause: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot {action} `{}`: {cause}", path.display()))
}

fn run(arguments: &Arguments) -> Result<()> {
    let file = arguments
        .pipeline
        .as_deref()
        .map(|path| {
            PipelineFile::from_named_toml(&path.display().to_string(), &input::read_text(path)?)
        })
        .transpose()?
        .unwrap_or_default();
    let shader = input::read_shader(&arguments.input)?;
    let fragment_shader =
        arguments.fragment_input.as_deref().map(input::read_shader).transpose()?;
    let compiled = compile::compile(arguments, &file, &shader, fragment_shader.as_ref())?;
    match &arguments.out_dir {
        Some(folder) => {
            let inputs = [Some(&*arguments.input), arguments.fragment_input.as_deref()];
            let inputs: Vec<_> = inputs.into_iter().flatten().collect();
            output::write_files(folder, arguments.emit, &compiled, &inputs)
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
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // If standard error is closed too, the exit status is all that can be said.
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}
