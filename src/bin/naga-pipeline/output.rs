//! Writing what was compiled.

use std::{
    collections::HashSet,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use naga_pipeline::{Error, ErrorKind, Reflection, Result, ir, naga::ShaderStage};
use same_file::Handle;
use serde::Serialize;

use crate::{Emit, STANDARD_INPUT, compile::Artifacts, io_error};

/// Prints the text of every stage. If there are several, a comment heads each.
pub fn print(pipelines: &[Artifacts]) -> Result<()> {
    let stages: Vec<_> =
        pipelines.iter().flat_map(|each| each.reflection.stages.iter().zip(&each.code)).collect();
    let mut out = io::stdout().lock();
    let printed = stages.iter().try_for_each(|(stage, code)| {
        if stages.len() > 1 {
            writeln!(
                out,
                "// ---- {} stage `{}` ----",
                ir::stage_name(stage.stage),
                file_stem(&stage.name)
            )?;
        }
        out.write_all(code)
    });
    match printed.and_then(|()| out.flush()) {
        // Whoever closed the pipe has read all they wanted.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(io_error("write to", Path::new("standard output"), &cause))
        }
        _ => Ok(()),
    }
}

/// What `reflection.json` holds.
#[derive(Serialize)]
struct Index<'a> {
    pipelines: Vec<IndexedPipeline<'a>>,
}

#[derive(Serialize)]
struct IndexedPipeline<'a> {
    /// One for each stage.
    files: Vec<String>,
    #[serde(flatten)]
    reflection: &'a Reflection,
}

/// Writes a file per stage, and `reflection.json`, but over none of the `inputs`.
pub fn write_files<'a>(
    folder: &Path,
    emit: Emit,
    pipelines: &[Artifacts],
    inputs: impl Iterator<Item = &'a PathBuf>,
) -> Result<()> {
    let mut taken = HashSet::new();
    let mut index = Index { pipelines: Vec::new() };
    for Artifacts { reflection, .. } in pipelines {
        let files = reflection
            .stages
            .iter()
            .map(|stage| file_name(&stage.name, stage.stage, emit, &mut taken));
        index.pipelines.push(IndexedPipeline { files: files.collect(), reflection });
    }
    let json = serde_json::to_string_pretty(&index)
        .map_err(|cause| Error::from_cause(ErrorKind::Internal, &cause))?
        + "\n";

    let names = index.pipelines.iter().flat_map(|each| &each.files).map(String::as_str);
    let code = pipelines.iter().flat_map(|each| &each.code).map(Vec::as_slice);
    let files: Vec<_> = names.zip(code).chain([("reflection.json", json.as_bytes())]).collect();
    let input_identity = |path: &PathBuf| match path.as_os_str() == STANDARD_INPUT {
        true => Handle::stdin().ok(),
        false => identity(path),
    };
    let inputs: Vec<_> = inputs.filter_map(input_identity).collect();
    let is_input = |path: &PathBuf| identity(path).is_some_and(|file| inputs.contains(&file));
    if let Some(input) = files.iter().map(|(name, _)| folder.join(name)).find(is_input) {
        let message = format!("the output would replace the input `{}`", input.display());
        return Err(Error::new(ErrorKind::Io, message).note("choose another `--out-dir`"));
    }
    write_all(folder, &files).map_err(|cause| io_error("write to", folder, &cause))
}

/// Identifies a file, whatever path leads to it. A pipe has none, since opening one can block.
fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Writes to a temporary folder first, so that a full disk replaces none of them.
fn write_all(folder: &Path, files: &[(&str, &[u8])]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let staging = tempfile::tempdir_in(folder)?;
    for (name, content) in files {
        if folder.join(name).is_dir() {
            return Err(io::Error::new(
                io::ErrorKind::IsADirectory,
                format!("`{name}` is a folder"),
            ));
        }
        // Some file systems take two spellings of an accented name for one.
        fs::File::create_new(staging.path().join(name))?.write_all(content)?;
    }
    files.iter().try_for_each(|(name, _)| fs::rename(staging.path().join(name), folder.join(name)))
}

/// A name that is not among those `taken`, even on a file system that ignores case.
fn file_name(
    entry_point: &str,
    stage: ShaderStage,
    emit: Emit,
    taken: &mut HashSet<String>,
) -> String {
    let stage = match stage {
        ShaderStage::Vertex => "vert",
        ShaderStage::Fragment => "frag",
        ShaderStage::Compute => "comp",
        ShaderStage::Task => "task",
        ShaderStage::Mesh => "mesh",
        ShaderStage::RayGeneration => "rgen",
        ShaderStage::Miss => "rmiss",
        ShaderStage::AnyHit => "rahit",
        ShaderStage::ClosestHit => "rchit",
    };
    let extension = match emit {
        Emit::Msl => "metal",
        Emit::Spirv => "spv",
        Emit::Wgsl => "wgsl",
    };
    let stem = file_stem(entry_point);
    let mut name = format!("{stem}.{stage}.{extension}");
    let mut copy = 1;
    while !taken.insert(name.to_lowercase()) {
        copy += 1;
        name = format!("{stem}-{copy}.{stage}.{extension}");
    }
    name
}

/// In SPIR-V an entry point's name is any text. It must not leave the folder, or be too long.
fn file_stem(entry_point: &str) -> String {
    const LONGEST: usize = 200;
    let is_safe = |c: char| {
        c.is_ascii_alphanumeric()
            || c == '_'
            || !(c.is_ascii() || c.is_control() || c.is_whitespace())
    };
    let fitting = entry_point.char_indices().take_while(|&(at, _)| at < LONGEST);
    let stem: String = fitting.map(|(_, c)| if is_safe(c) { c } else { '_' }).collect();
    if stem.is_empty() { "_".to_owned() } else { stem }
}
