//! In WGSL, the exponent that `frexp` gives is an `i32` for every float. For an `f16` naga makes it
//! an `i16`, and its parser then refuses to use that as an `i32`.

use naga::{Expression, FastHashSet, Literal, Module, Scalar, TypeInner};

use super::{
    edits::Edits,
    tokens::{Token, TokenList},
};
use crate::{
    ir::{self, types},
    limits::MAX_TYPE_DEPTH,
};

/// A shader with wgpu's own scalar types is written for naga, and keeps naga's exponents.
pub(super) fn applies(source: &str, enabled: &[&str]) -> bool {
    enabled.contains(&"f16")
        && !enabled.contains(&"wgpu_int16")
        && !enabled.contains(&"wgpu_f64")
        && source.contains("frexp")
}

/// Has the parser take each exponent for an `i32`, or a vector of them. It gives a sum the type of
/// its left operand, and leaves checking the right one to the validator.
///
/// ```wgsl
/// let e: i32 = frexp(h).exp;            // before
/// let e: i32 = (0i + frexp(h).exp);     // after
/// ```
pub(super) fn type_exponents_as_i32(tokens: &TokenList<'_>, edits: &mut Edits) {
    // If one of the shader's structs has an `exp` too, only what is plainly `frexp`'s is changed.
    let is_member =
        |at| tokens.is_mark(at + 1, b":") && !matches!(tokens.before(at), Some(Token::Word(_)));
    let is_ambiguous = tokens.find("exp").any(is_member);
    let results: FastHashSet<_> = (tokens.find("frexp"))
        .filter(|&call| tokens.before(call) == Some(Token::Mark(b'=')))
        .filter_map(|call| tokens.word(call.checked_sub(2)?))
        .chain(["frexp"])
        .collect();

    for member in tokens.find("exp").filter(|&at| tokens.before(at) == Some(Token::Mark(b'.'))) {
        if let Some(start) = operand_start(tokens, member - 1)
            && !tokens.starts_statement(start)
            && (!is_ambiguous || tokens.word(start).is_some_and(|name| results.contains(name)))
        {
            edits.insert(tokens.place(start).start, " (0i + ");
            edits.insert(tokens.place(member).end, ")");
        }
    }
}

/// The first token of the chain of calls, indices and members that the `.` at `dot` continues.
fn operand_start(tokens: &TokenList<'_>, dot: usize) -> Option<usize> {
    const KEYWORDS: [&str; 6] = ["return", "if", "while", "switch", "case", "const_assert"];
    let mut start = dot;
    // Each step into a type takes two tokens.
    for _ in 0..=2 * MAX_TYPE_DEPTH {
        start = match (tokens.before(start)?, tokens.get(start)?) {
            (Token::Mark(b')' | b']'), Token::Mark(b'.' | b'[')) => tokens.partner(start - 1)?,
            (Token::Word(word), Token::Mark(_)) if !KEYWORDS.contains(&word) => start - 1,
            (Token::Mark(b'.'), Token::Word(_)) => start - 1,
            _ => return Some(start),
        };
    }
    None
}

/// Makes an `i32` of every `i16`. A shader that does not enable that type has it only from `frexp`.
pub(super) fn widen_exponents(module: &mut Module) {
    let mut has_grown = Vec::with_capacity(module.types.len());
    for handle in module.types.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        let mut inner = module.types[handle].inner.clone();
        match &mut inner {
            TypeInner::Scalar(scalar @ Scalar::I16)
            | TypeInner::Vector { scalar: scalar @ Scalar::I16, .. } => *scalar = Scalar::I32,
            TypeInner::Struct { members, span } => {
                if let [_, exponent] = &mut members[..]
                    && has_grown[exponent.ty.index()]
                {
                    // The fraction is half as large as the exponent, and as aligned.
                    exponent.offset = types::alignment_of(module, exponent.ty) * 1;
                    *span = 2 * exponent.offset;
                }
            }
            TypeInner::Array { base, stride, .. } if has_grown[base.index()] => {
                *stride =
                    types::alignment_of(module, *base).round_up(types::size_of(module, *base));
            }
            _ => {}
        }
        has_grown.push(inner != module.types[handle].inner);
        types::reshape(module, handle, inner);
    }
    for function in ir::functions_mut(module) {
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::Literal(Literal::I16(number)) = *expression {
                *expression = Expression::Literal(Literal::I32(number.into()));
            }
        }
    }
}
