//! How long WGSL is with each use of a constant or a type spelt out.
//!
//! naga's parser goes through the whole of a constant or a struct wherever it is used, so a few lines
//! can take it for ever:
//!
//! ```wgsl
//! const b = array(a, a);
//! const c = array(b, b);   // and so on
//! ```

use naga::{FastHashMap, Span};

use super::tokens::{Token, Tokens};
use crate::{
    Result,
    limits::{MAX_EXPANDED_WORDS, too_many},
};

/// The constants, structs and aliases of a source. Of two with one name, the first counts.
#[derive(Default)]
pub(super) struct Definitions<'a>(FastHashMap<&'a str, Definition<'a>>);

struct Definition<'a> {
    is_type: bool,
    /// What follows the name.
    text: Tokens<'a>,
    /// Known once its parts' are. Until then, which ends a cycle, that of one word.
    size: Option<Size>,
}

/// In words.
#[derive(Clone, Copy)]
struct Size {
    whole: usize,
    /// That of the largest element or member.
    part: usize,
}

const ONE_WORD: Size = Size { whole: 1, part: 1 };

/// A word, and whether a part of it is taken.
type Use<'a> = (&'a str, bool);

impl<'a> Definitions<'a> {
    /// Notes the definition that starts with `word` and goes on with `text`, if it is one.
    pub(super) fn note(&mut self, word: &str, text: &Tokens<'a>) {
        if matches!(word, "const" | "struct" | "alias") {
            let mut text = text.clone();
            if let Some((_, Token::Word(name))) = text.next() {
                let is_type = word != "const";
                self.0.entry(name).or_insert(Definition { is_type, text, size: None });
            }
        }
    }

    /// Checks the length of `source`, which has at most `words` words as it stands.
    pub(super) fn check(mut self, source: &str, words: usize) -> Result<()> {
        self.measure();
        let largest = self.0.values().filter_map(|each| each.size).map(|size| size.whole).max();
        if words.saturating_mul(largest.unwrap_or(1)) <= MAX_EXPANDED_WORDS {
            return Ok(());
        }
        let mut total = 0_usize;
        for (place, token) in Tokens::new(source) {
            let Token::Word(word) = token else { continue };
            total = total.saturating_add(self.size_of(word).whole);
            if total > MAX_EXPANDED_WORDS {
                let what = "words, with each use of a constant or a type spelt out";
                return Err(too_many(MAX_EXPANDED_WORDS, what, Span::from(place))
                    .note("keep a large table in a buffer, or in a `var<private>`"));
            }
        }
        Ok(())
    }

    /// Gives each definition its size, after those that it uses. They come in any order.
    fn measure(&mut self) {
        let mut waiting: Vec<_> = self.0.keys().map(|&name| (name, None)).collect();
        while let Some((name, uses)) = waiting.pop() {
            let size = uses.as_deref().map(|uses| self.size_from(name, uses));
            let Some(definition) = self.0.get_mut(name) else { continue };
            if size.is_some() {
                definition.size = size;
            } else if definition.size.is_none() {
                definition.size = Some(ONE_WORD);
                let uses = definition.uses();
                waiting.push((name, Some(uses.clone())));
                waiting.extend(uses.into_iter().map(|(word, _)| (word, None)));
            }
        }
    }

    fn size_of(&self, word: &str) -> Size {
        self.0.get(word).and_then(|definition| definition.size).unwrap_or(ONE_WORD)
    }

    fn size_from(&self, name: &str, uses: &[Use<'_>]) -> Size {
        let is_type = |word| word == "array" || self.0.get(word).is_some_and(|each| each.is_type);
        let mut sizes = uses.iter().map(|&(word, is_accessed)| match self.size_of(word) {
            Size { part, .. } if is_accessed => Size { whole: part, part },
            size => size,
        });
        if is_type(name) || uses.first().is_some_and(|&(first, _)| is_type(first)) {
            sizes.fold(ONE_WORD, |sum, Size { whole, .. }| Size {
                whole: sum.whole.saturating_add(whole),
                part: sum.part.max(whole),
            })
        } else {
            // Only a constructor makes a value that is larger than its first operand.
            sizes.next().unwrap_or(ONE_WORD)
        }
    }
}

impl<'a> Definition<'a> {
    /// The words of a struct's members, or those behind the `=`.
    fn uses(&self) -> Vec<Use<'a>> {
        let tokens = self.text.clone().map(|(_, token)| token).take_while(|token| {
            !matches!(token, Token::Mark(b';' | b'}') | Token::Word("const" | "struct" | "alias"))
        });
        let mut tokens =
            tokens.skip_while(|token| !matches!(token, Token::Mark(b'=' | b'{'))).peekable();
        let mut uses = Vec::new();
        while let Some(token) = tokens.next() {
            if let Token::Word(word) = token {
                uses.push((word, matches!(tokens.peek(), Some(Token::Mark(b'[' | b'.')))));
            }
        }
        uses
    }
}
