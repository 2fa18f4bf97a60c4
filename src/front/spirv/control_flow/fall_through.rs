//! Removes fall-through from `switch`.
//!
//! Such a `switch` becomes a sequence of tests, which a `break` still leaves:
//!
//! ```wgsl
//! let first = select(select(2u, 0u, x == 7), 1u, x == 9);
//! switch 0u { default: {
//!     if first <= 0u { seven(); }
//!     if first <= 1u { nine(); break; }
//!     if first <= 2u { other(); break; }
//! } }
//! ```
//!
//! `back::fixes` does the same for modules that arrive as IR, but would come too late here. naga's
//! reader makes a case fall into whichever is listed next, whatever its real target, and moves
//! `default` to the end. So the IR would no longer say which case follows which.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use rspirv::spirv::Op;

use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Block, Code, Function, Id, Instruction, Merge, Numeric, structure},
        errors::malformed,
    },
};

pub(super) fn fix(binary: &mut Binary, function: &mut Function) -> Result<()> {
    let scopes = structure(function)?;
    let next_case: HashMap<Id, Id> =
        scopes.values().filter_map(|scope| scope.case.zip(scope.falls_into)).collect();

    let mut tests = Vec::new();
    let mut test_before_case = HashMap::new();
    for header in &mut function.blocks {
        let Some(Merge::Selection { merge }) = header.merge else { continue };
        if header.exit.op != Op::Switch || !header.targets().any(|to| next_case.contains_key(&to)) {
            continue;
        }
        let cases = in_running_order(header, &next_case)?;
        let mut code = Code::new(binary, &mut function.variables);
        let first = first_case(&mut code, &header.exit, &cases)?;

        let mut label = code.fresh_id();
        header.exit = Instruction::effect(Op::Switch, &[code.uint(0), label]);
        for (position, case) in (0..).zip(cases) {
            let position = code.uint(position);
            let runs = code.compute(Op::ULessThanEqual, Numeric::BOOL, &[first, position]);
            let next = code.fresh_id();
            tests.push(Block::test(label, runs, case, next));
            test_before_case.insert(case, label);
            label = next;
        }
        tests.push(Block::jump(label, merge));
        header.body.extend(code.finish());
    }

    for block in &mut function.blocks {
        let Some(case) = scopes.get(&block.label).and_then(|scope| scope.falls_into) else {
            continue;
        };
        for target in block.targets_mut().filter(|target| **target == case) {
            *target = test_before_case.get(&case).copied().unwrap_or(case);
        }
    }
    function.blocks.extend(tests);
    Ok(())
}

/// The first blocks of the cases, each right before the one that it falls into.
fn in_running_order(header: &Block, next_case: &HashMap<Id, Id>) -> Result<IndexSet<Id>> {
    let cases: IndexSet<Id> = header.targets().collect();
    let fallen_into: HashSet<&Id> = cases.iter().filter_map(|case| next_case.get(case)).collect();
    let chains = cases.iter().filter(|case| !fallen_into.contains(case));
    let ordered: Vec<Id> = chains
        .flat_map(|&first| std::iter::successors(Some(first), |case| next_case.get(case).copied()))
        .take(cases.len() + 1)
        .collect();
    if ordered.len() != cases.len() {
        return Err(malformed(format!("the cases of %{} fall into each other", header.label)));
    }
    Ok(ordered.into_iter().collect())
}

/// The position among `cases` of the one that `switch` selects.
fn first_case(code: &mut Code, switch: &Instruction, cases: &IndexSet<Id>) -> Result<Id> {
    let position = |case: Id| cases.get_index_of(&case).unwrap_or_default() as u32;
    let selector = code.bitcast(switch.operand(0)?, Numeric::UINT)?;
    let mut first = code.uint(position(switch.operand(1)?));
    for &[literal, case] in switch.operands.as_chunks().0.iter().skip(1) {
        let (literal, position) = (code.uint(literal), code.uint(position(case)));
        let matches = code.compute(Op::IEqual, Numeric::BOOL, &[selector, literal]);
        first = code.compute(Op::Select, Numeric::UINT, &[matches, position, first]);
    }
    Ok(first)
}
