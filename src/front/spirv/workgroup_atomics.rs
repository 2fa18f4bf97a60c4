//! Workgroup variables that have atomic operations.
//!
//! naga's reader makes the scalars in such a variable atomic, and then its validator rejects a load
//! or store of an array or struct of those. So these are split into one per scalar. A vector cannot
//! hold atomics at all, so it becomes an array. [`super::buffers`] does the same for buffers.

use std::collections::HashMap;

use rspirv::spirv::{Op, StorageClass};

use super::{
    binary::{Atomics, Binary, Code, Edit, Id, Instruction, NO_ID, Place, Target, Type},
    errors::unsupported,
};
use crate::Result;

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    let mut variables = binary.atomic_variables()?;
    variables.retain(|&root, _| matches!(binary.pointer(root), Ok((StorageClass::Workgroup, _))));
    if variables.is_empty() {
        return Ok(());
    }
    let mut converted = HashMap::new();
    for (&variable, _) in variables.iter().filter(|(_, atomics)| **atomics == Atomics::InVectors) {
        let ty = without_vectors(binary, binary.pointee(variable)?, &mut converted)?;
        binary.retype_variable(variable, StorageClass::Workgroup, ty);
    }

    binary.rewrite(|code, instruction| {
        let op = instruction.op;
        if !(matches!(op, Op::Load | Op::Store | Op::AccessChain) || instruction.is_atomic()) {
            return Ok(Edit::Keep);
        }
        let Place { root, indices } = code.place(instruction.operand(0)?)?;
        match instruction.parts() {
            _ if !variables.contains_key(&root) => Ok(Edit::Keep),
            // It follows the old type, and each of its users gets a new one.
            (Op::AccessChain, _) => Ok(Edit::Remove),
            (Op::Load, _) => {
                let pointer = code.access(root, &indices)?;
                load(code, pointer, instruction.ty).map(Edit::Becomes)
            }
            (Op::Store, _) => {
                let pointer = code.access(root, &indices)?;
                store(code, pointer, instruction.operand(1)?).map(|()| Edit::Remove)
            }
            (Op::AtomicFAddEXT, _) => {
                let name = code.describe(root);
                Err(unsupported(format!("a float atomic on the workgroup variable {name}"))
                    .note("use integers, or a storage buffer"))
            }
            (_, operands) => {
                let pointer = code.access(root, &indices)?;
                let operands = [pointer].into_iter().chain(operands.iter().copied().skip(1));
                code.push(Instruction { operands: operands.collect(), ..instruction.clone() });
                Ok(Edit::Remove)
            }
        }
    })
}

/// `ty` with an array in place of each vector and matrix, so that the same indices apply.
fn without_vectors(binary: &mut Binary, ty: Id, converted: &mut HashMap<Id, Id>) -> Result<Id> {
    if let Some(&known) = converted.get(&ty) {
        return Ok(known);
    }
    let new = match binary.ty(ty)? {
        Type::Numeric(vector) if vector.count > 1 => {
            let scalar = binary.numeric_type(vector.with_count(1));
            binary.array_type(scalar, Some(vector.count))
        }
        Type::Matrix { column: element, columns: length }
        | Type::Array { element, length: Some(length) } => {
            let element = without_vectors(binary, element, converted)?;
            binary.array_type(element, Some(length))
        }
        Type::Struct(members) => {
            let members = members.iter().map(|&ty| without_vectors(binary, ty, converted));
            let members = members.collect::<Result<Vec<_>>>()?;
            let new = binary.declare(Op::TypeStruct, NO_ID, &members);
            binary.copy_name(ty, new);
            for index in 0..members.len() as u32 {
                binary.copy_name(Target::Member(ty, index), Target::Member(new, index));
            }
            new
        }
        _ => ty,
    };
    Ok(*converted.entry(ty).or_insert(new))
}

fn points_to_aggregate(code: &Code, pointer: Id) -> Result<bool> {
    Ok(matches!(code.ty(code.pointee(pointer)?)?, Type::Array { .. } | Type::Struct(_)))
}

fn part(code: &mut Code, pointer: Id, index: u32) -> Result<Id> {
    let Place { root, mut indices } = code.place(pointer)?;
    indices.push(code.uint(index));
    code.access(root, &indices)
}

/// `ty` is the type that the shader's code expects.
fn load(code: &mut Code, pointer: Id, ty: Id) -> Result<Id> {
    if !points_to_aggregate(code, pointer)? {
        return code.load(pointer, &[]);
    }
    code.construct(ty, |code, index, part_type| {
        let pointer = part(code, pointer, index)?;
        load(code, pointer, part_type)
    })
}

fn store(code: &mut Code, pointer: Id, value: Id) -> Result<()> {
    if !points_to_aggregate(code, pointer)? {
        return code.store(pointer, &[], value);
    }
    (0..code.part_count(code.type_of(value)?)?).try_for_each(|index| {
        let (pointer, value) = (part(code, pointer, index)?, code.extract(value, index)?);
        store(code, pointer, value)
    })
}
