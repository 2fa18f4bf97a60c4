//! `modf` and `frexp`.
//!
//! naga's reader rejects the forms that write through a pointer. The other forms return a struct
//! that must be predeclared in the IR, and the reader neither declares nor uses that type.

use naga::{PredeclaredType, Scalar};
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use crate::{
    Result,
    front::spirv::binary::{Binary, Code, Edit, Id, Kind, NO_ID, Numeric},
    ir::types,
};

/// Returns the types that the module that is read has to declare.
pub(in crate::front::spirv) fn fix(binary: &mut Binary) -> Result<Vec<PredeclaredType>> {
    let mut needed = Vec::new();
    binary.rewrite(|code, instruction| {
        let (op, value, pointer) = match instruction.glsl() {
            Some((op @ (Glsl::ModfStruct | Glsl::FrexpStruct), &[value])) => (op, value, None),
            Some((Glsl::Modf, &[value, pointer])) => (Glsl::ModfStruct, value, Some(pointer)),
            Some((Glsl::Frexp, &[value, pointer])) => (Glsl::FrexpStruct, value, Some(pointer)),
            _ => return Ok(Edit::Keep),
        };
        // Every `f16` and its parts are exact as `f32`, which all targets can decompose.
        let bits = code.numeric_of(value)?.bits;
        let value = code.resize(value, bits.max(32))?;
        needed.push(predeclared(op, code.numeric_of(value)?));

        let [fraction, rest] = decompose(code, op, value)?;
        let fraction = code.resize(fraction, bits)?;
        let rest_type = match pointer {
            Some(pointer) => code.pointee(pointer)?,
            None => code.part_type(instruction.ty, Some(1))?,
        };
        let rest_type = code.numeric(rest_type)?;
        let rest = code.resize(rest, rest_type.bits)?;
        let rest = code.bitcast(rest, rest_type)?;
        Ok(Edit::Becomes(match pointer {
            Some(pointer) => code.store(pointer, &[], rest).map(|()| fraction)?,
            None => code.op(Op::CompositeConstruct, instruction.ty, &[fraction, rest]),
        }))
    })?;
    Ok(needed)
}

/// Extracts both members at once, so that the type of the struct does not matter.
fn decompose(code: &mut Code, op: Glsl, value: Id) -> Result<[Id; 2]> {
    let fraction = code.numeric_of(value)?;
    // naga makes the exponent as wide as the fraction.
    let exponent = fraction.with_kind(Kind::Signed);
    let rest = if op == Glsl::ModfStruct { fraction } else { exponent };
    let members = [fraction, rest].map(|member| code.numeric_type(member));
    let ty = code.intern(Op::TypeStruct, NO_ID, &members);
    let pair = code.glsl_of_type(op, ty, &[value]);
    Ok([code.extract(pair, 0)?, code.extract(pair, 1)?])
}

fn predeclared(op: Glsl, numeric: Numeric) -> PredeclaredType {
    let size = types::vector_size(numeric.count as usize);
    let scalar = Scalar::float((numeric.bits / 8) as u8);
    match op {
        Glsl::ModfStruct => PredeclaredType::ModfResult { size, scalar },
        _ => PredeclaredType::FrexpResult { size, scalar },
    }
}
