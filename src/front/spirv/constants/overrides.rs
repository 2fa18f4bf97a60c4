//! Which specialization constants become overrides.
//!
//! naga refuses two overrides with one id, which glslang emits for `local_size_x_id = 0` beside
//! `constant_id = 0`. All but one become plain constants, with the value that the pipeline gives.

use std::collections::BTreeMap;

use rspirv::spirv::{Decoration, Op};

use super::lengths::Evaluator;
use crate::{
    Result,
    front::spirv::binary::{Binary, Id, Instruction, Kind},
};

/// Gives the overrides to keep even if they are unused, so that a pipeline may still set them.
pub(in crate::front::spirv) fn choose(
    binary: &mut Binary,
    evaluator: &mut Evaluator,
) -> Result<Vec<Id>> {
    let mut constants: Vec<(Id, u32)> = (binary.globals.iter())
        .filter(|&&id| binary.numeric_of(id).is_ok_and(|ty| ty.bits == 32 && ty.count == 1))
        .filter_map(|&id| Some((id, binary.decoration(id, Decoration::SpecId)?)))
        .collect();
    constants.sort_by_key(|&(id, _)| binary.name(id).is_none());

    let mut chosen = BTreeMap::new();
    for (id, spec_id) in constants {
        if *chosen.entry(spec_id).or_insert(id) == id {
            binary.names.entry(id.into()).or_insert_with(|| format!("constant_{spec_id}"));
            continue;
        }
        let (ty, value) = (binary.type_of(id)?, evaluator.evaluate(binary, id)?);
        binary.undecorate(id, Decoration::SpecId);
        binary.define(match (binary.numeric(ty)?.kind, value) {
            (Kind::Bool, 0) => Instruction::new(Op::ConstantFalse, ty, id, &[]),
            (Kind::Bool, _) => Instruction::new(Op::ConstantTrue, ty, id, &[]),
            _ => Instruction::new(Op::Constant, ty, id, &[value]),
        });
    }
    Ok(chosen.into_values().collect())
}
