//! Runs naga's reader, maps ids to its handles, and restates its errors in terms of the SPIR-V.

use std::{
    collections::HashMap,
    panic::{self, UnwindSafe},
};

use naga::{
    Function, Handle, Module, Span,
    front::spv::{self, Frontend},
};

use super::{
    binary::{Assembled, Id, Origin},
    errors::{malformed, unsupported, unsupported_instruction},
};
use crate::{Error, ErrorKind, Result, ir::Global};

const MAY_BE_INVALID: &str =
    "this can also mean that the module is invalid, which `spirv-val` tells";

/// The handles that the reader gave the binary's variables and functions.
pub(super) struct Handles {
    assembled: Assembled,
    globals: HashMap<Id, Global>,
    functions: HashMap<Id, Handle<Function>>,
}

/// Turns a panic in `read` into an error.
///
/// The rewrites check what they rely on, which is far from all that makes SPIR-V valid. naga's
/// reader and validator assume the rest.
pub(super) fn contain_panics<T>(read: impl FnOnce() -> Result<T> + UnwindSafe) -> Result<T> {
    panic::catch_unwind(read).unwrap_or_else(|_| {
        Err(Error::new(ErrorKind::Unsupported, "the SPIR-V could not be read").note(MAY_BE_INVALID))
    })
}

pub(super) fn read(assembled: Assembled) -> Result<(Module, Handles)> {
    let options = spv::Options { adjust_coordinate_space: false, ..spv::Options::default() };
    let mut words_read = 0;
    let words = assembled.words.iter().copied().inspect(|_| words_read += 1);
    let module = Frontend::new(words, &options).parse().map_err(|error| {
        // The last word ends a function, so an error after it is about the module as a whole.
        explain(
            error,
            assembled.last_within(words_read).filter(|_| words_read < assembled.words.len()),
        )
    })?;
    let globals = by_id(&assembled, &module.global_variables);
    let functions = by_id(&assembled, &module.functions);
    Ok((module, Handles { assembled, globals, functions }))
}

fn by_id<T>(assembled: &Assembled, arena: &naga::Arena<T>) -> HashMap<Id, Handle<T>> {
    let with_id = |(handle, _)| Some((assembled.at_span(arena.get_span(handle))?.id, handle));
    arena.iter().filter_map(with_id).collect()
}

impl Handles {
    /// The id of the instruction that an expression with this span was made from.
    pub fn id_at(&self, span: Span) -> Option<Id> {
        self.assembled.at_span(span).map(|origin| origin.id)
    }

    /// Restates an error of naga's validator, which names parts of the IR, in terms of the SPIR-V.
    pub fn explain_validation(&self, error: Error) -> Error {
        if error.kind() != ErrorKind::InvalidShader {
            return error;
        }
        // Labels and notes go from the outside in.
        let origin = error.labels().filter_map(|(span, _)| self.assembled.at_span(span)).last();
        let reason = error.notes().last().map_or(error.message(), String::as_str);
        // naga's messages quote the function or variable.
        rejected(origin, error.message().split('\'').nth(1), reason)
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
fn explain(error: spv::Error, origin: Option<Origin>) -> Error {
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
        spv::Error::FunctionCallCycle(_)
        | spv::Error::ControlFlowGraphCycle(_)
        | spv::Error::InvalidId(_)
        | spv::Error::InvalidOperandCount(..) => return malformed(error),
        _ => None,
    };
    named.map_or_else(|| rejected(origin, None, &error.to_string()), unsupported)
}

/// The fallback error: naga rejects an instruction of the function or variable `name`.
fn rejected(origin: Option<Origin>, name: Option<&str>, reason: &str) -> Error {
    let name = name.map(|name| name.trim_end_matches("_inner")).filter(|name| !name.is_empty());
    let instruction = origin.map(|origin| match origin.glsl {
        Some(function) => format!("this use of the function `{function:?}`"),
        None => format!("this use of `Op{:?}`", origin.op),
    });
    let instruction = instruction.unwrap_or_else(|| "a construct".to_owned());
    let mut error = unsupported(match name {
        Some(name) => format!("{instruction} in `{name}`"),
        None => instruction,
    });
    // A number in brackets is a handle of the IR, which means nothing to the user.
    if !reason.contains('[') {
        error = error.note(reason);
    }
    error.note(MAY_BE_INVALID)
}
