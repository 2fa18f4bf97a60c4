//! Atomic operations on images, which naga's reader lacks.
//!
//! The IR has those whose result is not used. The reader is given a store in their place, which is
//! changed after reading.

use std::collections::{HashMap, HashSet};

use naga::{AtomicFunction, Expression, ImageClass, Module, Statement, StorageAccess, TypeInner};
use rspirv::spirv::Op;

use crate::{
    Result,
    front::spirv::{
        Handles,
        binary::{Binary, Edit, Id, Instruction, Kind},
        errors::unsupported,
    },
    ir::{self, types, walk},
};

/// The texels of the stores that stand for atomic operations.
pub(super) struct Atomics(HashMap<Id, AtomicFunction>);

pub(super) fn fix(binary: &mut Binary) -> Result<Atomics> {
    let used: HashSet<Id> = binary.instructions().flat_map(Instruction::ids).collect();
    let mut atomics = HashMap::new();
    binary.rewrite(|code, instruction| {
        if !instruction.is_atomic() {
            return Ok(Edit::Keep);
        }
        let (Op::ImageTexelPointer, &[image, coordinate, _sample]) =
            code.definition(instruction.operand(0)?)?.parts()
        else {
            return Ok(Edit::Keep);
        };
        let name = code.describe(code.place(image)?.root);
        let (op, value) = (instruction.op, instruction.operand(3));
        let function = match (op, code.numeric(instruction.ty).map(|scalar| scalar.kind)) {
            _ if used.contains(&instruction.id) => {
                return Err(unsupported(format!(
                    "the result of an atomic operation on the image {name}"
                ))
                .note("use a storage buffer instead"));
            }
            (Op::AtomicIAdd, _) => AtomicFunction::Add,
            (Op::AtomicAnd, _) => AtomicFunction::And,
            (Op::AtomicOr, _) => AtomicFunction::InclusiveOr,
            (Op::AtomicXor, _) => AtomicFunction::ExclusiveOr,
            (Op::AtomicSMin, Ok(Kind::Signed)) | (Op::AtomicUMin, Ok(Kind::Unsigned)) => {
                AtomicFunction::Min
            }
            (Op::AtomicSMax, Ok(Kind::Signed)) | (Op::AtomicUMax, Ok(Kind::Unsigned)) => {
                AtomicFunction::Max
            }
            _ => return Err(unsupported(format!("`Op{op:?}` on the image {name}"))),
        };
        let (image, scalar) = (code.load(image, &[])?, code.numeric(instruction.ty)?);
        let texel = code.vector(scalar, &[value?; 4]);
        atomics.insert(texel, function);
        code.push(Instruction::effect(Op::ImageWrite, &[image, coordinate, texel]));
        Ok(Edit::Remove)
    })?;
    Ok(Atomics(atomics))
}

impl Atomics {
    pub(super) fn finish(self, module: &mut Module, handles: &Handles) {
        let mut changed = Vec::new();
        for (_, function) in module.functions.iter_mut() {
            let mut body = std::mem::take(&mut function.body);
            walk::statements_mut(&mut body, |statement| {
                if let Statement::ImageStore { image, coordinate, array_index, value: texel } =
                    *statement
                    && let Expression::Splat { value, .. } = function.expressions[texel]
                    && let Some(id) = handles.id_at(function.expressions.get_span(texel))
                    && let Some(&fun) = self.0.get(&id)
                {
                    *statement =
                        Statement::ImageAtomic { image, coordinate, array_index, fun, value };
                    changed.extend(ir::root_global(function, image));
                }
            });
            function.body = body;
        }
        for global in changed {
            let mut ty = module.types[module.global_variables[global].ty].inner.clone();
            if let TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } = &mut ty {
                *access = StorageAccess::all();
            }
            module.global_variables[global].ty = types::intern(module, ty);
        }
    }
}
