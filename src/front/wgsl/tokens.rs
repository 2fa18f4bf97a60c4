//! Just enough of a lexer to measure and edit WGSL before naga parses it.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A name, a keyword, a number or a string.
    Word(&'a str),
    /// One character of punctuation.
    Mark(u8),
}

const LINE_BREAKS: [char; 7] = ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
const DIRECTION_MARKS: [char; 2] = ['\u{200e}', '\u{200f}'];

/// The tokens of a source, each with its place.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    source: &'a str,
    at: usize,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, at: 0 }
    }

    /// The next token, which stays the next.
    pub(super) fn peek(&self) -> Option<Token<'a>> {
        self.clone().next().map(|(_, token)| token)
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (Range<usize>, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let rest = self.source[self.at..].trim_ascii_start();
            let start = self.source.len() - rest.len();
            let (length, token) = match *rest.as_bytes() {
                [] => return None,
                [b'/', b'/', ..] => (rest.find(LINE_BREAKS).unwrap_or(rest.len()), None),
                [b'/', b'*', ..] => (comment_length(rest.as_bytes()), None),
                [b'"', ..] => {
                    let length = string_length(rest.as_bytes());
                    (length, Some(Token::Word(&rest[..length])))
                }
                [mark, ..] if mark.is_ascii_punctuation() && mark != b'_' => {
                    (1, Some(Token::Mark(mark)))
                }
                _ => match word_length(rest) {
                    0 => (rest.chars().next()?.len_utf8(), None),
                    length => (length, Some(Token::Word(&rest[..length]))),
                },
            };
            self.at = start + length;
            if let Some(token) = token {
                return Some((start..self.at, token));
            }
        }
    }
}

/// All the tokens of a source, for looking both ways from one.
pub(super) struct TokenList<'a> {
    tokens: Vec<(Range<usize>, Token<'a>)>,
    partners: Vec<Option<usize>>,
}

impl<'a> TokenList<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        let tokens: Vec<_> = Tokens::new(source).collect();
        let (mut partners, mut open) = (vec![None; tokens.len()], Vec::new());
        for (index, (_, token)) in tokens.iter().enumerate() {
            if let Token::Mark(b'(' | b'[') = token {
                open.push(index);
            } else if let Token::Mark(b')' | b']') = token
                && let Some(opening) = open.pop()
            {
                (partners[opening], partners[index]) = (Some(index), Some(opening));
            }
        }
        Self { tokens, partners }
    }

    pub(super) fn get(&self, index: usize) -> Option<Token<'a>> {
        Some(self.tokens.get(index)?.1)
    }

    pub(super) fn before(&self, index: usize) -> Option<Token<'a>> {
        self.get(index.checked_sub(1)?)
    }

    pub(super) fn word(&self, index: usize) -> Option<&'a str> {
        match self.get(index)? {
            Token::Word(word) => Some(word),
            Token::Mark(_) => None,
        }
    }

    /// Whether the token is one of `marks`.
    pub(super) fn is_mark(&self, index: usize, marks: &[u8]) -> bool {
        matches!(self.get(index), Some(Token::Mark(mark)) if marks.contains(&mark))
    }

    pub(super) fn starts_statement(&self, index: usize) -> bool {
        matches!(self.before(index), Some(Token::Mark(b';' | b'{' | b'}')))
    }

    pub(super) fn place(&self, index: usize) -> Range<usize> {
        self.tokens[index].0.clone()
    }

    pub(super) fn indices(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// Where `word` stands.
    pub(super) fn find(&self, word: &str) -> impl Iterator<Item = usize> {
        self.indices().filter(move |&index| self.word(index) == Some(word))
    }

    /// The other one of a pair of round or square brackets.
    pub(super) fn partner(&self, index: usize) -> Option<usize> {
        *self.partners.get(index)?
    }
}

/// Block comments nest.
fn comment_length(text: &[u8]) -> usize {
    let (mut open, mut length) = (1, 2);
    while open > 0 {
        (open, length) = match text[length..] {
            [] => break,
            [b'/', b'*', ..] => (open + 1, length + 2),
            [b'*', b'/', ..] => (open - 1, length + 2),
            _ => (open, length + 1),
        };
    }
    length
}

/// With its quotes.
fn string_length(text: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += match text[length..] {
            [] => return length,
            [b'"', ..] => return length + 1,
            [b'\\', _, ..] => 2,
            _ => 1,
        };
    }
}

fn word_length(text: &str) -> usize {
    let is_number = text.starts_with(|first: char| first.is_ascii_digit());
    let ends_word = |(at, byte): (usize, u8)| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => false,
        b'.' => !is_number,
        ..0x80 => true,
        _ => text
            .get(at..)
            .is_some_and(|rest| rest.starts_with(LINE_BREAKS) || rest.starts_with(DIRECTION_MARKS)),
    };
    text.bytes().enumerate().position(ends_word).unwrap_or(text.len())
}
