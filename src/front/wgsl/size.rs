//! How large WGSL is, found without parsing it. naga's parser recurses, mostly without a limit, and
//! takes time by the square of a function's length.

use naga::Span;

use super::{
    expansion::Definitions,
    tokens::{Token, Tokens},
};
use crate::{
    Error, ErrorKind, Result,
    limits::{
        MAX_BLOCK_DEPTH, MAX_BRACKET_DEPTH, MAX_DECLARATIONS, MAX_EXPRESSION_DEPTH,
        MAX_FUNCTION_LENGTH, MAX_NAME_BYTES, MAX_SOURCE_BYTES, too_many,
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
    /// Template lists that may be open. Only a later `>` tells one from a comparison.
    templates: usize,
    /// The depth of the item in which they began. It goes on after them, past their commas.
    around_templates: usize,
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

    fn pass_comma(&mut self) {
        let Self { templates, around_templates, .. } = *self;
        *self = Self { deepest: self.depth(), templates, around_templates, ..Self::default() };
    }

    fn open_template(&mut self) {
        self.templates += 1;
        self.around_templates = self.around_templates.max(self.operators + self.inner);
    }

    fn close_template(&mut self) {
        self.operators = self.operators.max(self.around_templates.saturating_sub(self.inner) + 1);
        self.templates -= 1;
        if self.templates == 0 {
            self.around_templates = 0;
        }
    }
}

/// The parser follows a chain of declarations with frames this many times smaller than its others.
const DECLARATIONS_PER_LEVEL: usize = 16;

/// Likewise, a chain of arrays that each hold the one before.
const ARRAYS_PER_LEVEL: usize = 64;

/// What measuring a source found.
pub(super) struct Measured {
    /// A bound on how many levels deep the parser recurses.
    pub(super) levels: usize,
    /// Whether there may be a `const` in a function, or a vector constructor without arguments.
    pub(super) has_fragile_constants: bool,
}

/// Checks the limits on WGSL text.
pub(super) fn measure(source: &str) -> Result<Measured> {
    if source.len() > MAX_SOURCE_BYTES {
        let message =
            format!("the source has {} bytes, and the limit is {MAX_SOURCE_BYTES}", source.len());
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let mut scan = Scan::default();
    let mut tokens = Tokens::new(source);
    while let Some((place, token)) = tokens.next() {
        let passed = match token {
            Token::Word(word) => scan.word(word, &tokens),
            Token::Mark(mark) => scan.mark(mark, &tokens),
        };
        if let Some((limit, what)) = passed {
            return Err(too_many(limit, what, Span::from(place)));
        }
    }
    let Scan {
        outer, level, declarations, definitions, words, arrays, has_fragile_constants, ..
    } = scan;
    definitions.check(source, words)?;

    // Brackets that never close are parsed too.
    let unclosed: usize = outer.iter().map(|level| level.depth() + 1).sum();
    let chains = declarations / DECLARATIONS_PER_LEVEL + arrays / ARRAYS_PER_LEVEL;
    Ok(Measured { levels: unclosed + level.depth() + chains, has_fragile_constants })
}

#[derive(Default)]
struct Scan<'a> {
    level: Level,
    outer: Vec<Level>,
    declarations: usize,
    definitions: Definitions<'a>,
    words: usize,
    follows_word: bool,
    follows_vector_call: bool,
    /// How many words there were up to the last vector type.
    words_to_vector: usize,
    has_fragile_constants: bool,
    arrays: usize,
    /// The words and operators of the function at hand, if there is one.
    in_function: Option<usize>,
    /// Those of everything else.
    outside_functions: usize,
}

/// A limit that has been passed, and what it counts.
type Passed = Option<(usize, &'static str)>;

fn over(count: usize, limit: usize, what: &'static str) -> Passed {
    (count > limit).then_some((limit, what))
}

impl<'a> Scan<'a> {
    fn word(&mut self, word: &'a str, rest: &Tokens<'a>) -> Passed {
        if word == "fn" && self.outer.is_empty() {
            self.in_function = Some(0);
        }
        self.definitions.note(word, rest);
        self.words += 1;
        (self.follows_word, self.follows_vector_call) = (true, false);
        if word.starts_with("vec") {
            self.words_to_vector = self.words;
        }
        self.has_fragile_constants |= word == "const" && !self.outer.is_empty();
        self.arrays += usize::from(word == "array");
        over(word.len(), MAX_NAME_BYTES, "bytes in one name or string").or(self.lengthen())
    }

    fn mark(&mut self, mark: u8, rest: &Tokens<'a>) -> Passed {
        let follows_word = std::mem::take(&mut self.follows_word);
        self.has_fragile_constants |= mark == b')' && self.follows_vector_call;
        self.follows_vector_call = mark == b'(' && self.words - self.words_to_vector <= 1;
        let Self { level, outer, .. } = self;
        let is_operator = b"+-*/%&|^!~.<>]".contains(&mark);
        level.operators += usize::from(is_operator && mark != b']');
        match mark {
            b'(' | b'[' | b'{' => outer.push(std::mem::take(level)),
            b')' | b']' | b'}' => {
                let inner = std::mem::replace(level, outer.pop().unwrap_or_default()).depth();
                level.inner = level.inner.max(inner + 1);
                level.operators += usize::from(mark == b']');
            }
            b',' => level.pass_comma(),
            b';' => level.end_item(),
            b'<' if follows_word && !matches!(rest.peek(), Some(Token::Mark(b'<' | b'='))) => {
                level.open_template();
            }
            b'>' if level.templates > 0 => level.close_template(),
            _ => {}
        }
        if mark == b'}' {
            let elses = if rest.peek() == Some(Token::Word("else")) { level.elses + 1 } else { 0 };
            level.end_item();
            level.elses = elses;
        }
        if outer.is_empty() && matches!(mark, b';' | b'}') {
            self.declarations += 1;
            self.in_function = None;
        }
        over(outer.len(), MAX_BRACKET_DEPTH, "brackets inside one another")
            .or(over(level.elses, MAX_BLOCK_DEPTH, "`else`s in one chain"))
            .or(over(level.depth(), MAX_EXPRESSION_DEPTH, "operators in one chain"))
            .or(over(self.declarations, MAX_DECLARATIONS, "declarations"))
            .or_else(|| is_operator.then(|| self.lengthen())?)
    }

    fn lengthen(&mut self) -> Passed {
        let (length, what) = match &mut self.in_function {
            Some(length) => (length, "words and operators in one function"),
            None => (&mut self.outside_functions, "words and operators outside its functions"),
        };
        *length += 1;
        over(*length, MAX_FUNCTION_LENGTH, what)
    }
}
