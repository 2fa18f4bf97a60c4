//! naga's parser takes a bracket after `const_assert` to enclose the whole condition.

use super::{edits::Edits, tokens::TokenList};

/// ```wgsl
/// const_assert (a + b) == c;       // before
/// const_assert ((a + b) == c);     // after
/// ```
pub(super) fn bracket_conditions(tokens: &TokenList<'_>, edits: &mut Edits) {
    for keyword in tokens.find("const_assert").filter(|&keyword| tokens.is_mark(keyword + 1, b"("))
    {
        let ends =
            |&at: &usize| tokens.is_mark(at, b";") || tokens.word(at) == Some("const_assert");
        if let Some(end) = tokens.indices().skip(keyword + 1).find(ends)
            && tokens.partner(keyword + 1).is_some_and(|closing| closing + 1 < end)
        {
            edits.insert(tokens.place(keyword + 1).start, "(");
            edits.insert(tokens.place(end).start, ")");
        }
    }
}
