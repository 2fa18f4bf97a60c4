//! A taint analysis that finds the loops whose exit depends on a suppressed write.
//!
//! The sources are the result of a suppressed atomic, and a load from memory that a suppressed write
//! may have gone to. Taint spreads through operands, variables, calls and branches. Local variables
//! and memory are followed along the control flow. A private variable, or one that a parameter
//! points to, is tainted everywhere or nowhere.

mod function;
mod state;

use std::collections::BTreeSet;

use naga::{FastHashMap, FastHashSet, Module, Statement};

use self::state::{Context, State, Summary};
use super::{SetAt, waiting_loops::LoopId};
use crate::ir::{self, FunctionId, Global, walk};

/// A shader that needs more passes over its code than this has all its loops counted as dependent.
const MAX_PASSES: usize = 64;

/// What is known about the module so far.
struct Facts {
    flag: Global,
    /// By function, with the entry points last.
    contexts: Vec<Context>,
    summaries: Vec<Summary>,
    tainted_privates: BTreeSet<Global>,
    /// What holds where an iteration of each loop ends.
    back_edges: FastHashMap<LoopId, State>,
    dependent_loops: FastHashSet<LoopId>,
    /// Whether this pass over the code has learnt something that earlier code may depend on.
    grew: bool,
}

/// The loops whose exit may depend on a write that `flag` suppresses.
pub(super) fn dependent_loops(module: &Module, flag: Global, set_at: SetAt) -> FastHashSet<LoopId> {
    let all = all_loops(module);
    if all.is_empty() {
        return all;
    }
    let mut order: Vec<FunctionId> = ir::functions(module).map(|(id, _)| id).collect();
    let mut start = Context::default();
    start.effects.set_flag = set_at == SetAt::Start;
    let mut facts = Facts {
        flag,
        contexts: vec![start; order.len()],
        summaries: vec![Summary::default(); order.len()],
        tainted_privates: BTreeSet::new(),
        back_edges: FastHashMap::default(),
        dependent_loops: FastHashSet::default(),
        grew: false,
    };
    for _ in 0..MAX_PASSES {
        order.iter().for_each(|&id| function::analyze(module, id, &mut facts));
        if !std::mem::take(&mut facts.grew) {
            return facts.dependent_loops;
        }
        // Summaries travel from callees to callers, and contexts the other way.
        order.reverse();
    }
    all
}

fn all_loops(module: &Module) -> FastHashSet<LoopId> {
    let by_function = ir::functions(module).flat_map(|(id, function)| {
        let statements = walk::statements(&function.body);
        let loops = statements.filter(|each| matches!(each, Statement::Loop { .. }));
        (0..loops.count()).map(move |index| (id, index))
    });
    by_function.collect()
}
