//! Pipeline files: a pipeline's state, targets and entry points, in TOML.
//!
//! docs/command-line.md lists the keys.
//!
//! ```
//! use naga_pipeline::{PipelineFile, Shader};
//!
//! let file = PipelineFile::from_toml("[multisample]\nmask = 0b0101")?;
//! let shaders = [Shader::from_wgsl(
//!     "@vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }
//!      @fragment fn fs() -> @location(0) vec4f { return vec4f(1.0); }",
//! )?];
//! let msl = file.render_pipeline(&shaders)?.to_msl(&file.msl)?;
//! assert!(msl.fragment.unwrap().code.contains("[[sample_mask]]"));
//! # Ok::<(), naga_pipeline::Error>(())
//! ```

mod choose;
mod convert;
mod read;
mod schema;
mod spelling;

use std::{path::Path, sync::Arc};

pub use choose::{AnyPipeline, EntryChoice, EntryPoints};
pub use read::{read_shader, read_wgsl};

use crate::{Error, MslTarget, Result, SourceFile, SpirvTarget, State, WgslTarget};

/// What a pipeline file says. The default is that of an empty file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PipelineFile {
    /// The entry point of each stage.
    pub entry_points: EntryPoints,
    /// The state.
    pub state: State,
    /// How to write MSL.
    pub msl: MslTarget,
    /// How to write SPIR-V.
    pub spirv: SpirvTarget,
    /// How to write WGSL.
    pub wgsl: WgslTarget,
}

impl PipelineFile {
    /// Reads the pipeline file at `path`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_named_toml(&path.display().to_string(), &read::read_text(path)?)
    }

    /// Parses the text of a pipeline file.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::from_named_toml("toml", text)
    }

    /// Like [`from_toml`](Self::from_toml). Diagnostics call the file `name`.
    pub fn from_named_toml(name: &str, text: &str) -> Result<Self> {
        let parsed = toml::from_str(text).map_err(|cause: toml::de::Error| {
            let (message, hint) = spelling::explain(cause.message());
            let error = convert::error_at(cause.span().unwrap_or_default(), message);
            hint.into_iter().fold(error, Error::note)
        });
        parsed.and_then(convert::pipeline_file).map_err(|error| {
            error.in_file(&Arc::new(SourceFile { name: name.to_owned(), text: text.to_owned() }))
        })
    }
}
