//! Variables that share a binding, which Vulkan allows and naga's validator does not.
//!
//! Those of different kinds are moved apart. Those with the same type and qualifiers become one.
//! Anything else is an error that names both.

pub(super) mod classes;

use std::collections::HashMap;

use indexmap::IndexMap;
use naga::ResourceBinding;
use rspirv::spirv::Decoration;

use super::{
    binary::{Binary, Edit, Id, Instruction},
    errors::unsupported,
};
use crate::Result;

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    for entry in binary.entry_functions() {
        let mut owners = HashMap::new();
        let mut originals = HashMap::new();
        for (id, at @ ResourceBinding { group: set, binding }) in used_by(binary, entry)? {
            let owner = *owners.entry(at).or_insert(id);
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

fn binding_of(binary: &Binary, variable: Id) -> Option<ResourceBinding> {
    let binding = binary.decoration(variable, Decoration::Binding)?;
    let group = binary.decoration(variable, Decoration::DescriptorSet).unwrap_or(0);
    Some(ResourceBinding { group, binding })
}

/// The resources that the function `entry` uses.
fn used_by(binary: &Binary, entry: Id) -> Result<IndexMap<Id, ResourceBinding>> {
    let functions = binary.reachable([entry])?;
    let functions = functions.iter().filter_map(|function| binary.functions.get(function));
    let ids = functions.flat_map(|function| function.instructions()).flat_map(Instruction::ids);
    Ok(ids.filter_map(|id| Some((id, binding_of(binary, id)?))).collect())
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
