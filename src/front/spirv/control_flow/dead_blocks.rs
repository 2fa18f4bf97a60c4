//! Unreachable blocks.
//!
//! naga's reader appends an unreachable block to the function's body, where it does run. It also
//! ignores `OpUnreachable`, which can leave a function without its final `return`.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::Op;

use crate::{
    Result,
    front::spirv::binary::{Binary, Block, Function, Id, Instruction, Merge, Type},
};

/// Empties the dead blocks. Those that no header names are dropped when the blocks are sorted.
pub(super) fn fix(binary: &mut Binary, function: &mut Function) -> Result<()> {
    let live = live_blocks(function);
    let mut headers_of_continuing = HashMap::new();
    for block in function.blocks.iter().filter(|block| live.contains(&block.label)) {
        if let Some(Merge::Loop { continuing, .. }) = block.merge {
            headers_of_continuing.insert(continuing, block.label);
        }
    }

    let exit = match binary.ty(function.result)? {
        Type::Void => Instruction::effect(Op::Return, &[]),
        _ => Instruction::effect(Op::ReturnValue, &[binary.zero(function.result)]),
    };
    for block in &mut function.blocks {
        if !live.contains(&block.label) {
            *block = match headers_of_continuing.get(&block.label) {
                Some(&header) => Block::jump(block.label, header),
                None => {
                    Block { label: block.label, body: Vec::new(), merge: None, exit: exit.clone() }
                }
            };
        } else if block.exit.op == Op::Unreachable {
            block.exit = exit.clone();
        }
    }
    Ok(())
}

fn live_blocks(function: &Function) -> HashSet<Id> {
    let blocks: HashMap<Id, &Block> =
        function.blocks.iter().map(|block| (block.label, block)).collect();
    let mut live = HashSet::new();
    let mut pending: Vec<&Block> = function.blocks.first().into_iter().collect();
    while let Some(block) = pending.pop() {
        if live.insert(block.label) {
            pending.extend(block.targets().filter_map(|target| blocks.get(&target)));
        }
    }
    live
}
