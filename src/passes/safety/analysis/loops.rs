//! Following one iteration of a loop, which stands for all of them.

use naga::{FastHashMap, Statement};

use super::{
    Analysis, Flow, Outcome, Subject,
    facts::{Learnt, Mark, Symbol},
    interval::Interval,
    termination::{self, Induction},
    variables::{Slot, Stores, Trend},
};
use crate::ir::Value;

/// Attempts at one function that may guess. The one after them does not, and so cannot fail.
const ATTEMPTS: u32 = 3;

/// A loop with more `continue` statements keeps no facts for its `continuing` block. Each costs as
/// much as the code before it.
const MOST_CONTINUES: usize = 16;

/// The variables of one loop that are tried as its counter, from the last that it stores to. Each try
/// may look at all that the loop has shown.
const MOST_CANDIDATES: usize = 64;

/// What is assumed of a variable where an iteration starts.
#[derive(Clone, Copy, PartialEq)]
struct Guess {
    range: Interval,
    /// It differs from its initial value by a multiple of this.
    spacing: i64,
}

/// A variable that a loop changes.
struct Changing {
    slot: Slot,
    initial: Option<Interval>,
    /// Its value where an iteration starts.
    start: Symbol,
    guess: Option<Guess>,
}

/// What variables are assumed to be where an iteration starts.
///
/// Each includes the variable's initial value. If each also holds where its iteration ends, then by
/// induction all of them always hold.
#[derive(Default)]
pub(super) struct Guesses {
    /// What to assume in place of a guess that failed.
    corrections: FastHashMap<(*const Statement, Slot), Guess>,
    attempts: u32,
    has_failed: bool,
}

impl Guesses {
    /// Whether every guess of this attempt has held.
    pub(super) fn finish_attempt(&mut self) -> bool {
        self.attempts += 1;
        !std::mem::take(&mut self.has_failed)
    }

    fn guess(&self, of: &Statement, slot: Slot, initial: Interval, trend: Trend) -> Option<Guess> {
        let any = initial.ty.any();
        let first = Guess {
            range: match trend.is_upward {
                true => any.within(initial.low, i64::MAX),
                false => any.within(i64::MIN, initial.high),
            },
            spacing: trend.spacing,
        };
        let Guess { range, spacing } =
            self.corrections.get(&(std::ptr::from_ref(of), slot)).copied().unwrap_or(first);
        let guess =
            Guess { range: range.union(initial)?, spacing: initial.exact().map_or(1, |_| spacing) };
        (self.attempts < ATTEMPTS).then_some(guess)
    }

    /// Compares `guess` with the range at the `end` of an iteration.
    fn verify(
        &mut self,
        of: &Statement,
        slot: Slot,
        guess: Guess,
        end: Interval,
        keeps_spacing: bool,
    ) {
        let mut corrected = guess;
        if !(guess.range.contains(end.low) && guess.range.contains(end.high)) {
            // A test after the step bounds the other side, and then the step may no longer wrap.
            let narrower = guess.range.within(end.low, end.high);
            corrected.range = if narrower == guess.range { end.ty.any() } else { narrower };
        }
        if !keeps_spacing {
            corrected.spacing = 1;
        }
        if corrected != guess {
            self.corrections.insert((of, slot), corrected);
            self.has_failed = true;
        }
    }
}

/// The paths to a loop's `continuing` block that have been met so far.
pub(super) struct Continues {
    start: Mark,
    slots: Vec<Slot>,
    count: usize,
    /// What holds on all of them, with the value of each of `slots`.
    common: Option<(Learnt, Vec<Option<Outcome>>)>,
}

impl Analysis<'_> {
    pub(super) fn repeat(
        &mut self,
        statement: &Statement,
        body: &[Statement],
        continuing: &[Statement],
        break_if: Option<Value>,
    ) {
        let Subject { module, function, variables, .. } = self.subject;
        let stores = variables.stores(module, function, statement);
        let before = self.facts().mark();
        self.values.loop_depth += 1;
        let starts = self.start_iteration(statement, &stores);

        let mut repeats = self.loop_body(body, &stores) == Flow::Continues;
        self.block(continuing);
        if let Some(condition) = break_if {
            let condition = self.values.evaluate(condition);
            repeats &= self.values.facts.constant_truth(condition) != Some(true);
            self.facts().assume(condition, false);
        }

        let (mut is_finite, mut candidates) = (!repeats, 0..MOST_CANDIDATES);
        for Changing { slot, initial, start, guess } in starts.into_iter().rev().filter(|_| repeats)
        {
            let Some(end) = self.outcome(slot) else { continue };
            let induction = Induction { initial, start, end: end.symbol };
            if let Some(guess @ Guess { range, spacing }) = guess {
                let keeps_spacing = spacing == 1
                    || termination::keeps_spacing(&self.values, before, induction, spacing);
                let end = end.range.unwrap_or(range.ty.any());
                self.guesses.verify(statement, slot, guess, end, keeps_spacing);
            }
            is_finite = is_finite
                || (candidates.next().is_some()
                    && termination::ends(self.subject, &self.values, before, induction));
        }
        if is_finite {
            self.findings.finite_loops.insert(statement);
        }

        // Nothing is learnt from how the loop ended: its counter may have run out.
        self.values.loop_depth -= 1;
        self.facts().undo(before);
        self.forget(stores.keys().copied());
    }

    /// Gives each variable that the loop changes a new symbol.
    fn start_iteration(&mut self, statement: &Statement, stores: &Stores) -> Vec<Changing> {
        let start = |(&slot, &trend): (&Slot, &Option<Trend>)| {
            let initial = self.outcome(slot).and_then(|outcome| outcome.range);
            let guess = (initial.zip(trend))
                .and_then(|(initial, trend)| self.guesses.guess(statement, slot, initial, trend));
            let any = self.subject.variables.integer(slot).map(|ty| ty.any());
            let start = self.values.unknown(guess.map(|guess| guess.range).or(any));
            self.facts().assign(slot, start);
            if let (Some(Guess { spacing: spacing @ 2.., .. }), Some(initial)) = (guess, initial) {
                self.facts().put_on_grid(start, spacing, initial.low);
            }
            Changing { slot, initial, start, guess }
        };
        stores.iter().map(start).collect()
    }

    /// Follows the body, and leaves the facts that hold where `continuing` starts. Tells whether
    /// control gets there.
    fn loop_body(&mut self, body: &[Statement], stores: &Stores) -> Flow {
        let start = self.facts().mark();
        let slots = stores.keys().copied().collect();
        self.continues.push(Continues { start, slots, count: 0, common: None });
        let has_continued = |own: &Self| own.continues.last().is_some_and(|each| each.count > 0);

        let (mut flow, mut skippable) = (Flow::Continues, Vec::new());
        for statement in body {
            if let Statement::Emit(range) = statement
                && has_continued(self)
            {
                skippable.push(range.clone());
            }
            if self.statement(statement) == Flow::Leaves {
                flow = Flow::Leaves;
            }
        }
        if flow == Flow::Continues && has_continued(self) {
            self.note_continue();
        }
        let Some(Continues { slots, count: 1.., common, .. }) = self.continues.pop() else {
            return flow;
        };

        // naga lets `continuing` use a value that a `continue` has skipped.
        skippable.into_iter().flatten().for_each(|value| self.values.distrust(value));
        self.facts().undo(start);
        match common {
            Some((learnt, outcomes)) => {
                self.facts().learn(learnt);
                for (slot, outcome) in slots.into_iter().zip(outcomes) {
                    outcome.into_iter().for_each(|outcome| self.restore(slot, outcome));
                }
            }
            None => self.forget(slots.into_iter()),
        }
        Flow::Continues
    }

    /// Adds the path being followed to those that reach the innermost loop's `continuing`.
    pub(super) fn note_continue(&mut self) {
        let Some(mut continues) = self.continues.pop() else { return };
        continues.count += 1;
        let earlier = continues.common.take();
        if continues.count <= MOST_CONTINUES {
            let mut learnt = self.values.facts.learnt_since(continues.start);
            let mut outcomes: Vec<_> =
                continues.slots.iter().map(|&slot| self.outcome(slot)).collect();
            if let Some((earlier_learnt, earlier_outcomes)) = earlier {
                learnt.keep_common(&earlier_learnt);
                let which = self.values.unknown(None);
                for (own, other) in outcomes.iter_mut().zip(earlier_outcomes) {
                    *own = own.zip(other).map(|(own, other)| self.choice(which, own, other));
                }
            }
            continues.common = Some((learnt, outcomes));
        }
        self.continues.push(continues);
    }
}
