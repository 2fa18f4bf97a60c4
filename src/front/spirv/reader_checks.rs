//! Rejects malformed or huge code that would make naga's reader panic or run out of memory.

use std::collections::HashSet;

use rspirv::spirv::Op;

use super::{
    binary::{Binary, Edit, Function},
    errors::{malformed, too_large},
};
use crate::Result;

/// The reader writes out every part of a composite to replace one.
const MAX_INSERTED_PARTS: usize = 4 << 20;

pub(super) fn check(binary: &mut Binary) -> Result<()> {
    binary.functions.values().try_for_each(|function| check_selectors(binary, function))?;
    let mut inserted_parts = 0;
    binary.rewrite(|code, instruction| {
        match instruction.parts() {
            (Op::CompositeInsert, [_, _, path @ ..]) => {
                let mut ty = instruction.ty;
                for &index in path {
                    let count = code.part_count(ty)?;
                    if index >= count {
                        return Err(malformed(format!(
                            "an index is out of range for the type %{ty}"
                        )));
                    }
                    inserted_parts += count as usize;
                    ty = code.part_type(ty, Some(index))?;
                }
                if inserted_parts > MAX_INSERTED_PARTS {
                    return Err(too_large(
                        "elements in composites that `OpCompositeInsert` changes",
                        MAX_INSERTED_PARTS,
                    ));
                }
            }
            (Op::CompositeConstruct, []) => return Err(malformed("a composite has no parts")),
            (op, operands) if takes_numbers(op) => {
                code.numeric(instruction.ty)?;
                operands.iter().try_for_each(|&operand| code.numeric_of(operand).map(drop))?;
            }
            _ => {}
        }
        Ok(Edit::Keep)
    })
}

/// Whether `op` only takes and gives scalars and vectors.
fn takes_numbers(op: Op) -> bool {
    (Op::SNegate..=Op::FMod).contains(&op) || (Op::Any..=Op::BitCount).contains(&op)
}

/// The reader trusts a selector to be an integer that has been computed.
fn check_selectors(binary: &Binary, function: &Function) -> Result<()> {
    let mut computed = HashSet::new();
    for instruction in function.instructions() {
        if let (Op::Switch, &[selector, ..]) = instruction.parts() {
            let is_known = computed.contains(&selector) || binary.globals.contains(&selector);
            let ty = binary.numeric_of(selector)?;
            if !(is_known && ty.is_integer() && ty.count == 1) {
                return Err(malformed(format!("%{selector} cannot select a case")));
            }
        }
        computed.insert(instruction.id);
    }
    Ok(())
}
