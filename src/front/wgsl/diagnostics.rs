//! `@diagnostic` on statements and blocks, which naga's parser refuses.
//!
//! The filters that WGSL defines are about the uniformity of derivatives and subgroup operations.
//! Neither is checked here, so the attributes have nothing to turn off.

use naga::Span;

use super::{
    edits::Edits,
    tokens::{Token, TokenList},
};
use crate::{Error, ErrorKind, Result};

/// Checks each such attribute, and takes it out.
pub(super) fn remove_from_statements(
    source: &str,
    tokens: &TokenList<'_>,
    edits: &mut Edits,
) -> Result<()> {
    let (mut next, mut braces, mut in_function) = (0, 0, false);
    while let Some(token) = tokens.get(next) {
        let first = next;
        let ends = std::iter::successors(attribute_end(tokens, first), |&end| {
            attribute_end(tokens, end + 1)
        });
        let last = ends.last();
        next = last.unwrap_or(first) + 1;
        match token {
            Token::Word("fn") => in_function = true,
            Token::Mark(b'{') => braces += 1,
            Token::Mark(b'}') => {
                braces -= 1;
                in_function &= braces > 0;
            }
            _ => {}
        }
        let Some(last) = last.filter(|_| in_function) else { continue };

        let place = tokens.place(first).start..tokens.place(last).end;
        let is_allowed = match tokens.get(next) {
            Some(Token::Mark(b'{')) => true,
            Some(Token::Word("if" | "switch" | "loop" | "while" | "for")) => {
                tokens.starts_statement(first)
            }
            _ => false,
        };
        if !is_allowed {
            return Err(Error::new(ErrorKind::InvalidShader, "`@diagnostic` is not allowed here")
                .label(Span::from(place), "this attribute")
                .note("it goes before a function, a `{`, or an `if`, `switch`, `loop`, `while` or `for` statement"));
        }
        // On a function, naga checks the severities and looks for conflicts.
        let in_source = |span: Span| {
            let moved = |offset: usize| place.end.min(place.start + offset);
            span.to_range().map_or(span, |range| (moved(range.start)..moved(range.end)).into())
        };
        super::parse(&format!("{} fn f() {{}}", &source[place.clone()]), in_source)?;
        edits.blank(place);
    }
    Ok(())
}

/// The closing bracket of the `@diagnostic(…)` that starts at `index`, if one does.
fn attribute_end(tokens: &TokenList<'_>, index: usize) -> Option<usize> {
    let is_attribute = tokens.is_mark(index, b"@")
        && tokens.word(index + 1) == Some("diagnostic")
        && tokens.is_mark(index + 2, b"(");
    is_attribute.then(|| tokens.partner(index + 2))?
}
