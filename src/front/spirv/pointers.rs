//! Rematerializes pointers, textures and samplers at each use.
//!
//! naga's reader passes a value from one block to another in a variable, which cannot hold a
//! pointer, texture or sampler. So each is recomputed right before each use, with a single access
//! chain from its variable. Later steps rely on that to see which variable an instruction touches.

use rspirv::spirv::{Op, StorageClass};

use super::{
    binary::{Binary, Code, Edit, Id, Instruction, NO_ID, Type},
    errors::{malformed, too_large, unsupported, unsupported_instruction},
};
use crate::Result;

/// The limit that the SPIR-V specification sets.
const MAX_INDICES: usize = 255;

/// More steps than a sampled image of an element of an array of textures takes.
const MAX_STEPS: usize = 8;

/// The instructions that compute a pointer or handle.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Derivation {
    Global(Id),
    /// The next of the run-time values that are passed along with it.
    Value,
    Step {
        op: Op,
        ty: Id,
        operands: Vec<Derivation>,
    },
}

impl Derivation {
    /// The derivation of `id`. The run-time values that it needs are appended to `values`.
    pub fn of(binary: &Binary, id: Id, values: &mut Vec<Id>) -> Result<Self> {
        Self::within(MAX_STEPS, binary, id, values)
    }

    fn within(steps: usize, binary: &Binary, id: Id, values: &mut Vec<Id>) -> Result<Self> {
        if binary.globals.contains(&id) {
            return Ok(Self::Global(id));
        }
        let definition = binary.definition(id)?;
        if !is_step(binary, definition)? {
            values.push(id);
            return Ok(Self::Value);
        }
        let steps = steps.checked_sub(1);
        let steps = steps.ok_or_else(|| malformed(format!("%{id} depends on itself")))?;
        let operands = definition.ids().map(|id| Self::within(steps, binary, id, values));
        let operands = operands.collect::<Result<_>>()?;
        Ok(Self::Step { op: definition.op, ty: definition.ty, operands })
    }

    pub fn follow(&self, code: &mut Code, values: &mut impl Iterator<Item = Id>) -> Result<Id> {
        match *self {
            Self::Global(id) => Ok(id),
            Self::Value => values.next().ok_or_else(|| malformed("a call lacks an argument")),
            Self::Step { op, ty, ref operands } => {
                let operands = operands.iter().map(|operand| operand.follow(code, values));
                match (op, operands.collect::<Result<Vec<_>>>()?.as_slice()) {
                    (Op::AccessChain, &[root]) => Ok(root),
                    (_, operands) => Ok(code.op(op, ty, operands)),
                }
            }
        }
    }
}

fn is_step(binary: &Binary, instruction: &Instruction) -> Result<bool> {
    Ok(match instruction.op {
        Op::AccessChain | Op::SampledImage | Op::Image | Op::ImageTexelPointer => true,
        Op::Load => binary.is_handle(instruction.ty)?,
        _ => false,
    })
}

fn is_reference(binary: &Binary, ty: Id) -> Result<bool> {
    Ok(matches!(binary.ty(ty)?, Type::Pointer { .. }) || binary.is_handle(ty)?)
}

pub(super) fn fix(binary: &mut Binary, function: Id) -> Result<()> {
    binary.rewrite_function(function, |code, instruction| {
        let makes_reference = instruction.id != NO_ID && is_reference(code, instruction.ty)?;
        if makes_reference {
            let step = as_step(code, instruction)?;
            code.define(Instruction { id: instruction.id, ..step });
        } else if let (Op::CopyMemory, &[target, source]) = instruction.parts() {
            let source = rematerialize(code, source)?;
            let (value, target) = (code.load(source, &[])?, rematerialize(code, target)?);
            code.store(target, &[], value)?;
        } else {
            let mut changed = instruction.clone();
            let skipped = usize::from(matches!(instruction.op, Op::FunctionCall | Op::ExtInst));
            for operand in changed.ids_mut().skip(skipped) {
                *operand = rematerialize(code, *operand)?;
            }
            code.push(changed);
        }
        Ok(Edit::Remove)
    })
}

fn rematerialize(code: &mut Code, id: Id) -> Result<Id> {
    let mut values = Vec::new();
    Derivation::of(code, id, &mut values)?.follow(code, &mut values.into_iter())
}

/// The shortest equivalent of `instruction`, whose result is a pointer or handle.
fn as_step(binary: &Binary, instruction: &Instruction) -> Result<Instruction> {
    let is_handle = binary.is_handle(instruction.ty)?;
    match instruction.parts() {
        (Op::CopyObject, &[original]) if is_handle => {
            let original = binary.definition(original)?;
            if is_step(binary, original)? {
                Ok(original.clone())
            } else {
                Err(chosen_at_run_time())
            }
        }
        (Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject, &[base, ref indices @ ..]) => {
            let place = binary.place(base)?;
            if place.indices.len() + indices.len() > MAX_INDICES {
                return Err(too_large("indices in an access chain", MAX_INDICES));
            }
            let operands = [&[place.root], place.indices.as_slice(), indices].concat();
            Ok(Instruction { op: Op::AccessChain, operands, ..instruction.clone() })
        }
        (Op::Load, &[pointer]) if binary.pointer(pointer)?.0 == StorageClass::UniformConstant => {
            Ok(instruction.clone())
        }
        (Op::Image, &[sampled]) => match binary.definition(sampled)?.parts() {
            (Op::SampledImage, &[image, _]) => Ok(binary.definition(image)?.clone()),
            _ => Ok(instruction.clone()),
        },
        (Op::SampledImage | Op::ImageTexelPointer, _) => Ok(instruction.clone()),
        (Op::Load | Op::Select | Op::FunctionCall | Op::CompositeExtract, _) => {
            Err(chosen_at_run_time())
        }
        (op, _) => Err(unsupported_instruction(op)),
    }
}

fn chosen_at_run_time() -> crate::Error {
    unsupported("a pointer, texture or sampler that is stored, returned or chosen at run time")
        .note("if the source was HLSL, `spirv-opt --legalize-hlsl` removes most of these")
}
