//! Which loop, switch and case each block of a function is in.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::Op;

use super::{Block, Function, Id, Merge};
use crate::{
    Result,
    front::spirv::errors::{malformed, too_large},
    limits::MAX_BLOCK_DEPTH,
};

/// The constructs around a block's exit, which include the one that the block is the header of.
#[derive(Clone, Copy, Default)]
pub(in crate::front::spirv) struct Scope {
    pub depth: usize,
    pub innermost_loop: Option<Loop>,
    /// The innermost switch, unless a loop lies between.
    pub switch: Option<Switch>,
    /// The first block of the case of [`Self::switch`].
    pub case: Option<Id>,
    /// The merge block of the innermost construct, if that is an `if`.
    selection: Option<Id>,
    /// The case that the block itself falls through to.
    pub falls_into: Option<Id>,
}

#[derive(Clone, Copy)]
pub(in crate::front::spirv) struct Loop {
    header: Id,
    pub merge: Id,
    continuing: Id,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::front::spirv) struct Switch {
    pub merge: Id,
    /// The merge block of the next switch further out, unless a loop lies between.
    pub outer: Option<Id>,
}

impl Scope {
    /// Whether a branch to `target` is a `break`, a `continue`, a back edge or the end of an `if`.
    pub fn is_left_by(&self, target: Id) -> bool {
        let of_loop = |it: Loop| [it.header, it.merge, it.continuing].contains(&target);
        self.selection == Some(target)
            || self.switch.is_some_and(|switch| switch.merge == target)
            || self.innermost_loop.is_some_and(of_loop)
    }

    /// The scope of the exit of `block`, which starts in this one.
    fn inside(self, block: &Block) -> Self {
        let is_nested = block.merge.is_some() || block.exit.op == Op::BranchConditional;
        let depth = self.depth + usize::from(is_nested);
        match block.merge {
            None => Self { depth, ..self },
            Some(Merge::Loop { merge, continuing }) => {
                let innermost_loop = Some(Loop { header: block.label, merge, continuing });
                Self { depth, innermost_loop, ..Self::default() }
            }
            Some(Merge::Selection { merge }) if block.exit.op == Op::Switch => {
                let switch = Some(Switch { merge, outer: self.switch.map(|outer| outer.merge) });
                Self { depth, innermost_loop: self.innermost_loop, switch, ..Self::default() }
            }
            Some(Merge::Selection { merge }) => Self { depth, selection: Some(merge), ..self },
        }
    }
}

/// Puts the blocks in the order of structured source code, and returns each one's scope.
///
/// Blocks that are neither branched to nor named by a header are dropped.
pub(in crate::front::spirv) fn structure(function: &mut Function) -> Result<HashMap<Id, Scope>> {
    sort_blocks(function)?;
    let mut starts: HashMap<Id, Scope> = HashMap::new();
    let mut exits = HashMap::new();
    for block in &function.blocks {
        let unstructured = || malformed(format!("the branch of %{} is unstructured", block.label));
        let start = *starts.entry(block.label).or_default();
        let mut exit = start.inside(block);
        if exit.depth >= MAX_BLOCK_DEPTH {
            return Err(too_large("levels of nested control flow", MAX_BLOCK_DEPTH));
        }
        let is_switch = block.exit.op == Op::Switch;
        if is_switch && !matches!(block.merge, Some(Merge::Selection { .. })) {
            return Err(unstructured());
        }

        let labels = block.merge.into_iter().flat_map(Merge::labels);
        for (label, scope) in labels.zip([start, exit]) {
            let is_own_continuing = label == block.label && scope.depth == exit.depth;
            if !is_own_continuing && starts.insert(label, scope).is_some() {
                return Err(unstructured());
            }
        }
        let entered: HashSet<Id> = block.targets().filter(|&to| !exit.is_left_by(to)).collect();
        let inside = exit;
        for target in entered {
            let case = if is_switch { Some(target) } else { inside.case };
            match starts.insert(target, Scope { case, ..inside }) {
                None => {}
                Some(next) if next.case == Some(target) && next.switch == inside.switch => {
                    starts.insert(target, next);
                    let is_last_in_case = inside.selection.is_none() && inside.case.is_some();
                    if !is_last_in_case || exit.falls_into.replace(target).is_some() {
                        return Err(unstructured());
                    }
                }
                Some(_) => return Err(unstructured()),
            }
        }
        exits.insert(block.label, exit);
    }
    Ok(exits)
}

/// Reverse post-order, with merge blocks and continue targets visited first so that they end last.
fn sort_blocks(function: &mut Function) -> Result<()> {
    enum Step {
        Visit(Id),
        Finish(Block),
    }

    let first = function.blocks.first().ok_or_else(|| malformed("a function has no body"))?;
    let mut steps = vec![Step::Visit(first.label)];
    let labels: HashSet<Id> = function.blocks.iter().map(|block| block.label).collect();
    let mut unvisited: HashMap<Id, Block> =
        function.blocks.drain(..).map(|block| (block.label, block)).collect();
    while let Some(step) = steps.pop() {
        match step {
            Step::Visit(label) if !labels.contains(&label) => {
                return Err(malformed(format!("%{label} is not a block of its function")));
            }
            Step::Visit(label) => {
                let Some(block) = unvisited.remove(&label) else { continue };
                let ends: Vec<Id> = block.merge.into_iter().flat_map(Merge::labels).collect();
                let next: Vec<Id> = block.targets().chain(ends.into_iter().rev()).collect();
                steps.push(Step::Finish(block));
                steps.extend(next.into_iter().map(Step::Visit));
            }
            Step::Finish(block) => function.blocks.push(block),
        }
    }
    function.blocks.reverse();
    Ok(())
}
