//! Structs without members, which naga's IR lacks. Each gets a member that nothing reads.
//!
//! By now a buffer's stored type has none, so no layout changes.

use rspirv::spirv::Op;

use crate::{
    Result,
    front::spirv::binary::{Binary, Edit, Instruction, Numeric, Target},
};

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    let mut empty = binary.globals_of(Op::TypeStruct);
    empty.retain(|each| each.operands.is_empty());
    if empty.is_empty() {
        return Ok(());
    }
    let member = binary.numeric_type(Numeric::UINT);
    for ty in empty {
        binary.names.insert(Target::Member(ty.id, 0), "unused".to_owned());
        binary.define(Instruction { operands: vec![member], ..ty });
    }
    for op in [Op::ConstantComposite, Op::SpecConstantComposite] {
        for constant in binary.globals_of(op).into_iter().filter(|each| each.operands.is_empty()) {
            binary.define(Instruction { op: Op::ConstantNull, ..constant });
        }
    }
    binary.rewrite(|code, instruction| {
        Ok(match instruction.parts() {
            (Op::CompositeConstruct, []) if code.part_count(instruction.ty)? == 1 => {
                Edit::Becomes(code.zero(instruction.ty))
            }
            _ => Edit::Keep,
        })
    })
}
