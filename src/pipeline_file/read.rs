//! Reads shaders and text from files, up to the limit on their size.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::{Error, ErrorKind, Result, Shader, limits::MAX_SOURCE_BYTES};

/// Reads a `.wgsl` or `.spv` file.
pub fn read_shader(path: impl AsRef<Path>) -> Result<Shader> {
    let path = path.as_ref();
    let name = path.display().to_string();
    let refuse = |what: &str| Error::new(ErrorKind::Unsupported, format!("`{name}` {what}"));
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "wgsl" => Shader::from_named_wgsl(&name, &read_text(path)?),
        "spv" => read_spirv(&read_file(path)?).map_err(|error| error.note(format!("in `{name}`"))),
        "vert" | "tesc" | "tese" | "geom" | "frag" | "comp" | "glsl" => Err(refuse(
            "is GLSL, which comes in as SPIR-V",
        )
        .note(format!("compile it first: glslangValidator -V \"{name}\" -o \"{name}.spv\""))),
        _ => Err(refuse("is neither a .wgsl nor a .spv file")),
    }
}

/// Reads WGSL from a stream. Diagnostics call it `name`.
pub fn read_wgsl(name: &str, reader: impl Read) -> Result<Shader> {
    let path = Path::new(name);
    Shader::from_named_wgsl(name, &text(path, read_bytes(path, reader)?)?)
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

pub(super) fn read_text(path: &Path) -> Result<String> {
    text(path, read_file(path)?)
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_bytes(path, File::open(path).map_err(|cause| cannot_read(path, &cause))?)
}

fn read_bytes(path: &Path, reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(MAX_SOURCE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| cannot_read(path, &cause))?;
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

fn cannot_read(path: &Path, cause: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read `{}`: {cause}", path.display()))
}
