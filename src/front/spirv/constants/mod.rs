//! Constants that naga's reader or validator refuses, or is slow with.

pub(super) mod computed;
pub(super) mod lengths;
pub(super) mod overrides;
pub(super) mod placeholders;
pub(super) mod workgroup_initializers;
