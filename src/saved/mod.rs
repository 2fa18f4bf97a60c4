//! Saving state, compiled code and reflection as JSON, under a format version.

pub(crate) mod fields;
mod varying;

use std::fmt::Display;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

pub(crate) use varying::SavedVarying;

use crate::{Compiled, CompiledRender, CompiledStage, Error, ErrorKind, Reflection, Result, State};

/// The version of the format that [`Saved::to_json`] writes.
pub const FORMAT_VERSION: u32 = 1;

/// What marks a file as one of this crate's.
const FORMAT: &str = "naga-pipeline";

/// A value that can be saved to a file, for this or a later release to load.
///
/// ```
/// use naga_pipeline::{Compiled, ComputePipeline, Saved, Shader, SpirvTarget};
///
/// let shader = Shader::from_wgsl("@compute @workgroup_size(64) fn main() {}")?;
/// let compiled = ComputePipeline::new(shader.entry("main")?).to_spirv(&SpirvTarget::default())?;
/// let json = compiled.to_json()?;
/// assert_eq!(Compiled::<Vec<u32>>::from_json(&json)?, compiled);
/// # Ok::<(), naga_pipeline::Error>(())
/// ```
///
/// To save several pipelines in one file, put them in a type of your own and implement this for it.
pub trait Saved: Serialize + DeserializeOwned {
    /// Names the type in the file, so that it is not loaded as another.
    const KIND: &'static str;

    /// Checks that the parts of a loaded value agree with each other.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The text of the file. The same value always gives the same text.
    fn to_json(&self) -> Result<String> {
        let failed = |cause| Error::from_cause(ErrorKind::Internal, &cause);
        let content = serde_json::value::to_raw_value(self).map_err(failed)?;
        let file = File {
            format: FORMAT.to_owned(),
            version: FORMAT_VERSION,
            kind: Self::KIND.to_owned(),
            checksum: checksum(&content),
            content: &content,
        };
        Ok(serde_json::to_string(&file).map_err(failed)? + "\n")
    }

    /// Loads what [`to_json`](Self::to_json) wrote.
    ///
    /// An unknown format version is an error of the kind [`ErrorKind::Unsupported`]. A damaged
    /// file, or one that holds something else, is of the kind [`ErrorKind::Io`].
    fn from_json(json: &str) -> Result<Self> {
        let json = json.trim_start_matches('\u{feff}');
        check_version(json)?;
        let file: File<'_> = serde_json::from_str(json).map_err(damaged)?;
        if file.kind != Self::KIND {
            let message = format!("the file holds `{}`, not `{}`", file.kind, Self::KIND);
            return Err(
                Error::new(ErrorKind::Io, message).note("load it as the type that was saved")
            );
        }
        if file.checksum != checksum(file.content) {
            return Err(damaged("its content does not match its checksum"));
        }
        let value: Self = serde_json::from_str(file.content.get()).map_err(damaged)?;
        value.check()?;
        Ok(value)
    }
}

/// The keys that every version of the format has.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct File<'a> {
    format: String,
    version: u32,
    kind: String,
    checksum: u32,
    #[serde(borrow)]
    content: &'a RawValue,
}

fn check_version(json: &str) -> Result<()> {
    let Header { format, version } = serde_json::from_str(json).map_err(damaged)?;
    if format.as_deref() != Some(FORMAT) {
        return Err(Error::new(
            ErrorKind::Io,
            "the file was not saved by naga-pipeline's `to_json`",
        ));
    }
    let version = version.ok_or_else(|| damaged("it has no format version"))?;
    if version == u64::from(FORMAT_VERSION) {
        return Ok(());
    }
    let message = format!(
        "the file has format version {version}, and this release of naga-pipeline reads version \
         {FORMAT_VERSION}"
    );
    Err(Error::new(ErrorKind::Unsupported, message)
        .note("upgrade naga-pipeline, or save the file again with this release"))
}

/// Leaves white space out, so that a file may be indented or get other line endings.
fn checksum(content: &RawValue) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    content.get().split_ascii_whitespace().for_each(|part| hasher.update(part.as_bytes()));
    hasher.finalize()
}

fn damaged(cause: impl Display) -> Error {
    Error::new(ErrorKind::Io, format!("the saved file is damaged: {cause}"))
        .note("compile and save it again")
}

impl Saved for State {
    const KIND: &'static str = "state";
}

impl Saved for Reflection {
    const KIND: &'static str = "reflection";
}

/// Implements [`Saved`] for compiled output with one type of code.
macro_rules! save_output {
    ($code:ty, $name:literal) => {
        impl Saved for CompiledStage<$code> {
            const KIND: &'static str = concat!("stage/", $name);
        }

        impl Saved for Compiled<$code> {
            const KIND: &'static str = concat!("compiled/", $name);

            fn check(&self) -> Result<()> {
                check_stages([&self.stage].into_iter(), &self.reflection)
            }
        }

        impl Saved for CompiledRender<$code> {
            const KIND: &'static str = concat!("render/", $name);

            fn check(&self) -> Result<()> {
                check_stages(self.stages(), &self.reflection)
            }
        }
    };
}

// naga does not promise that a module from one of its versions loads in the next, so modules are
// not saved.
save_output!(String, "text");
save_output!(Vec<u32>, "spirv");

fn check_stages<'a, T: 'a>(
    stages: impl Iterator<Item = &'a CompiledStage<T>>,
    reflection: &Reflection,
) -> Result<()> {
    let reflected = reflection.stages.iter().map(|each| (each.stage, &each.entry_point));
    match stages.map(|each| (each.stage, &each.entry_point)).eq(reflected) {
        true => Ok(()),
        false => Err(damaged("its stages are not those of its reflection")),
    }
}
