//! naga's parser gives a `let` the very expression of the local `const` that initializes it, and
//! marks that as a run-time value. The next use of the constant as one is refused, or panics.

use naga::FastHashSet;

use super::{edits::Edits, tokens::TokenList};

/// ```wgsl
/// const n = 4u; let count = n; var a: array<f32, n>;     // before
/// const n = 4u; var count = n; var a: array<f32, n>;     // after
/// ```
pub(super) fn keep_constant(tokens: &TokenList<'_>, edits: &mut Edits) {
    let declarations = tokens.find("struct").chain(tokens.find("alias"));
    let types: FastHashSet<_> = declarations.filter_map(|at| tokens.word(at + 1)).collect();
    let (mut braces, mut constants) = (0, FastHashSet::default());
    let (mut candidates, mut assigned) = (Vec::new(), FastHashSet::default());
    for index in tokens.indices() {
        braces += i32::from(tokens.is_mark(index, b"{")) - i32::from(tokens.is_mark(index, b"}"));
        match tokens.word(index) {
            Some("const") if braces > 0 => constants.extend(tokens.word(index + 1)),
            Some("let") if copies_one_of(&constants, &types, tokens, index) => {
                candidates.push(index)
            }
            Some(name) if tokens.starts_statement(index) => _ = assigned.insert(name),
            _ if braces == 0 => {
                // An assignment to a `let` has to stay an error.
                let is_read_only =
                    |&at: &usize| tokens.word(at + 1).is_some_and(|name| !assigned.contains(name));
                for keyword in candidates.drain(..).filter(is_read_only) {
                    edits.overwrite(tokens.place(keyword), "var");
                }
                (constants, assigned) = Default::default();
            }
            _ => {}
        }
    }
}

/// Whether the `let` at `keyword` may be initialized with one of `constants`, or with a part of one.
fn copies_one_of(
    constants: &FastHashSet<&str>,
    types: &FastHashSet<&str>,
    tokens: &TokenList<'_>,
    keyword: usize,
) -> bool {
    let is_constant = |at: usize| tokens.word(at).is_some_and(|name| constants.contains(name));
    let mut rest = (keyword + 1..tokens.indices().end)
        .take_while(|&at| !tokens.is_mark(at, b";") && tokens.word(at) != Some("let"))
        .skip_while(|&at| !tokens.is_mark(at, b"="))
        .filter(|&at| !tokens.is_mark(at, b"=()"));
    let Some((first, name)) = rest.next().and_then(|at| Some((at, tokens.word(at)?))) else {
        return false;
    };
    if is_constant(first) {
        return rest.next().is_none_or(|at| tokens.is_mark(at, b".["));
    }
    // As in `array(c, d)[0]`.
    let takes_part = |at: usize| tokens.is_mark(at, b".[") && tokens.is_mark(at - 1, b")");
    let is_constructor = types.contains(name)
        || ["array", "vec", "mat"].iter().any(|prefix| name.starts_with(prefix));
    is_constructor && rest.clone().any(is_constant) && rest.any(takes_part)
}
