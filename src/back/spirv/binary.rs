//! Reading and changing the words that naga wrote.
//!
//! Looking at instructions in place costs next to nothing. A fix that needs new ids or new code
//! has rspirv parse the module, which costs about as much as writing it.

use std::ops::Range;

use rspirv::{
    binary::Assemble,
    dr,
    spirv::{Capability, Op, StorageClass, Word},
};

use crate::{Error, ErrorKind, Result};

const HEADER_WORDS: usize = 5;

/// One instruction of a module.
pub(super) struct Instruction<'a> {
    pub(super) op: Op,
    /// Everything after the opcode: result type, result and operands.
    pub(super) words: &'a [Word],
    /// Where it lies in the module.
    pub(super) range: Range<usize>,
}

/// The instructions before the first function.
pub(super) fn declarations(module: &[Word]) -> impl Iterator<Item = Instruction<'_>> {
    let mut start = HEADER_WORDS;
    std::iter::from_fn(move || {
        let first = *module.get(start)?;
        let range = start..start + (first >> 16) as usize;
        start = range.end;
        let words = module.get(range.start + 1..range.end)?;
        Some(Instruction { op: Op::from_u32(first & 0xffff)?, words, range })
    })
    .take_while(|each| each.op != Op::Function)
}

impl Instruction<'_> {
    /// For a type made of others: its id, and theirs.
    pub(super) fn type_and_parts(&self) -> Option<(Word, &[Word])> {
        let parts = match self.op {
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => {
                self.words.get(1..2)
            }
            Op::TypeStruct => self.words.get(1..),
            Op::TypePointer => self.words.get(2..),
            _ => None,
        };
        self.words.first().copied().zip(parts)
    }

    /// For a variable: its pointer type and its storage class.
    pub(super) fn variable(&self) -> Option<(Word, StorageClass)> {
        match (self.op, self.words) {
            (Op::Variable, &[ty, _, class, ..]) => Some((ty, StorageClass::from_u32(class)?)),
            _ => None,
        }
    }
}

/// The capabilities that the module declares.
pub(super) fn capabilities(module: &[Word]) -> impl Iterator<Item = Capability> {
    declarations(module)
        .take_while(|each| each.op == Op::Capability)
        .filter_map(|each| Capability::from_u32(*each.words.first()?))
}

/// Whether the module declares `capability`.
pub(super) fn has_capability(module: &[Word], capability: Capability) -> bool {
    capabilities(module).any(|each| each == capability)
}

/// The extensions that the module declares.
pub(super) fn extensions(module: &[Word]) -> impl Iterator<Item = String> {
    declarations(module)
        .skip_while(|each| each.op == Op::Capability)
        .take_while(|each| each.op == Op::Extension)
        .map(|each| {
            let bytes = each.words.iter().flat_map(|word| word.to_le_bytes());
            bytes.take_while(|&byte| byte != 0).map(char::from).collect()
        })
}

/// Declares `capability`, unless the module does.
pub(super) fn require_capability(module: &mut Vec<Word>, capability: Capability) {
    if !has_capability(module, capability) {
        insert_after_capabilities(module, Op::Capability, capability.into());
    }
}

/// Declares the extension called `name`, unless the module does.
pub(super) fn require_extension(module: &mut Vec<Word>, name: &str) {
    if !extensions(module).any(|each| each == name) {
        insert_after_capabilities(module, Op::Extension, name.into());
    }
}

fn insert_after_capabilities(module: &mut Vec<Word>, op: Op, operand: dr::Operand) {
    let capabilities = declarations(module).take_while(|each| each.op == Op::Capability);
    let at = capabilities.last().map_or(HEADER_WORDS, |last| last.range.end);
    module.splice(at..at, dr::Instruction::new(op, None, None, vec![operand]).assemble());
}

/// Parses the module, lets `change` work on it, and assembles it again.
pub(super) fn edit(module: &mut Vec<Word>, change: impl FnOnce(&mut dr::Builder)) -> Result<()> {
    let parsed = dr::load_words(&*module).map_err(|cause| {
        Error::new(ErrorKind::Internal, "naga wrote SPIR-V that does not parse")
            .note(cause.to_string())
    })?;
    let mut builder = dr::Builder::new_from_module(parsed);
    change(&mut builder);
    *module = builder.module().assemble();
    Ok(())
}
