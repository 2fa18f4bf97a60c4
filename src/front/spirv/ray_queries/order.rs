//! Refuses the orders of operations on a query that naga's ray queries cannot follow.

use std::collections::{HashMap, HashSet};

use super::{Operation, shared_query};
use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Function, Id},
        errors::unsupported,
    },
};

/// Checks `query`, which only the function `user` uses.
pub(super) fn check(binary: &Binary, query: Id, user: Id) -> Result<()> {
    let function = binary.function(user)?;
    let follows = |from_start, first: fn(Operation) -> bool, then: fn(Operation) -> bool| {
        can_follow(binary, function, query, from_start, first, then)
    };
    // glslang makes every query a global variable, which may hold on to an earlier call's ray.
    let is_global = binary.globals.contains(&query) && !binary.entry_functions().contains(&user);
    if is_global && follows(true, |_| false, |_| true) {
        return Err(shared_query());
    }
    let is_committed = |operation| matches!(operation, Operation::Committed(_));
    let traverses = |operation| !matches!(operation, Operation::Committed(_) | Operation::Ray(_));
    if follows(false, is_committed, traverses) {
        return Err(unsupported("reading the committed intersection of a ray query that goes on")
            .note("keep the nearest distance in a variable, and read the rest after the loop"));
    }
    Ok(())
}

/// Whether `then` can run after `first`, or `from_start`, before the query is initialized again.
fn can_follow(
    binary: &Binary,
    function: &Function,
    query: Id,
    from_start: bool,
    first: fn(Operation) -> bool,
    then: fn(Operation) -> bool,
) -> bool {
    let blocks: HashMap<_, _> = function.blocks.iter().map(|block| (block.label, block)).collect();
    let mut pending = Vec::from_iter(function.blocks.first().map(|it| (it.label, from_start)));
    let mut seen = HashSet::new();
    while let Some(visit @ (label, mut is_after)) = pending.pop() {
        let Some(block) = blocks.get(&label).filter(|_| seen.insert(visit)) else { continue };
        let operations = block.body.iter().filter_map(|each| Operation::of(binary, each));
        for (operation, _) in operations.filter(|&(_, each)| each == query) {
            match operation {
                Operation::Initialize => is_after = false,
                _ if is_after && then(operation) => return true,
                _ => is_after |= first(operation),
            }
        }
        pending.extend(block.targets().map(|target| (target, is_after)));
    }
    false
}
