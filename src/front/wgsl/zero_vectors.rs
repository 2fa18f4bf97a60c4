//! naga's constant evaluator counts a `vec2f()` inside a longer vector as one component, so that
//! `vec4(vec2f(), 1, 2).y` is 1.

use super::{
    edits::Edits,
    tokens::{Token, TokenList},
};

/// Gives an argument to each such constructor in another, or in a `const` that may be used in one.
///
/// ```wgsl
/// vec4(vec3f(), 1)      // before
/// vec4(vec3f(0), 1)     // after
/// ```
pub(super) fn spell_out(tokens: &TokenList<'_>, edits: &mut Edits) {
    let declares = |at| matches!(tokens.word(at), Some("fn" | "struct" | "alias"));
    let shadows_vector = |at| declares(at) && vector_size(tokens, at + 2).is_some();
    if tokens.indices().any(shadows_vector) {
        return;
    }
    let mut in_const = false;
    // For each open bracket, the size of the vector that it constructs.
    let mut open = Vec::new();
    for index in tokens.indices() {
        match tokens.get(index) {
            Some(Token::Word("const")) => in_const = true,
            Some(Token::Mark(b';')) => in_const = false,
            Some(Token::Mark(b')')) => _ = open.pop(),
            Some(Token::Mark(b'(')) => {
                let size = vector_size(tokens, index);
                if matches!(size, Some(2 | 3))
                    && tokens.is_mark(index + 1, b")")
                    && (in_const || open.last().is_some_and(|&outer| outer > size))
                {
                    let is_bool = tokens.word(index.saturating_sub(2)) == Some("bool");
                    edits.insert(tokens.place(index).end, if is_bool { "false" } else { "0" });
                }
                open.push(size);
            }
            _ => {}
        }
    }
}

/// The size of the vector type that stands before the bracket at `index`, if one does.
fn vector_size(tokens: &TokenList<'_>, index: usize) -> Option<u8> {
    let name = match tokens.before(index)? {
        Token::Word(name) => name,
        Token::Mark(b'>') => {
            let scalar = tokens.word(index.checked_sub(2)?)?;
            let is_known = matches!(scalar, "f32" | "f16" | "i32" | "u32" | "bool");
            tokens.word(index.checked_sub(4)?).filter(|_| is_known)?
        }
        Token::Mark(_) => return None,
    };
    match name.as_bytes() {
        [b'v', b'e', b'c', size @ b'2'..=b'4']
        | [b'v', b'e', b'c', size @ b'2'..=b'4', b'f' | b'h' | b'i' | b'u'] => Some(size - b'0'),
        _ => None,
    }
}
