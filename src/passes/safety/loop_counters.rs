//! A counter that ends a loop after 2³² iterations.

use naga::{Block, Scalar, Statement, TypeInner};

use crate::ir::{Builder, Rules, Value, walk};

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
        if let Statement::Loop { body, continuing, break_if } = &mut statement
            && self.open.pop() == Some(Termination::Unknown)
        {
            add_counter(b, body, continuing, break_if);
        }
        b.push(statement);
        None
    }
}

fn add_counter(
    b: &Builder<'_>,
    body: &mut Block,
    continuing: &mut Block,
    break_if: &mut Option<Value>,
) {
    // It counts down because some of Intel's drivers hang on one that counts up.
    let counter = b.local(COUNTER_NAME, b.ty(TypeInner::Scalar(Scalar::U32)));
    b.store(counter, u32::MAX);

    // The step is the loop's own condition for going on, which is 1 wherever it matters. That makes
    // the counter vary between invocations just when the loop does. Lavapipe takes twice as long
    // over a loop that has one exit of each kind.
    let count = |goes_on: Option<Value>| {
        let step = goes_on.map_or_else(|| b.value(1_u32), |goes_on| b.to_u32(goes_on));
        b.store(counter, b.subtract(b.load(counter), step));
    };
    match first_exit(body) {
        Some(Exit { position, condition, leaves_if }) => {
            let goes_on = || if leaves_if { b.not(condition) } else { condition };
            body.splice(position..position, b.block(|| count(Some(goes_on()))));
        }
        None => continuing.extend_block(b.block(|| count(break_if.map(|leaves| b.not(leaves))))),
    }
    continuing.extend_block(b.block(|| {
        let has_wrapped = b.equal(b.load(counter), u32::MAX);
        *break_if = Some(break_if.map_or(has_wrapped, |own| b.either(own, has_wrapped)));
    }));
}

/// An `if` that every iteration comes to, and of which one branch leaves the loop.
struct Exit {
    position: usize,
    condition: Value,
    leaves_if: bool,
}

fn first_exit(body: &Block) -> Option<Exit> {
    let may_continue =
        |code: &[Statement]| walk::statements(code).any(|each| matches!(each, Statement::Continue));
    let leaves = |branch: &[Statement]| {
        matches!(branch, &[.., Statement::Break | Statement::Return { .. }])
            && !may_continue(branch)
    };
    for (position, statement) in body.iter().enumerate() {
        if let Statement::If { condition, ref accept, ref reject } = *statement
            && (leaves(&accept[..]) || leaves(&reject[..]))
        {
            return Some(Exit { position, condition, leaves_if: leaves(&accept[..]) });
        }
        if may_continue(std::slice::from_ref(statement)) {
            break;
        }
    }
    None
}
