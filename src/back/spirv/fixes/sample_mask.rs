//! naga declares `SampleMask` as a `u32`, where Vulkan demands an array of them
//! (VUID-SampleMask-SampleMask-04359). Valid IR cannot hold the array, so the binary is edited.

use rspirv::{
    dr::{Builder, Instruction, Operand},
    spirv::{BuiltIn, Decoration, Op, Word},
};

use crate::{Result, back::spirv::binary, reflection::StageReflection};

/// Makes the input and the output an `array<u32, 1>`, used through element 0.
///
/// ```text
/// OpStore %mask %value                          ; before
///
/// %first = OpAccessChain %ptr_uint %mask %zero  ; after
/// OpStore %first %value
/// ```
pub(in crate::back::spirv) fn make_array(
    words: &mut Vec<Word>,
    stage: &StageReflection,
) -> Result<()> {
    if !stage.has_builtin(naga::BuiltIn::SampleMask) {
        return Ok(());
    }
    binary::edit(words, |b| {
        for variable in mask_variables(b) {
            if let Some(element) = retype(b, variable) {
                go_through_element(b, variable, element);
            }
        }
    })
}

fn mask_variables(b: &Builder) -> Vec<Word> {
    let decorated = |annotation: &Instruction| match annotation.operands[..] {
        [
            Operand::IdRef(variable),
            Operand::Decoration(Decoration::BuiltIn),
            Operand::BuiltIn(BuiltIn::SampleMask),
        ] => Some(variable),
        _ => None,
    };
    b.module_ref().annotations.iter().filter_map(decorated).collect()
}

/// What an access to the array's one element is made of.
#[derive(Clone, Copy)]
struct Element {
    pointer_type: Word,
    index: Word,
}

fn retype(b: &mut Builder, variable: Word) -> Option<Element> {
    let globals = &mut b.module_mut().types_global_values;
    let at = globals.iter().position(|each| each.result_id == Some(variable))?;
    let pointer_type = globals[at].result_type?;
    let pointer = globals.iter().find(|each| each.result_id == Some(pointer_type))?;
    let [Operand::StorageClass(class), Operand::IdRef(uint)] = pointer.operands[..] else {
        return None;
    };
    // The variable moves after its new type.
    globals.remove(at);

    let (zero, one) = (b.constant_bit32(uint, 0), b.constant_bit32(uint, 1));
    // With an id of its own it is never a buffer's array, which has a stride.
    let array = b.id();
    b.type_array_id(Some(array), uint, one);
    let array_pointer = b.type_pointer(None, class, array);
    b.variable(array_pointer, Some(variable), class, None);
    Some(Element { pointer_type, index: zero })
}

/// Redirects each load and store, whose pointer is their first operand.
fn go_through_element(b: &mut Builder, variable: Word, element: Element) {
    let mut functions = std::mem::take(&mut b.module_mut().functions);
    for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut instruction in std::mem::take(&mut block.instructions) {
            if let (Op::Load | Op::Store, Some(pointer)) =
                (instruction.class.opcode, instruction.operands.first_mut())
                && *pointer == Operand::IdRef(variable)
            {
                let first = b.id();
                block.instructions.push(Instruction::new(
                    Op::AccessChain,
                    Some(element.pointer_type),
                    Some(first),
                    vec![Operand::IdRef(variable), Operand::IdRef(element.index)],
                ));
                *pointer = Operand::IdRef(first);
            }
            block.instructions.push(instruction);
        }
    }
    b.module_mut().functions = functions;
}
