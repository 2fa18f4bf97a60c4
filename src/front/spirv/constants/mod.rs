//! Constants that naga's reader or validator refuses.

pub(super) mod computed;
pub(super) mod lengths;
pub(super) mod overrides;
