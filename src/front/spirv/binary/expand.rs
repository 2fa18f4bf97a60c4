//! Instructions that are expanded while parsing, because [`Instruction`] cannot represent them.

use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};

use super::{Code, Id, Instruction, Numeric};
use crate::{Result, front::spirv::errors::malformed};

/// Turns a `switch` on a 16-bit or 64-bit integer into one on the number of the matching case.
pub(super) fn switch_on_32_bits(code: &mut Code, switch: Instruction) -> Result<Instruction> {
    let (_, &[selector, default, ref cases @ ..]) = switch.parts() else { return Ok(switch) };
    let ty = code.type_of(selector)?;
    let literal_words = match code.numeric(ty)?.bits {
        32 => return Ok(switch),
        bits => bits.div_ceil(Word::BITS) as usize,
    };
    let mut selected = code.uint(0);
    let mut numbered = Vec::new();
    for (number, case) in (1..).zip(cases.chunks_exact(literal_words + 1)) {
        let (literal, target) = case.split_at(literal_words);
        let (literal, if_equal) = (code.intern(Op::Constant, ty, literal), code.uint(number));
        let is_equal = code.compute(Op::IEqual, Numeric::BOOL, &[selector, literal]);
        selected = code.compute(Op::Select, Numeric::UINT, &[is_equal, if_equal, selected]);
        numbered.push(number);
        numbered.extend(target);
    }
    Ok(Instruction::effect(Op::Switch, &[&[selected, default], numbered.as_slice()].concat()))
}

/// The `min3`, `max3` and `mid3` of `SPV_AMD_shader_trinary_minmax`.
pub(super) fn trinary_min_max(code: &mut Code, instruction: &Instruction) -> Result<Id> {
    let (_, &[_set, number @ 1..=9, a, b, c]) = instruction.parts() else {
        return Err(malformed(format!("%{} is not a `min3`, `max3` or `mid3`", instruction.id)));
    };
    // Each of the three functions has a number for floats, then unsigned, then signed integers.
    let (min, max) = match number % 3 {
        1 => (Glsl::FMin, Glsl::FMax),
        2 => (Glsl::UMin, Glsl::UMax),
        _ => (Glsl::SMin, Glsl::SMax),
    };
    let mut apply = |op, a, b| code.glsl_of_type(op, instruction.ty, &[a, b]);
    Ok(if number <= 6 {
        let op = if number <= 3 { min } else { max };
        let first = apply(op, a, b);
        apply(op, first, c)
    } else {
        let (low, high) = (apply(min, a, b), apply(max, a, b));
        let capped = apply(min, high, c);
        apply(max, low, capped)
    })
}
