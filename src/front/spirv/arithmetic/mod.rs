//! Operations on values that naga's reader refuses or gives another meaning.

mod composites;
pub(super) mod decomposed_floats;
mod missing;
mod nan;
mod signedness;
mod subgroups;
mod undefined;

use super::binary::Binary;
use crate::Result;

pub(super) fn mend(binary: &mut Binary) -> Result<()> {
    // Each may write what a later one mends.
    binary.rewrite(subgroups::mend)?;
    binary.rewrite(missing::mend)?;
    binary.rewrite(signedness::mend)?;
    binary.rewrite(undefined::mend)?;
    binary.rewrite(nan::mend)?;
    binary.rewrite(composites::mend)
}
