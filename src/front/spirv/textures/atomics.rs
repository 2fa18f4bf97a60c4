//! Atomic operations on images, which naga's reader lacks.
//!
//! The IR has some, if their result is not used. The reader is given a store in their place, which
//! is changed after reading. The others become intrinsics.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use naga::{AtomicFunction, Expression, ImageClass, Module, Statement, StorageAccess, TypeInner};
use rspirv::spirv::{ImageFormat, Op, Word};

use super::image_in;
use crate::{
    Result,
    front::spirv::{
        Handles,
        atomic_operands::check_relaxed,
        binary::{Binary, Code, Edit, Id, Instruction, Kind, NO_ID, Numeric},
        errors::unsupported,
    },
    intrinsics::{ImageAtomic, Intrinsic},
    ir::{types, walk},
};

#[derive(Default)]
pub(super) struct Atomics {
    /// The texels of the stores that stand for atomic operations.
    stores: HashMap<Id, AtomicFunction>,
    variables: IndexSet<Id>,
}

pub(super) fn fix(binary: &mut Binary) -> Result<Atomics> {
    let used: HashSet<Id> = binary.instructions().flat_map(Instruction::ids).collect();
    let mut atomics = Atomics::default();
    binary.rewrite(|code, instruction| {
        if !instruction.is_atomic() {
            return Ok(Edit::Keep);
        }
        let (Op::ImageTexelPointer, &[pointer, coordinate, _sample]) =
            code.definition(instruction.operand(0)?)?.parts()
        else {
            return Ok(Edit::Keep);
        };
        let variable = code.place(pointer)?.root;
        atomics.variables.insert(variable);
        let refuse = |code: &Code| {
            unsupported(format!(
                "`Op{:?}` on the image {}",
                instruction.op,
                code.describe(variable)
            ))
        };
        let (image, declared) = (code.load(pointer, &[])?, image_in(code, variable)?);
        let scalar = code.numeric(declared.texel)?;
        let (atomic, values) = operation(code, instruction, scalar)?.ok_or_else(|| refuse(code))?;

        if let Some(function) = in_ir(atomic, scalar.kind)
            && !used.contains(&instruction.id)
        {
            let texel = code.vector(scalar, &[values[0]; 4]);
            atomics.stores.insert(texel, function);
            code.push(Instruction::effect(Op::ImageWrite, &[image, coordinate, texel]));
            return Ok(Edit::Remove);
        }
        if ![ImageFormat::R32i as Word, ImageFormat::R32ui as Word].contains(&declared.format) {
            return Err(refuse(code).note("use an image of the format `r32ui` or `r32i`"));
        }
        check_relaxed(code, instruction)?;
        let read = code.compute(Op::ImageRead, scalar.with_count(4), &[image, coordinate]);
        let (intrinsic, arguments) =
            (Intrinsic::ImageAtomic(atomic), [vec![read], values].concat());
        let previous = code.intrinsic(intrinsic, declared.texel, &[variable], &arguments)?;
        if instruction.id == NO_ID {
            return Ok(Edit::Remove);
        }
        let wanted = code.numeric(instruction.ty)?;
        code.bitcast(previous, wanted).map(Edit::Becomes)
    })?;
    Ok(atomics)
}

/// What `instruction` does to a texel of the type `scalar`, and with which values: at least one.
fn operation(
    code: &mut Code,
    instruction: &Instruction,
    scalar: Numeric,
) -> Result<Option<(ImageAtomic, Vec<Id>)>> {
    use ImageAtomic::*;
    let (atomic, values) = match instruction.parts() {
        _ if !scalar.is_integer() => return Ok(None),
        (Op::AtomicLoad, _) => (Or, vec![code.integer(scalar, 0)?]),
        (Op::AtomicIIncrement, _) => (Add, vec![code.integer(scalar, 1)?]),
        (Op::AtomicIDecrement, _) if scalar.bits == 32 => (Add, vec![code.splat(scalar, u32::MAX)]),
        (Op::AtomicCompareExchange, &[_, _, _, _, value, expected]) => {
            (CompareExchange, vec![value, expected])
        }
        (Op::AtomicISub, &[_, _, _, value]) => {
            let (zero, value) = (code.integer(scalar, 0)?, code.bitcast(value, scalar)?);
            (Add, vec![code.compute(Op::ISub, scalar, &[zero, value])])
        }
        (op, &[_, _, _, value]) => {
            let atomic = match op {
                Op::AtomicIAdd => Add,
                Op::AtomicAnd => And,
                Op::AtomicOr => Or,
                Op::AtomicXor => Xor,
                Op::AtomicSMin => SignedMin,
                Op::AtomicSMax => SignedMax,
                Op::AtomicUMin => UnsignedMin,
                Op::AtomicUMax => UnsignedMax,
                Op::AtomicExchange | Op::AtomicStore => Exchange,
                _ => return Ok(None),
            };
            (atomic, vec![value])
        }
        _ => return Ok(None),
    };
    let values = values.into_iter().map(|value| code.bitcast(value, scalar));
    Ok(Some((atomic, values.collect::<Result<_>>()?)))
}

fn in_ir(atomic: ImageAtomic, texel: Kind) -> Option<AtomicFunction> {
    use ImageAtomic::*;
    Some(match (atomic, texel) {
        (Add, _) => AtomicFunction::Add,
        (And, _) => AtomicFunction::And,
        (Or, _) => AtomicFunction::InclusiveOr,
        (Xor, _) => AtomicFunction::ExclusiveOr,
        (SignedMin, Kind::Signed) | (UnsignedMin, Kind::Unsigned) => AtomicFunction::Min,
        (SignedMax, Kind::Signed) | (UnsignedMax, Kind::Unsigned) => AtomicFunction::Max,
        _ => return None,
    })
}

impl Atomics {
    pub(super) fn finish(self, module: &mut Module, handles: &Handles) -> Result<()> {
        for (_, function) in module.functions.iter_mut() {
            let mut body = std::mem::take(&mut function.body);
            walk::statements_mut(&mut body, |statement| {
                if let Statement::ImageStore { image, coordinate, array_index, value: texel } =
                    *statement
                    && let Expression::Splat { value, .. } = function.expressions[texel]
                    && let Some(id) = handles.id_at(function.expressions.get_span(texel))
                    && let Some(&fun) = self.stores.get(&id)
                {
                    *statement =
                        Statement::ImageAtomic { image, coordinate, array_index, fun, value };
                }
            });
            function.body = body;
        }
        for variable in self.variables {
            let global = handles.global(variable)?;
            module.global_variables[global].ty =
                with_atomic_access(module, module.global_variables[global].ty);
        }
        Ok(())
    }
}

fn with_atomic_access(
    module: &mut Module,
    ty: naga::Handle<naga::Type>,
) -> naga::Handle<naga::Type> {
    let mut inner = module.types[ty].inner.clone();
    match &mut inner {
        TypeInner::BindingArray { base, .. } => *base = with_atomic_access(module, *base),
        TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } => {
            *access = StorageAccess::all();
        }
        _ => {}
    }
    types::intern(module, inner)
}
