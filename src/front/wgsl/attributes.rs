//! The `@align` and `@size` of struct members, of which naga's IR keeps only the effect.

use std::{fmt::Write, ops::Range};

use naga::{FastHashMap, Span};

use super::tokens::{Token, Tokens};
use crate::Result;

/// The attributes of one member: as places in the source, or as numbers.
#[derive(Clone, Default)]
pub(super) struct Member<T> {
    pub(super) align: Option<T>,
    pub(super) size: Option<T>,
}

/// The members of each struct, by its name.
pub(super) type Structs<'a, T> = FastHashMap<&'a str, Vec<Member<T>>>;

/// Finds the bracketed arguments in a source that naga has parsed.
pub(super) fn find(source: &str) -> Structs<'_, Range<usize>> {
    let mut structs = Structs::default();
    let mut tokens = Tokens::new(source);
    while tokens.any(|(_, token)| token == Token::Word("struct")) {
        if let Some((_, Token::Word(name))) = tokens.next() {
            structs.insert(name, members(&mut tokens));
        }
    }
    structs
}

fn members(tokens: &mut Tokens<'_>) -> Vec<Member<Range<usize>>> {
    let (mut members, mut member) = (Vec::new(), Member::default());
    while let Some((_, token)) = tokens.next() {
        match token {
            Token::Mark(b'}') => break,
            Token::Mark(b':') => members.push(std::mem::take(&mut member)),
            Token::Mark(b'@') => match tokens.next() {
                Some((_, Token::Word("align"))) => member.align = bracketed(tokens),
                Some((_, Token::Word("size"))) => member.size = bracketed(tokens),
                _ => {}
            },
            _ => {}
        }
    }
    members
}

/// From the bracket that comes next to the one that closes it.
fn bracketed(tokens: &mut Tokens<'_>) -> Option<Range<usize>> {
    let (opening, _) = tokens.next()?;
    let mut open = 1;
    let (closing, _) = tokens.find(|&(_, token)| {
        open += i32::from(token == Token::Mark(b'(')) - i32::from(token == Token::Mark(b')'));
        open == 0
    })?;
    Some(opening.start..closing.end)
}

/// Has naga evaluate the arguments, which may be any constant expressions. Each becomes the
/// workgroup size of an extra entry point: that needs no name which the source may have taken.
pub(super) fn evaluate<'a>(
    source: &str,
    structs: &Structs<'a, Range<usize>>,
) -> Result<Structs<'a, u32>> {
    let words = Tokens::new(source).map(|(place, _)| &source[place]);
    let longest_clash = words.filter(|word| word.starts_with("probe")).map(str::len).max();
    let prefix = format!("{:x<1$}", "probe", longest_clash.map_or(0, |length| length + 1));
    let members = structs.values().flatten();
    let mut probes = source.to_owned();
    for place in members.flat_map(|member| member.align.iter().chain(&member.size)) {
        let (argument, id) = (&source[place.clone()], place.start);
        _ = write!(probes, "\n@compute @workgroup_size{argument} fn {prefix}{id}() {{}}");
    }
    let module = super::parse(&probes, |_| Span::UNDEFINED)?;
    let values: FastHashMap<usize, u32> = (module.entry_points.iter())
        .filter_map(|each| {
            Some((each.name.strip_prefix(&prefix)?.parse().ok()?, each.workgroup_size[0]))
        })
        .collect();

    let value = |place: &Option<Range<usize>>| values.get(&place.as_ref()?.start).copied();
    let evaluated =
        |member: &Member<_>| Member { align: value(&member.align), size: value(&member.size) };
    Ok(structs.iter().map(|(&name, all)| (name, all.iter().map(evaluated).collect())).collect())
}
