//! WGSL's limit on nesting, which the writer can pass: it puts each `else if` in new braces.

use crate::{Error, ErrorKind, Result};

/// What every implementation of WGSL takes, and naga's no more.
const MAX_BRACE_DEPTH: isize = 127;

pub(super) fn check(code: &str) -> Result<()> {
    let mut depths = code.bytes().scan(0, |depth, byte| {
        *depth += isize::from(byte == b'{') - isize::from(byte == b'}');
        Some(*depth)
    });
    if depths.all(|depth| depth <= MAX_BRACE_DEPTH) {
        return Ok(());
    }
    let message =
        format!("as WGSL, the shader has more than {MAX_BRACE_DEPTH} blocks inside one another");
    Err(Error::new(ErrorKind::Limit, message)
        .note("each `else if` is one deeper than the last; a `switch` is not"))
}
