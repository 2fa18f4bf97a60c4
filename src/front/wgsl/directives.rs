//! `enable` and `requires` directives that naga refuses, for features that work here.

use naga::Span;

use super::{
    edits::Edits,
    tokens::{Token, Tokens},
    unsupported,
};
use crate::Result;

/// Each with the directive that names it.
const ACCEPTED: [(&str, &str); 5] = [
    ("enable", "subgroups"),
    ("requires", "subgroup_id"),
    ("requires", "subgroup_uniformity"),
    ("requires", "texture_formats_tier1"),
    ("requires", "unrestricted_pointer_parameters"),
];

/// Takes the accepted names out of their directives, and gives the extensions that are enabled.
pub(super) fn accept<'a>(source: &'a str, edits: &mut Edits) -> Result<Vec<&'a str>> {
    let mut enabled = Vec::new();
    let mut tokens = Tokens::new(source);
    while let Some((keyword_place, Token::Word(keyword))) = tokens.next() {
        match keyword {
            "enable" | "requires" => {}
            "diagnostic" if tokens.any(|(_, token)| token == Token::Mark(b';')) => continue,
            _ => break,
        }
        let mut keeps_a_name = false;
        let end = loop {
            // naga reports a list that is not well formed.
            let (
                Some((place, Token::Word(name))),
                Some((after, Token::Mark(mark @ (b',' | b';')))),
            ) = (tokens.next(), tokens.next())
            else {
                return Ok(enabled);
            };
            unsupported::check_extension(keyword, name, Span::from(place.clone()))?;
            enabled.extend((keyword == "enable").then_some(name));
            if ACCEPTED.contains(&(keyword, name)) {
                edits.blank(place.start..if mark == b',' { after.end } else { place.end });
            } else {
                keeps_a_name = true;
            }
            if mark == b';' {
                break after.end;
            }
            if let Some((last, Token::Mark(b';'))) = tokens.clone().next() {
                tokens.next();
                break last.end;
            }
        };
        if !keeps_a_name {
            edits.blank(keyword_place.start..end);
        }
    }
    Ok(enabled)
}
