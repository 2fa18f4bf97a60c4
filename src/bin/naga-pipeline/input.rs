//! Reading a shader file.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use naga_pipeline::{Error, ErrorKind, Result, Shader, limits::MAX_SOURCE_BYTES};

use crate::io_error;

pub fn read_shader(path: &Path) -> Result<Shader> {
    if path == Path::new("-") {
        return Shader::from_named_wgsl("<stdin>", &text(path, read_bytes(path, io::stdin())?)?);
    }
    let name = path.display().to_string();
    let refuse = |what: &str| Error::new(ErrorKind::Unsupported, format!("`{name}` {what}"));
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "wgsl" => Shader::from_named_wgsl(&name, &read_text(path)?),
        "spv" => read_spirv(&read_file(path)?).map_err(|error| error.note(format!("in `{name}`"))),
        "vert" | "frag" | "comp" | "glsl" => Err(refuse("is GLSL, which comes in as SPIR-V")
            .note(format!("compile it first: glslangValidator -V \"{name}\" -o \"{name}.spv\""))),
        _ => Err(refuse("is neither a .wgsl nor a .spv file")),
    }
}

#[cfg(feature = "spv-in")]
fn read_spirv(bytes: &[u8]) -> Result<Shader> {
    Shader::from_spirv(bytes)
}

#[cfg(not(feature = "spv-in"))]
fn read_spirv(_: &[u8]) -> Result<Shader> {
    Err(Error::new(
        ErrorKind::Unsupported,
        "this build reads no SPIR-V: it lacks the feature `spv-in`",
    ))
}

pub fn read_text(path: &Path) -> Result<String> {
    text(path, read_file(path)?)
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_bytes(path, File::open(path).map_err(|cause| io_error("read", path, &cause))?)
}

fn read_bytes(path: &Path, reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(MAX_SOURCE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| io_error("read", path, &cause))?;
    if bytes.len() > MAX_SOURCE_BYTES {
        let message =
            format!("`{}` is larger than the limit of {MAX_SOURCE_BYTES} bytes", path.display());
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(bytes)
}

fn text(path: &Path, bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|cause| {
        Error::new(ErrorKind::Io, format!("`{}` is not UTF-8 text: {cause}", path.display()))
            .note("save it as UTF-8")
    })
}
