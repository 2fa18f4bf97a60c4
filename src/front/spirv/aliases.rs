//! Merges variables that share a binding, which Vulkan allows and naga's validator does not.
//!
//! Variables with the same type and qualifiers become one. Anything else is an error that names
//! both.

use std::collections::HashMap;

use rspirv::spirv::Decoration;

use super::{
    binary::{Binary, Edit, Id, Instruction},
    errors::unsupported,
};
use crate::Result;

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    for entry in binary.entry_functions() {
        let functions = binary.reachable([entry])?;
        let functions = functions.iter().filter_map(|function| binary.functions.get(function));
        let mut owners = HashMap::new();
        let mut originals = HashMap::new();
        for id in functions.flat_map(|function| function.instructions()).flat_map(Instruction::ids)
        {
            let Some(binding) = binary.decoration(id, Decoration::Binding) else { continue };
            let set = binary.decoration(id, Decoration::DescriptorSet).unwrap_or(0);
            let owner = *owners.entry((set, binding)).or_insert(id);
            if owner != id
                && originals.insert(id, owner).is_none()
                && !are_alike(binary, owner, id)?
            {
                let (first, second) = (describe(binary, owner)?, describe(binary, id)?);
                return Err(unsupported(format!(
                    "binding {binding} of set {set}, which is both {first} and {second},"
                ))
                .note("give each a binding of its own, and bind the resource twice"));
            }
        }
        if originals.is_empty() {
            continue;
        }
        binary.rewrite(|code, instruction| {
            let mut changed = instruction.clone();
            changed.ids_mut().for_each(|id| *id = originals.get(id).copied().unwrap_or(*id));
            code.push(changed);
            Ok(Edit::Remove)
        })?;
    }
    Ok(())
}

/// A block without an instance name goes by that of its type.
fn describe(binary: &Binary, variable: Id) -> Result<String> {
    let named =
        if binary.name(variable).is_some() { variable } else { binary.pointee(variable)? };
    Ok(binary.describe(named))
}

fn are_alike(binary: &Binary, a: Id, b: Id) -> Result<bool> {
    let look = |variable: Id| {
        let (class, ty) = binary.pointer(variable)?;
        // Equal members do not make two structs alike: their offsets may differ.
        let block = (!binary.is_handle(ty)?).then_some(ty);
        Ok::<_, crate::Error>((
            class,
            binary.ty(ty)?,
            block,
            binary.decorations.get(&variable.into()),
        ))
    };
    Ok(look(a)? == look(b)?)
}
