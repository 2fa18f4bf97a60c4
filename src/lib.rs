//! Compiles shaders together with the pipeline state they will run under.

mod error;

pub use error::{Error, ErrorKind, Place, Result, SourceFile};
