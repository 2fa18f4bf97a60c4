//! Ends the loops in which a fragment could wait for one of its own suppressed writes.

use naga::{
    FastHashSet, Module, Scalar, Statement, TypeInner,
    compact::{KeepUnused, compact},
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::{SetAt, taint};
use crate::{
    ir::{self, Builder, FunctionId, Global, Rules, Value},
    passes::safety,
};

/// Up to this many iterations, such a loop runs as it is written.
const MAX_ITERATIONS: u32 = 256;

/// A function, and the index of one of its loops in source order.
pub(super) type LoopId = (FunctionId, usize);

/// Limits the iterations, while `flag` is set, of each loop whose exit depends on a suppressed write
/// and that is not proved to end anyway.
///
/// ```wgsl
/// while atomicAdd(&next, 1) < count { ... }            // before
///
/// var iterations = 0u;                                 // after
/// loop {
///     if flag { if iterations >= 256 { break; } iterations += 1; }
///     ...
/// }
/// ```
///
/// To WGSL's uniformity analysis such a loop is non-uniform already, so the `break` changes nothing.
pub(super) fn bound(module: &mut Module, flag: Global, set_at: SetAt) {
    let mut waiting = taint::dependent_loops(module, flag, set_at);
    if !waiting.is_empty()
        && let Some(unproved) = unproved_loops(module)
    {
        waiting.retain(|each| unproved.contains(each));
    }
    let functions: FastHashSet<_> = waiting.iter().map(|&(function, _)| function).collect();
    let in_order = ir::functions(module).map(|(id, _)| id).filter(|id| functions.contains(id));
    for function in in_order.collect::<Vec<_>>() {
        let mut rules = Bound { flag, function, waiting: &waiting, entered: 0, open: Vec::new() };
        ir::rewrite(module, function, &mut rules);
    }
}

/// `None` if the module is invalid. One that is being read from SPIR-V has not been validated, and
/// holds unused types that need not be valid.
fn unproved_loops(module: &Module) -> Option<FastHashSet<LoopId>> {
    let mut copy = module.clone();
    ir::check_assumptions(&copy).ok()?;
    compact(&mut copy, KeepUnused::Yes);
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&copy).ok()?;
    safety::unproved_loops(&mut copy).ok()
}

struct Bound<'a> {
    flag: Global,
    function: FunctionId,
    waiting: &'a FastHashSet<LoopId>,
    /// The number of loops so far.
    entered: usize,
    /// The loops around the current statement, outermost first.
    open: Vec<usize>,
}

impl Rules for Bound<'_> {
    fn enter(&mut self, statement: &Statement) {
        if let Statement::Loop { .. } = statement {
            self.open.push(self.entered);
            self.entered += 1;
        }
    }

    fn statement(&mut self, b: &Builder<'_>, mut statement: Statement) -> Option<Value> {
        if let Statement::Loop { body, .. } = &mut statement
            && self.open.pop().is_some_and(|index| self.waiting.contains(&(self.function, index)))
        {
            let iterations = b.local("iterations", b.ty(TypeInner::Scalar(Scalar::U32)));
            b.store(iterations, 0_u32);
            let guard = b.block(|| {
                b.if_then(b.load(b.global(self.flag)), || {
                    let so_far = b.load(iterations);
                    b.if_then(b.greater_equal(so_far, MAX_ITERATIONS), || b.push(Statement::Break));
                    b.store(iterations, b.add(so_far, 1_u32));
                });
            });
            let rest = std::mem::replace(body, guard);
            body.extend_block(rest);
        }
        b.push(statement);
        None
    }
}
