//! Arithmetic that naga's reader rejects or miscompiles.

pub(super) mod ballots;
mod composites;
pub(super) mod decomposed_floats;
mod empty_structs;
mod missing;
mod nan;
mod signedness;
mod subgroups;
mod undefined;

use super::binary::Binary;
use crate::Result;

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    empty_structs::fix(binary)?;
    // Each step may emit instructions that a later one rewrites.
    binary.rewrite(subgroups::fix)?;
    binary.rewrite(missing::fix)?;
    binary.rewrite(signedness::fix)?;
    binary.rewrite(undefined::fix)?;
    binary.rewrite(nan::fix)?;
    binary.rewrite(composites::fix)
}
