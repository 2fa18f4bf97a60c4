//! Branches out of a `switch`.
//!
//! naga's reader writes `break` for a branch to the end of the enclosing loop, which from inside a
//! `switch` only leaves the `switch`. Slang and optimizers emit such branches. A flag carries them
//! out:
//!
//! ```wgsl
//! switch x { default: { leave = true; break; } }
//! if leave { leave = false; break; }
//! ```
//!
//! The reader also ignores where `default` goes if that is no block of its own, and sends a case
//! that shares the block of `default` on to the next case.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use rspirv::spirv::Op;

use crate::{
    Result,
    front::spirv::binary::{
        Binary, Block, Code, Function, Id, Instruction, Merge, Numeric, Scope, structure,
    },
};

pub(super) fn fix(binary: &mut Binary, function: &mut Function) -> Result<()> {
    give_cases_own_blocks(binary, function)?;
    leave_loops_by_flag(binary, function)
}

fn give_cases_own_blocks(binary: &mut Binary, function: &mut Function) -> Result<()> {
    let scopes = structure(function)?;
    let mut added = Vec::new();
    for block in function.blocks.iter_mut().filter(|block| block.exit.op == Op::Switch) {
        let Some((head @ &[_, default], cases)) = block.exit.operands.split_first_chunk() else {
            continue;
        };
        let cases = cases.as_chunks().0.iter().filter(|&&[_, target]| target != default);
        block.exit.operands = head.iter().chain(cases.flatten()).copied().collect();

        let scope = scopes.get(&block.label).copied().unwrap_or_default();
        let mut detours = HashMap::new();
        for target in block.targets_mut().filter(|target| scope.is_left_by(**target)) {
            *target = *detours.entry(*target).or_insert_with(|| {
                let label = binary.fresh_id();
                added.push(Block::jump(label, *target));
                label
            });
        }
    }
    function.blocks.extend(added);
    Ok(())
}

fn leave_loops_by_flag(binary: &mut Binary, function: &mut Function) -> Result<()> {
    let scopes = structure(function)?;
    let scope_of = |block: &Block| scopes.get(&block.label).copied().unwrap_or_default();

    // By their merge blocks. Inner switches come later, so they are visited before the outer ones.
    let mut leaves_loop = HashSet::new();
    let mut tests: IndexMap<Id, (Id, Scope)> = IndexMap::new();
    for block in function.blocks.iter().rev() {
        let scope = scope_of(block);
        let (Some(switch), Some(around)) = (scope.switch, scope.innermost_loop) else { continue };
        if block.targets().any(|target| target == around.merge) {
            leaves_loop.insert(switch.merge);
        }
        if block.exit.op == Op::Switch && leaves_loop.contains(&switch.merge) {
            leaves_loop.extend(switch.outer);
            tests.insert(switch.merge, (binary.fresh_id(), scope));
        }
    }
    if tests.is_empty() {
        return Ok(());
    }

    let mut code = Code::new(binary, &mut function.variables);
    let boolean = code.numeric_type(Numeric::BOOL);
    let flag = code.variable(boolean);
    code.names.insert(flag.into(), "leave_loop".to_owned());
    let [raise, lower] =
        [true, false].map(|value| Instruction::effect(Op::Store, &[flag, code.boolean(value)]));
    let test_after = |merge: Id| tests.get(&merge).map(|&(test, _)| test);

    let mut added = Vec::new();
    for block in &mut function.blocks {
        let scope = scope_of(block);
        let (Some(switch), Some(around)) = (scope.switch, scope.innermost_loop) else { continue };
        let Some(test) = test_after(switch.merge) else { continue };
        if block.exit.op == Op::Switch {
            block.merge = Some(Merge::Selection { merge: test });
        }
        for target in block.targets_mut() {
            if *target == switch.merge {
                *target = test;
            } else if *target == around.merge {
                *target = code.fresh_id();
                added.push(Block { body: vec![raise.clone()], ..Block::jump(*target, test) });
            }
        }
    }
    for (&merge, &(test, scope)) in &tests {
        let (Some(switch), Some(around)) = (scope.switch, scope.innermost_loop) else { continue };
        let (raised, leave) = (code.fresh_id(), code.fresh_id());
        let load = Instruction::new(Op::Load, boolean, raised, &[flag]);
        code.define(load.clone());
        added.push(Block { body: vec![load], ..Block::test(test, raised, leave, merge) });
        added.push(match switch.outer.and_then(test_after) {
            Some(outer_test) => Block::jump(leave, outer_test),
            None => Block { body: vec![lower.clone()], ..Block::jump(leave, around.merge) },
        });
    }
    function.blocks.extend(added);
    if let Some(first) = function.blocks.first_mut() {
        first.body.insert(0, lower);
    }
    Ok(())
}
