//! How deep WGSL nests, found without parsing it: naga's parser recurses, mostly without a limit.

use naga::Span;

use crate::{
    Error, ErrorKind, Result,
    limits::{
        MAX_BLOCK_DEPTH, MAX_BRACKET_DEPTH, MAX_DECLARATIONS, MAX_EXPRESSION_DEPTH,
        MAX_SOURCE_BYTES,
    },
};

/// What has been seen inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// Operators in the current item, which ends at a comma or with its statement.
    operators: usize,
    /// The depth of the deepest brackets in the current item.
    inner: usize,
    /// `else`s in the current chain of them.
    elses: usize,
    /// Template lists that may be open: a comma in one does not end the item.
    templates: usize,
    /// The depth of the deepest item so far.
    deepest: usize,
}

impl Level {
    fn depth(self) -> usize {
        self.deepest.max(self.operators + self.inner + self.elses)
    }

    fn end_item(&mut self) {
        *self = Self { deepest: self.depth(), ..Self::default() };
    }
}

/// The parser follows a chain of declarations with frames this many times smaller than its others.
const DECLARATIONS_PER_LEVEL: usize = 16;

/// Checks the limits on WGSL text, and gives a bound on how many levels deep the parser recurses.
pub(super) fn measure(source: &str) -> Result<usize> {
    if source.len() > MAX_SOURCE_BYTES {
        let message =
            format!("the source has {} bytes, and the limit is {MAX_SOURCE_BYTES}", source.len());
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let mut outer = Vec::new();
    let mut level = Level::default();
    let mut declarations = 0;
    let mut code = Code { source, at: 0 }.peekable();
    while let Some((at, byte)) = code.next() {
        match byte {
            b'(' | b'[' | b'{' => outer.push(std::mem::take(&mut level)),
            b')' | b']' | b'}' => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default()).depth();
                level.inner = level.inner.max(inner + 1);
                level.operators += usize::from(byte == b']');
            }
            b',' if level.templates > 0 => level.templates -= 1,
            b',' | b';' => level.end_item(),
            b'<' => (level.operators, level.templates) = (level.operators + 1, level.templates + 1),
            b'>' => {
                (level.operators, level.templates) =
                    (level.operators + 1, level.templates.saturating_sub(1))
            }
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'!' | b'~' | b'.' => {
                level.operators += 1
            }
            _ => {}
        }
        if byte == b'}' {
            let chain = code
                .peek()
                .filter(|&&(next, _)| source.as_bytes()[next..].starts_with(b"else"))
                .map(|_| level.elses + 1);
            level.end_item();
            level.elses = chain.unwrap_or(0);
        }
        declarations += usize::from(outer.is_empty() && matches!(byte, b';' | b'}'));

        let counts = [
            (outer.len(), MAX_BRACKET_DEPTH, "brackets inside one another"),
            (level.elses, MAX_BLOCK_DEPTH, "`else`s in one chain"),
            (level.depth(), MAX_EXPRESSION_DEPTH, "operators in one chain"),
            (declarations, MAX_DECLARATIONS, "declarations"),
        ];
        if let Some((_, limit, what)) = counts.into_iter().find(|(count, limit, _)| count > limit) {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("the shader has more than {limit} {what}"),
            )
            .label(Span::from(at..at + 1), "the limit is passed here"));
        }
    }
    // Brackets that never close are parsed too.
    let unclosed: usize = outer.iter().map(|level| level.depth() + 1).sum();
    Ok(unclosed + level.depth() + declarations / DECLARATIONS_PER_LEVEL)
}

/// The ASCII bytes of a source that are neither blank nor in a comment, with their positions.
struct Code<'a> {
    source: &'a str,
    at: usize,
}

impl Iterator for Code<'_> {
    type Item = (usize, u8);

    fn next(&mut self) -> Option<Self::Item> {
        const LINE_BREAKS: [char; 7] =
            ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
        let mut open_comments = 0_usize;
        loop {
            let rest = &self.source.as_bytes()[self.at..];
            match *rest {
                [] => return None,
                [b'/', b'*', ..] => (open_comments, self.at) = (open_comments + 1, self.at + 2),
                [b'*', b'/', ..] if open_comments > 0 => {
                    (open_comments, self.at) = (open_comments - 1, self.at + 2)
                }
                [b'/', b'/', ..] if open_comments == 0 => {
                    self.at += self.source[self.at..].find(LINE_BREAKS).unwrap_or(rest.len());
                }
                [byte, ..] => {
                    self.at += 1;
                    if open_comments == 0 && byte.is_ascii_graphic() {
                        return Some((self.at - 1, byte));
                    }
                }
            }
        }
    }
}
