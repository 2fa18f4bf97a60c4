//! Running naga's reader, and finding what it made of each id.

use std::{
    collections::HashMap,
    panic::{self, UnwindSafe},
};

use naga::{
    Function, Handle, Module, Span,
    front::spv::{self, Frontend},
};

use super::{
    binary::{Assembled, Id},
    refusal::{malformed, unsupported, unsupported_instruction},
};
use crate::{Error, Result, ir::Global};

/// The handles that the reader gave the binary's variables and functions.
pub(super) struct Handles {
    assembled: Assembled,
    globals: HashMap<Id, Global>,
    functions: HashMap<Id, Handle<Function>>,
}

/// Turns a panic in `read` into an error.
///
/// The mends check what they rely on, which is far from all that makes SPIR-V valid. naga's reader
/// and validator assume the rest.
pub(crate) fn contain_panics<T>(read: impl FnOnce() -> Result<T> + UnwindSafe) -> Result<T> {
    panic::catch_unwind(read).unwrap_or_else(|_| {
        Err(malformed("naga's reader failed on it").note("`spirv-val` may tell why"))
    })
}

pub(super) fn read(assembled: Assembled) -> Result<(Module, Handles)> {
    let options = spv::Options { adjust_coordinate_space: false, ..spv::Options::default() };
    let module =
        Frontend::new(assembled.words.iter().copied(), &options).parse().map_err(explain)?;
    let globals = by_id(&assembled, &module.global_variables);
    let functions = by_id(&assembled, &module.functions);
    Ok((module, Handles { assembled, globals, functions }))
}

fn by_id<T>(assembled: &Assembled, arena: &naga::Arena<T>) -> HashMap<Id, Handle<T>> {
    let with_id = |(handle, _)| Some((assembled.id_at(arena.get_span(handle))?, handle));
    arena.iter().filter_map(with_id).collect()
}

impl Handles {
    /// The id of the instruction that an expression with this span was made from.
    pub fn id_at(&self, span: Span) -> Option<Id> {
        self.assembled.id_at(span)
    }

    pub fn global(&self, id: Id) -> Result<Global> {
        self.globals.get(&id).copied().ok_or_else(|| malformed(format!("%{id} is not a variable")))
    }

    pub fn function(&self, id: Id) -> Result<Handle<Function>> {
        self.functions
            .get(&id)
            .copied()
            .ok_or_else(|| malformed(format!("%{id} is not a function")))
    }
}

/// The reader reports features by their numbers.
fn explain(error: spv::Error) -> Error {
    use rspirv::spirv::{GlslStd450Op, GroupOperation, ImageFormat};
    let named = match error {
        spv::Error::UnsupportedInstruction(_, op) => return unsupported_instruction(op),
        spv::Error::UnsupportedExtInst(op) => {
            GlslStd450Op::from_u32(op).map(|op| format!("the function `{op:?}`"))
        }
        spv::Error::UnsupportedImageFormat(format) => {
            ImageFormat::from_u32(format).map(|format| format!("the image format `{format:?}`"))
        }
        spv::Error::UnsupportedGroupOperation(op) => {
            GroupOperation::from_u32(op).map(|op| format!("the subgroup operation `{op:?}`"))
        }
        spv::Error::SpecIdTooHigh(id) => {
            Some(format!("the specialization constant id {id}, which is above 65535,"))
        }
        _ => None,
    };
    named.map_or_else(|| malformed(error), unsupported)
}
