//! Uniform buffers, storage buffers and push constants.
//!
//! naga's reader uses a buffer's SPIR-V type as its IR type. But the IR only has WGSL's layouts, so
//! a row-major matrix, a std140 `float[4]` or a `vec3` at offset 4 is rejected or read from the
//! wrong bytes. Here each buffer gets a type that has the same bytes under WGSL's rules
//! ([`planner`]), and each load and store converts to and from it ([`access`]).
//!
//! This cannot be left to the writers' padding workaround in `back::fixes`. That one only spells
//! out the gaps of a layout that is already valid IR. These layouts cannot be expressed in the IR
//! at all, and the reader drops the strides and the majorness that describe them.

mod access;
mod layout;
mod planner;
mod qualifiers;

use std::{collections::HashMap, num::NonZeroU32};

use naga::{ArraySize, Module, TypeInner};
use rspirv::spirv::StorageClass;

use self::planner::Planner;
use super::{
    Handles,
    binary::{Binary, Id, Type},
    errors::malformed,
};
use crate::{Result, ir::types};

/// The arrays of buffers, with their lengths. The reader takes one for a buffer of an array.
pub(super) struct BindingArrays(Vec<(Id, Option<u32>)>);

pub(super) fn fix(binary: &mut Binary) -> Result<BindingArrays> {
    let atomics = binary.atomic_variables()?;

    let mut buffers = Vec::new();
    for class in [StorageClass::Uniform, StorageClass::StorageBuffer, StorageClass::PushConstant] {
        buffers.extend(
            binary.variables(class)?.into_iter().map(|(variable, ty)| (variable, class, ty)),
        );
    }

    let mut planner = Planner::default();
    let mut of_variables = HashMap::new();
    let mut arrays = Vec::new();
    for (variable, class, ty) in buffers {
        let block = binary.innermost(ty)?;
        let class = qualifiers::fix(binary, variable, class, block)?;
        let mut layout = planner.of_block(binary, block, class, atomics.get(&variable).copied())?;
        if let Type::Array { length, .. } = binary.ty(ty)? {
            arrays.push((variable, length));
            layout = planner::of_binding_array(binary, ty, layout)?;
        }
        if binary.name(variable).is_none() {
            binary.copy_name(block, variable);
        }
        binary.retype_variable(variable, class, layout.stored_type()?);
        of_variables.insert(variable, layout);
    }
    planner.forget_other_offsets(binary);
    binary.rewrite(|code, instruction| access::fix(code, instruction, &of_variables))?;
    Ok(BindingArrays(arrays))
}

impl BindingArrays {
    pub(super) fn variables(&self) -> impl Iterator<Item = Id> {
        self.0.iter().map(|&(variable, _)| variable)
    }

    pub(super) fn finish(self, module: &mut Module, handles: &Handles) -> Result<()> {
        for (variable, length) in self.0 {
            let global = handles.global(variable)?;
            let TypeInner::Array { base, .. } =
                module.types[module.global_variables[global].ty].inner
            else {
                return Err(malformed("an array of bindings holds no buffers"));
            };
            let size =
                length.and_then(NonZeroU32::new).map_or(ArraySize::Dynamic, ArraySize::Constant);
            module.global_variables[global].ty =
                types::intern(module, TypeInner::BindingArray { base, size });
        }
        Ok(())
    }
}
