//! What WGSL's subgroup operations have and naga's lack.

use naga::{Expression, Function, GatherMode, Module, Scalar, Statement};

use super::{edits::Edits, tokens::TokenList};
use crate::ir::{self, Builder, Rules, Value};

/// The elected invocation is the active one with the lowest id.
const ELECT: &str =
    "\n@must_use fn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }";

/// Adds `subgroupElect` to a source that calls it, and declares nothing of that name.
pub(super) fn declare_elect(source: &str, tokens: &TokenList<'_>, edits: &mut Edits) {
    let is_call = |at: usize| {
        tokens.is_mark(at + 1, b"(")
            && at.checked_sub(1).and_then(|at| tokens.word(at)) != Some("fn")
    };
    let mut mentions = tokens.find("subgroupElect").peekable();
    if mentions.peek().is_some() && mentions.all(is_call) {
        edits.insert(source.len(), ELECT);
    }
}

/// Makes each lane id a `u32`. naga also makes an `i32` of a plain number.
///
/// ```wgsl
/// subgroupShuffle(x, i); subgroupShuffleXor(x, 1);          // before
/// subgroupShuffle(x, u32(i)); subgroupShuffleXor(x, 1u);    // after
/// ```
pub(super) fn convert_signed_lanes(module: &mut Module) {
    let has_subgroup_operation = |_: &Module, function: &Function| {
        let is_result = |each: &_| matches!(each, Expression::SubgroupOperationResult { .. });
        function.expressions.fetch_if(is_result).is_some()
    };
    ir::rewrite_where(module, has_subgroup_operation, &mut UnsignedLanes);
}

struct UnsignedLanes;

impl Rules for UnsignedLanes {
    fn statement(&mut self, b: &Builder<'_>, mut statement: Statement) -> Option<Value> {
        use GatherMode::{Broadcast, QuadBroadcast, Shuffle, ShuffleDown, ShuffleUp, ShuffleXor};
        if let Statement::SubgroupGather { mode, .. } = &mut statement {
            let takes_any_i32 = matches!(mode, Shuffle(_));
            if let Broadcast(lane) | QuadBroadcast(lane) | Shuffle(lane) | ShuffleDown(lane)
            | ShuffleUp(lane) | ShuffleXor(lane) = mode
                && b.shape_of(*lane).and_then(|ty| ty.scalar()) == Some(Scalar::I32)
            {
                // What stays signed is not valid WGSL, and the validator says so.
                match b.inspect(|module, function| ir::constant_integer(module, function, *lane)) {
                    Some(id @ 0..) => *lane = b.value(id as u32),
                    None if takes_any_i32 => *lane = b.to_u32(*lane),
                    _ => {}
                }
            }
        }
        b.push(statement);
        None
    }
}
