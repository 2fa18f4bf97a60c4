//! naga asks for the number of layers at a mip level, even of storage and multisampled textures,
//! which have none. And it takes the width of a 1D array with a shuffle, which cannot give a scalar.

use naga::{FastHashSet, ImageClass, ImageDimension, Module, TypeInner};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Op, Word},
};

use crate::{Result, back::spirv::binary, ir::types};

pub(in crate::back::spirv) fn correct(words: &mut Vec<Word>, module: &Module) -> Result<()> {
    let is_affected = |ty: &TypeInner| match *ty {
        TypeInner::Image { dim, arrayed: true, class } => {
            dim == ImageDimension::D1
                || class.is_multisampled()
                || matches!(class, ImageClass::Storage { .. })
        }
        _ => false,
    };
    if !types::has_type(module, is_affected) {
        return Ok(());
    }
    binary::edit(words, |b| {
        // The image types without levels, and then the values of those types.
        let mut without_levels = FastHashSet::default();
        for instruction in b.module_mut().all_inst_iter_mut() {
            let has_such_type =
                instruction.result_type.is_some_and(|ty| without_levels.contains(&ty));
            if has_such_type || declares_image_without_levels(instruction) {
                without_levels.extend(instruction.result_id);
            }
            let (op, operands) = match (instruction.class.opcode, &instruction.operands[..]) {
                (Op::ImageQuerySizeLod, &[Operand::IdRef(image), _])
                    if without_levels.contains(&image) =>
                {
                    (Op::ImageQuerySize, vec![Operand::IdRef(image)])
                }
                (Op::VectorShuffle, [vector, _, component]) => {
                    (Op::CompositeExtract, vec![vector.clone(), component.clone()])
                }
                _ => continue,
            };
            *instruction =
                Instruction::new(op, instruction.result_type, instruction.result_id, operands);
        }
    })
}

fn declares_image_without_levels(instruction: &Instruction) -> bool {
    const STORAGE: Operand = Operand::LiteralBit32(2);
    const YES: Operand = Operand::LiteralBit32(1);
    match (instruction.class.opcode, &instruction.operands[..]) {
        (Op::TypeImage, [_, _, _, _, multisampled, usage, ..]) => {
            *multisampled == YES || *usage == STORAGE
        }
        _ => false,
    }
}
