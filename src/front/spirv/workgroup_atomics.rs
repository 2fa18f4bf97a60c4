//! Whole loads and stores of a workgroup variable that also has atomic operations.
//!
//! naga's reader makes the integers in it atomic, and then its validator refuses to load or store
//! an array or struct of those. So that is done part by part. [`super::buffers`] does the same.

use std::collections::HashSet;

use rspirv::spirv::{Op, StorageClass};

use super::binary::{Binary, Code, Edit, Id, Place, Type};
use crate::Result;

pub(super) fn mend(binary: &mut Binary) -> Result<()> {
    let mut variables = HashSet::new();
    for atomic in binary.instructions().filter(|instruction| instruction.is_atomic()) {
        let root = binary.place(atomic.operand(0)?)?.root;
        if binary.pointer(root)?.0 == StorageClass::Workgroup {
            variables.insert(root);
        }
    }
    if variables.is_empty() {
        return Ok(());
    }
    binary.rewrite(|code, instruction| {
        let (Op::Load | Op::Store, &[pointer, ref value @ ..]) = instruction.parts() else {
            return Ok(Edit::Keep);
        };
        let Place { root, indices } = code.place(pointer)?;
        match *value {
            _ if !variables.contains(&root) => Ok(Edit::Keep),
            [value] => store(code, root, &indices, value).map(|()| Edit::Remove),
            _ => load(code, root, &indices, instruction.ty).map(Edit::Becomes),
        }
    })
}

fn is_aggregate(code: &Code, ty: Id) -> Result<bool> {
    Ok(matches!(code.ty(ty)?, Type::Array { .. } | Type::Struct(_)))
}

fn load(code: &mut Code, root: Id, indices: &[Id], ty: Id) -> Result<Id> {
    if !is_aggregate(code, ty)? {
        return code.load(root, indices);
    }
    code.construct(ty, |code, index, part_type| {
        let indices = [indices, &[code.uint(index)]].concat();
        load(code, root, &indices, part_type)
    })
}

fn store(code: &mut Code, root: Id, indices: &[Id], value: Id) -> Result<()> {
    let ty = code.type_of(value)?;
    if !is_aggregate(code, ty)? {
        return code.store(root, indices, value);
    }
    (0..code.part_count(ty)?).try_for_each(|index| {
        let (part, indices) =
            (code.extract(value, index)?, [indices, &[code.uint(index)]].concat());
        store(code, root, &indices, part)
    })
}
