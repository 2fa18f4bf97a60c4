//! A 16-bit input, output or push constant needs a capability. naga declares the one for inputs
//! and outputs only on request, and otherwise widens nothing but a plain `f16` scalar or vector.

use rspirv::spirv::{Capability, Op, StorageClass, Word};

use crate::back::spirv::binary;

pub(in crate::back::spirv) fn declare(words: &mut Vec<Word>) {
    // naga declares this one along with any 16-bit type.
    if !binary::has_capability(words, Capability::StorageBuffer16BitAccess) {
        return;
    }
    let mut narrow = naga::FastHashSet::default();
    let mut needed = Vec::new();
    for each in binary::declarations(words) {
        if let (Op::TypeInt | Op::TypeFloat, &[ty, 16, ..]) = (each.op, each.words) {
            narrow.insert(ty);
        } else if let Some((ty, parts)) = each.type_and_parts() {
            if parts.iter().any(|part| narrow.contains(part)) {
                narrow.insert(ty);
            }
        } else if let Some((_, class)) = each.variable().filter(|(ty, _)| narrow.contains(ty)) {
            needed.extend(match class {
                StorageClass::Input | StorageClass::Output => {
                    Some(Capability::StorageInputOutput16)
                }
                StorageClass::PushConstant => Some(Capability::StoragePushConstant16),
                _ => None,
            });
        }
    }
    needed.into_iter().for_each(|capability| binary::require_capability(words, capability));
    // It leaves this out if no declaration names the type.
    binary::require_extension(words, "SPV_KHR_16bit_storage");
}
