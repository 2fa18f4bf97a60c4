//! Chooses which specialization constants become overrides.
//!
//! Some cannot be one: 16-bit and 64-bit integers, floats whose default is not finite, and a second
//! constant with the same id, which glslang emits for `local_size_x_id = 0` beside
//! `constant_id = 0`. These become plain constants with the pipeline's value, and the module is
//! read again when that changes. An unused override keeps their name and id available to set.

use std::collections::{BTreeMap, btree_map::Entry};

use rspirv::spirv::{Decoration, Op};

use super::{computed::is_finite, lengths::Evaluator};
use crate::{
    Result,
    front::spirv::binary::{Binary, Id, Instruction, Kind, Numeric},
};

/// Returns the overrides, which are kept even if unused so that a pipeline may still set them.
pub(in crate::front::spirv) fn choose(
    binary: &mut Binary,
    evaluator: &mut Evaluator,
) -> Result<Vec<Id>> {
    let mut constants: Vec<(Id, u32)> = (binary.globals.iter())
        .filter(|&&id| binary.numeric_of(id).is_ok_and(|ty| ty.count == 1))
        .filter_map(|&id| Some((id, binary.decoration(id, Decoration::SpecId)?)))
        .collect();
    constants.sort_by_key(|&(id, _)| binary.name(id).is_none());

    let mut chosen = BTreeMap::new();
    for (id, spec_id) in constants {
        if let Entry::Vacant(slot) = chosen.entry(spec_id) {
            binary.names.entry(id.into()).or_insert_with(|| format!("constant_{spec_id}"));
            if *slot.insert(override_for(binary, id, spec_id)?) == id {
                continue;
            }
        }
        let (ty, words) = (binary.type_of(id)?, evaluator.specialized(binary, id)?);
        binary.undecorate(id, Decoration::SpecId);
        binary.define(match (binary.numeric(ty)?.kind, words.as_slice()) {
            (Kind::Bool, [0]) => Instruction::new(Op::ConstantFalse, ty, id, &[]),
            (Kind::Bool, _) => Instruction::new(Op::ConstantTrue, ty, id, &[]),
            _ => Instruction::new(Op::Constant, ty, id, &words),
        });
    }
    Ok(chosen.into_values().collect())
}

/// The constant itself if it can be an override, and otherwise a new one that takes its name.
fn override_for(binary: &mut Binary, constant: Id, spec_id: u32) -> Result<Id> {
    let ty = binary.numeric_of(constant)?;
    let default = binary.definition(constant)?.operands.clone();
    let (ty, default) = match (ty.kind, default.as_slice()) {
        (Kind::Float, words) if !is_finite(ty.bits, words) => (ty, vec![0; words.len()]),
        (Kind::Float | Kind::Bool, _) => return Ok(constant),
        (_, &[low, high]) => {
            let bits = u64::from(high) << 32 | u64::from(low);
            let value =
                if ty.kind == Kind::Signed { bits.cast_signed() as f64 } else { bits as f64 };
            let bits = value.to_bits();
            (Numeric { bits: 64, ..Numeric::FLOAT }, vec![bits as u32, (bits >> 32) as u32])
        }
        _ if ty.bits == 16 => (Numeric { bits: 32, ..ty }, default),
        _ => return Ok(constant),
    };
    let ty = binary.numeric_type(ty);
    let id = binary.declare(Op::SpecConstant, ty, &default);
    binary.decorate(id, Decoration::SpecId, spec_id);
    binary.copy_name(constant, id);
    binary.names.remove(&constant.into());
    Ok(id)
}
