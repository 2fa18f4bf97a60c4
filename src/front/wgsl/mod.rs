//! WGSL, through naga's parser.

mod expansion;
mod size;
mod tokens;

use super::Read;
use crate::{Error, ErrorKind, Result, limits::stack::with_stack};

pub(crate) fn read(source: &str) -> Result<Read> {
    let levels = size::measure(source)?;
    with_stack(levels, || parse(source))
}

fn parse(source: &str) -> Result<Read> {
    let module = naga::front::wgsl::parse_str(source).map_err(|cause| {
        let error = Error::new(ErrorKind::InvalidShader, cause.message());
        let error = cause.labels().fold(error, |error, (span, message)| error.label(span, message));
        cause.notes().fold(error, Error::note)
    })?;
    Ok(Read { module, ..Read::default() })
}
