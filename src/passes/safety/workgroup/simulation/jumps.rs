//! Where `break`, `continue` and `return` take invocations.

use naga::Statement;

use super::{Mask, Progress};
use crate::ir::walk;

/// A place that invocations can jump to: the end of a loop, of an iteration or of a function.
pub(super) struct Target {
    /// The invocations that wait there.
    pub(super) arrived: Mask,
    /// If the whole workgroup may have jumped there, the progress when it first could.
    pub(super) fallback: Option<Vec<Progress>>,
}

/// Where `break`, `continue` and `return` lead.
pub(super) struct Jumps {
    /// The end of the innermost loop, and that of its body.
    pub(super) innermost: Option<[Target; 2]>,
    pub(super) function: Target,
}

impl Jumps {
    pub(super) fn target(&mut self, jump: &Statement) -> Option<&mut Target> {
        match (jump, &mut self.innermost) {
            (Statement::Break, Some([end, _])) | (Statement::Continue, Some([_, end])) => Some(end),
            (Statement::Return { .. }, _) => Some(&mut self.function),
            _ => None,
        }
    }
}

/// The jumps that stay inside the statement at hand.
#[derive(Clone, Copy, Default)]
pub(super) struct Caught {
    breaks: bool,
    continues: bool,
}

pub(super) fn may_jump_out(statement: &Statement, caught: Caught) -> bool {
    let caught = match statement {
        Statement::Return { .. } | Statement::Kill => return true,
        Statement::Break => return !caught.breaks,
        Statement::Continue => return !caught.continues,
        Statement::Loop { .. } => Caught { breaks: true, continues: true },
        Statement::Switch { .. } => Caught { breaks: true, ..caught },
        _ => caught,
    };
    walk::blocks(statement).flatten().any(|inner| may_jump_out(inner, caught))
}
