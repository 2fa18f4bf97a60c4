//! Moves a buffer's storage class and its `readonly`, `coherent` and `volatile` to the variable.
//!
//! naga's reader keeps `BufferBlock` and the members' access with the IR type, so it merges two
//! blocks that only differ in those. In the `StorageBuffer` class it ignores the members'
//! qualifiers. And its validator rejects a write-only buffer.

use rspirv::spirv::{Decoration, StorageClass};

use crate::{
    Result,
    front::spirv::binary::{Binary, Id, Target},
};

/// Returns the class that the variable is to have.
pub(super) fn fix(
    binary: &mut Binary,
    variable: Id,
    class: StorageClass,
    block: Id,
) -> Result<StorageClass> {
    let is_old_style = class == StorageClass::Uniform && binary.has(block, Decoration::BufferBlock);
    if class != StorageClass::StorageBuffer && !is_old_style {
        return Ok(class);
    }
    let members = (0..binary.part_count(block)?).map(|index| Target::Member(block, index));
    if members.clone().all(|member| binary.has(member, Decoration::NonWritable)) {
        binary.decorate(variable, Decoration::NonWritable, 0);
    }
    for decoration in [Decoration::Coherent, Decoration::Volatile] {
        if members.clone().any(|member| binary.has(member, decoration)) {
            binary.decorate(variable, decoration, 0);
        }
    }
    binary.undecorate(variable, Decoration::NonReadable);
    Ok(StorageClass::StorageBuffer)
}
