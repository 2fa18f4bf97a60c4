//! Whether a buffer is a storage buffer, and whether it is read-only, coherent or volatile.
//!
//! naga's reader keeps `BufferBlock` and its members' access with the IR type, so two blocks that
//! only differ there become one. In the `StorageBuffer` class it ignores what the members say.
//! Its validator refuses a write-only buffer. So all of it moves to the variable.

use rspirv::spirv::{Decoration, StorageClass};

use crate::{
    Result,
    front::spirv::binary::{Binary, Id, Target},
};

/// Gives the class that the variable is to have.
pub(super) fn mend(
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
