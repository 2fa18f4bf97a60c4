//! Constants that naga's reader or validator rejects, or is slow with.

pub(super) mod computed;
pub(super) mod lengths;
pub(super) mod overrides;
pub(super) mod placeholders;
