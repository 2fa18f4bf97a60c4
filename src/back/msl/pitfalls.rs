//! Most shaders have none of what Metal's fixes and checks look for. One look at a shader then
//! spares each of its pipelines theirs.

use naga::{Module, valid::ModuleInfo};

use super::{fixes, support};
use crate::ir::types;

/// Whether the code and the names of a shader hold anything for Metal's fixes and checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pitfalls {
    /// They would find nothing. No pass may add anything for them to find, which the tests check.
    Absent,
    /// They have to look.
    Possible,
}

impl Pitfalls {
    pub(crate) fn of(module: &Module, info: &ModuleInfo) -> Self {
        // A pass may compute with such a type though the shader only passes it on, and the values of
        // overrides change the code.
        let may_gain_some = types::has_unusual_widths(module) || !module.overrides.is_empty();
        if may_gain_some || finds_something(module, info) { Self::Possible } else { Self::Absent }
    }

    /// Whether what was found of a shader holds for `module`, which the passes have made of it.
    #[cfg(feature = "tool-tests")]
    pub(super) fn holds_for(self, module: &Module, info: &ModuleInfo) -> bool {
        self == Self::Possible || !finds_something(module, info)
    }
}

fn finds_something(module: &Module, info: &ModuleInfo) -> bool {
    fixes::may_apply(module, info) || support::code_needs_something(module, info)
}
