//! A construct whose merge block is also the continue target of the loop around it.
//!
//! SPIR-V has since ruled that out, but older optimizers, such as the one in DXC, join the two.
//! The construct gets a merge block of its own.

use std::collections::{HashMap, HashSet};

use crate::front::spirv::binary::{Binary, Block, Function, Id, Merge};

pub(super) fn fix(binary: &mut Binary, function: &mut Function) {
    // A loop that is its own continue target is not around what comes before it.
    let continue_target =
        |block: &Block| block.merge?.labels().nth(1).filter(|&it| it != block.label);
    let continue_targets: HashSet<Id> =
        function.blocks.iter().filter_map(continue_target).collect();
    let blocks: HashMap<Id, &Block> =
        function.blocks.iter().map(|block| (block.label, block)).collect();

    // By header: the block that it shares, and its own.
    let mut merges = HashMap::new();
    let mut loop_of = HashMap::new();
    for header in &function.blocks {
        let shared = header.merge.and_then(|merge| merge.labels().next());
        let Some(shared) = shared.filter(|label| continue_targets.contains(label)) else {
            continue;
        };
        merges.insert(header.label, (shared, binary.fresh_id()));
        // Out of an `if` or a `switch`, a branch to the shared block may stay, as a `continue`.
        if matches!(header.merge, Some(Merge::Loop { .. })) {
            claim_body(&blocks, header, shared, &mut loop_of);
        }
    }

    let mut added = Vec::new();
    for block in &mut function.blocks {
        if let Some(&(shared, own)) = loop_of.get(&block.label).and_then(|it| merges.get(it)) {
            block
                .targets_mut()
                .filter(|target| **target == shared)
                .for_each(|target| *target = own);
        }
        if let Some(&(shared, own)) = merges.get(&block.label)
            && let Some(Merge::Selection { merge } | Merge::Loop { merge, .. }) = &mut block.merge
        {
            *merge = own;
            added.push(Block::jump(own, shared));
        }
    }
    function.blocks.extend(added);
}

/// Records `header` for each block that may break out of its loop, which ends at `end`.
fn claim_body(
    blocks: &HashMap<Id, &Block>,
    header: &Block,
    end: Id,
    loop_of: &mut HashMap<Id, Id>,
) {
    let mut inner_loops = HashSet::new();
    let mut pending = vec![header.label];
    while let Some(label) = pending.pop() {
        let Some(block) = blocks.get(&label).filter(|_| label != end) else { continue };
        match block.merge {
            Some(Merge::Loop { merge, .. }) if label != header.label => {
                pending.extend(inner_loops.insert(label).then_some(merge));
            }
            _ if loop_of.insert(label, header.label).is_none() => pending.extend(block.targets()),
            _ => {}
        }
    }
}
