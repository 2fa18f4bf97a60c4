//! WGSL, through naga's parser.
//!
//! Some standard WGSL stops that parser, and is edited in the text first. Some stops naga's
//! validator, and is corrected in the module afterwards. `docs/wgsl-input.md` lists both.

mod attributes;
mod const_assert;
mod diagnostics;
mod directives;
mod edits;
mod expansion;
mod final_returns;
mod frexp;
mod local_constants;
mod nested_alignment;
pub(crate) mod primitive;
mod size;
mod subgroups;
mod texel_offsets;
mod tokens;
mod unsupported;
mod zero_vectors;

use naga::{Module, Span};

use self::{
    edits::Edits,
    tokens::{Token, TokenList, Tokens},
};
use super::Read;
use crate::{
    Error, ErrorKind, Result,
    ir::{self, Unpassable},
    limits::stack::with_stack,
    passes::overrides::let_values,
};

/// An edit puts an expression inside brackets and an operator at the most.
const LEVELS_PER_EDITED_LEVEL: usize = 3;

pub(crate) fn read(source: &str) -> Result<Read> {
    let size::Measured { levels, has_fragile_constants } = size::measure(source)?;
    let mut edits = Edits::default();
    let enabled = directives::accept(source, &mut edits)?;
    let widens_exponents = frexp::applies(source, &enabled);

    // Most shaders need none of these, and are not gone through again.
    let words = ["diagnostic", "const_assert", "subgroupElect"];
    if widens_exponents || has_fragile_constants || words.iter().any(|word| source.contains(word)) {
        let tokens = TokenList::new(source);
        with_stack(levels, || diagnostics::remove_from_statements(source, &tokens, &mut edits))?;
        const_assert::bracket_conditions(&tokens, &mut edits);
        local_constants::keep_constant(&tokens, &mut edits);
        zero_vectors::spell_out(&tokens, &mut edits);
        subgroups::declare_elect(source, &tokens, &mut edits);
        if widens_exponents {
            frexp::type_exponents_as_i32(&tokens, &mut edits);
        }
    }
    let edited = edits.apply(source);
    let levels = if edited.has_insertions() { levels * LEVELS_PER_EDITED_LEVEL } else { levels };

    with_stack(levels, || {
        let mut module = parse(&edited.text, |span| edited.original(span))
            .map_err(|error| unsupported::explain(error, source))?;
        edited.restore_spans(&mut module);
        if widens_exponents {
            frexp::widen_exponents(&mut module);
        }
        nested_alignment::correct(&mut module, &edited.text)?;
        unsupported::check_abstract_calls(&module, source)?;
        texel_offsets::check(&module)?;
        final_returns::complete(&mut module);
        subgroups::convert_signed_lanes(&mut module);
        let_values::keep_at_run_time(&mut module);
        ir::specialize_calls(&mut module, Unpassable::SharedMemory)?;
        Ok(Read { module, ..Read::default() })
    })
}

/// `in_source` gives the place in the user's source for one in `text`.
fn parse(text: &str, in_source: impl Fn(Span) -> Span) -> Result<Module> {
    naga::front::wgsl::parse_str(text).map_err(|cause| {
        let error = Error::new(ErrorKind::InvalidShader, cause.message());
        let error = (cause.labels())
            .fold(error, |error, (span, message)| error.label(in_source(span), message));
        cause.notes().fold(error, Error::note)
    })
}

/// Where the declaration of the function `name` names it.
pub(crate) fn find_function(source: &str, name: &str) -> Span {
    let mut pairs = Tokens::new(source).zip(Tokens::new(source).skip(1));
    let found = pairs.find_map(|((_, keyword), (place, named))| {
        ([keyword, named] == ["fn", name].map(Token::Word)).then_some(place)
    });
    found.map_or(Span::UNDEFINED, Span::from)
}
