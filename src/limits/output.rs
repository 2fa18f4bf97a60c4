//! Enforces [`MAX_OUTPUT_BYTES`].
//!
//! The text writers repeat names, pointer expressions and, in MSL, every global variable that a
//! call needs. So a small shader can ask for gigabytes, and they are stopped while they write.

use std::fmt;

use super::MAX_OUTPUT_BYTES;
use crate::{Error, ErrorKind, Result};

/// A string that refuses to grow past the limit.
#[derive(Default)]
pub(crate) struct CappedText {
    pub(crate) text: String,
    overflowed: bool,
}

impl CappedText {
    /// The error to report when a writer has failed with `cause`.
    pub(crate) fn explain(&self, cause: &dyn std::error::Error) -> Error {
        if self.overflowed { too_large() } else { Error::from_cause(ErrorKind::Unsupported, cause) }
    }
}

impl fmt::Write for CappedText {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.text.len() + text.len() > MAX_OUTPUT_BYTES {
            self.overflowed = true;
            return Err(fmt::Error);
        }
        self.text.push_str(text);
        Ok(())
    }
}

/// Fails if `bytes` of code are too many for one stage.
pub(crate) fn check(bytes: usize) -> Result<()> {
    if bytes > MAX_OUTPUT_BYTES { Err(too_large()) } else { Ok(()) }
}

fn too_large() -> Error {
    let message = format!("the code for one stage is larger than {} MiB", MAX_OUTPUT_BYTES >> 20);
    Error::new(ErrorKind::Limit, message).note(
        "the usual causes are very long names, a pointer with a long index expression that is used \
         many times, and many functions that each use many global variables",
    )
}
