//! A counter that ends a loop after 2³² iterations.

use naga::{Scalar, Statement, TypeInner};

use crate::ir::{Builder, Rules, Value};

/// The name of the variable that [`add_checks`](super::add_checks) gives each loop that it cannot
/// prove to end. Its span is the loop's.
pub const COUNTER_NAME: &str = "iterations_left";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Termination {
    Proved,
    Unknown,
}

pub(super) struct AddCounters<'a> {
    /// The loops that have not been entered yet.
    ahead: std::slice::Iter<'a, Termination>,
    open: Vec<Termination>,
}

impl<'a> AddCounters<'a> {
    /// `loops` are in source order. Those past its end get no counter.
    pub(super) fn new(loops: &'a [Termination]) -> Self {
        Self { ahead: loops.iter(), open: Vec::new() }
    }
}

impl Rules for AddCounters<'_> {
    fn enter(&mut self, statement: &Statement) {
        if let Statement::Loop { .. } = statement {
            self.open.extend(self.ahead.next());
        }
    }

    fn statement(&mut self, b: &Builder<'_>, mut statement: Statement) -> Option<Value> {
        if let Statement::Loop { continuing, break_if, .. } = &mut statement
            && self.open.pop() == Some(Termination::Unknown)
        {
            // It counts down because some of Intel's drivers hang on one that counts up.
            let counter = b.local(COUNTER_NAME, b.ty(TypeInner::Scalar(Scalar::U32)));
            b.store(counter, u32::MAX);
            continuing.extend_block(b.block(|| {
                let left = b.load(counter);
                b.store(counter, b.subtract(left, 1_u32));
                let is_last = b.equal(left, 0_u32);
                *break_if = Some(break_if.map_or(is_last, |own| b.either(own, is_last)));
            }));
        }
        b.push(statement);
        None
    }
}
