//! WGSL, through naga's parser.

mod attributes;
mod expansion;
mod nested_alignment;
mod size;
mod tokens;

use naga::{Module, Span};

use self::tokens::{Token, Tokens};
use super::Read;
use crate::{Error, ErrorKind, Result, limits::stack::with_stack};

pub(crate) fn read(source: &str) -> Result<Read> {
    let levels = size::measure(source)?;
    with_stack(levels, || {
        let mut module = parse(source)?;
        nested_alignment::correct(&mut module, source)?;
        Ok(Read { module, ..Read::default() })
    })
}

fn parse(source: &str) -> Result<Module> {
    naga::front::wgsl::parse_str(source).map_err(|cause| {
        let error = Error::new(ErrorKind::InvalidShader, cause.message());
        let error = cause.labels().fold(error, |error, (span, message)| error.label(span, message));
        cause.notes().fold(error, Error::note)
    })
}

/// Where the declaration of the function `name` names it.
pub(crate) fn find_function(source: &str, name: &str) -> Span {
    let mut pairs = Tokens::new(source).zip(Tokens::new(source).skip(1));
    let found = pairs.find_map(|((_, keyword), (place, named))| {
        ([keyword, named] == ["fn", name].map(Token::Word)).then_some(place)
    });
    found.map_or(Span::UNDEFINED, Span::from)
}
