//! Proofs that a loop ends, from what one iteration does to one variable.
//!
//! The facts are those at the end of an iteration that is followed by another, so they include
//! that no exit was taken. The form of the loop and of its exits does not matter.

use naga::BinaryOperator as Op;

use super::{
    Subject,
    facts::{Facts, Mark, Relation, Symbol, Term},
    interval::Interval,
    values::Values,
};

/// The number of 32-bit integers.
const VALUES: i64 = 1 << 32;

/// Terms that one question may look into.
const BUDGET: u32 = 32;

/// A variable that the loop changes.
#[derive(Clone, Copy)]
pub(super) struct Induction {
    /// Its range before the loop.
    pub(super) initial: Option<Interval>,
    /// Its value where the iteration starts.
    pub(super) start: Symbol,
    /// Its value where the next one starts.
    pub(super) end: Symbol,
}

/// The least and the most that an iteration adds, modulo 2³².
#[derive(Clone, Copy)]
struct Step {
    low: i64,
    high: i64,
}

/// Whether `variable` makes the innermost loop end. `before` marks the loop's start.
pub(super) fn ends(
    subject: Subject<'_>,
    values: &Values<'_>,
    before: Mark,
    variable: Induction,
) -> bool {
    let proof = Proof { facts: &values.facts, loop_depth: values.loop_depth, before, variable };
    match proof.step_to(variable.end, &mut { BUDGET }) {
        Some(step) => proof.runs_into_gap(step) || proof.meets_bound(step),
        None => proof.scales(subject).is_some_and(|makes_progress| makes_progress),
    }
}

/// Whether each iteration adds a multiple of `spacing`, a power of two, to `variable`.
pub(super) fn keeps_spacing(
    values: &Values<'_>,
    before: Mark,
    variable: Induction,
    spacing: i64,
) -> bool {
    let proof = Proof { facts: &values.facts, loop_depth: values.loop_depth, before, variable };
    (proof.step_to(variable.end, &mut { BUDGET }))
        .is_some_and(|step| step.low == step.high && step.low % spacing == 0)
}

struct Proof<'a> {
    facts: &'a Facts,
    loop_depth: u32,
    before: Mark,
    variable: Induction,
}

impl Proof<'_> {
    /// `i < n; i++`. The variable walks one way around the 32-bit integers, and the loop only goes
    /// on while it is in some range. It cannot step over what is outside that range, if that gap is
    /// as wide as its longest step. `i < n` leaves a gap of one even if `n` changes; `i <= n` none.
    fn runs_into_gap(&self, step: Step) -> bool {
        let longest = match step {
            Step { low: 1.., high } => high,
            Step { low, high: ..0 } => -low,
            _ => return false,
        };
        let has_gap = |symbol| {
            self.facts.range(symbol).is_some_and(|range| VALUES - range.count() >= longest)
        };
        has_gap(self.variable.start)
            || has_gap(self.variable.end)
            || (self.facts.narrowed_since(self.before))
                .any(|symbol| has_gap(symbol) && self.moves_in_step(symbol))
    }

    /// `i != n; i++`. An odd step visits every integer. An even one visits those that agree with the
    /// initial value in their low bits.
    fn meets_bound(&self, step: Step) -> bool {
        if step.low != step.high || step.low % VALUES == 0 {
            return false;
        }
        let Induction { initial, start, end } = self.variable;
        let spacing = 1 << step.low.trailing_zeros();
        let is_visited = |bound| {
            let exact = |range: Option<Interval>| range?.exact();
            (exact(initial).zip(exact(self.facts.range(bound))))
                .is_some_and(|(initial, bound)| (bound - initial) % spacing == 0)
        };
        self.facts.relations_since(self.before).any(|relation| {
            let Relation::Differs(tested, bound) = relation else { return false };
            let is_met = match (spacing, tested == start || tested == end) {
                (1, is_itself) => is_itself || self.moves_in_step(tested),
                (_, is_itself) => is_itself && is_visited(bound),
            };
            is_met && self.is_invariant(bound, &mut { BUDGET })
        })
    }

    /// `i > 0; i >>= 1` and `i < 256; i *= 2`. A positive value that always shrinks, or always grows
    /// without wrapping around, cannot do so for ever.
    fn scales(&self, subject: Subject<'_>) -> Option<bool> {
        let start = self.variable.start;
        let own = self.facts.range(start).filter(|range| range.low >= 1)?;
        let Term::Binary(op, left, right) = *self.facts.term(self.variable.end) else {
            return None;
        };
        let other = match op {
            _ if left == start => right,
            Op::Multiply | Op::And if right == start => left,
            _ => return None,
        };
        if op == Op::And {
            // `bits &= bits - 1` clears the lowest bit.
            let step = self.step_to(other, &mut { BUDGET })?;
            return Some((step.low, step.high) == (-1, -1));
        }
        let by = self.facts.range(other)?;
        let fits = |factor: i64| own.high.saturating_mul(factor) <= own.ty.any().high;
        Some(match op {
            Op::ShiftRight => by.low >= 1 && by.is_within(31),
            Op::Divide => by.low >= 2 && subject.unsigned_division.can_trust(Some(by)),
            Op::ShiftLeft => by.low >= 1 && by.is_within(31) && fits(1 << by.high),
            Op::Multiply => by.low >= 2 && fits(by.high),
            _ => false,
        })
    }

    /// How far `symbol` is from the variable's value at the start of the iteration.
    fn step_to(&self, symbol: Symbol, budget: &mut u32) -> Option<Step> {
        if symbol == self.variable.start {
            return Some(Step { low: 0, high: 0 });
        }
        *budget = budget.checked_sub(1)?;
        let amount = |symbol| {
            let Interval { low, high, .. } = self.facts.range(symbol)?;
            // Adding `0xffffffffu` subtracts one.
            let wrapped = if low >= VALUES / 2 { VALUES } else { 0 };
            Some(Step { low: low - wrapped, high: high - wrapped })
        };
        match *self.facts.term(symbol) {
            Term::Convert(inner, _) => self.step_to(inner, budget),
            Term::Binary(Op::Add, left, right) => {
                let (step, added) = match self.step_to(left, budget) {
                    Some(step) => (step, amount(right)?),
                    None => (self.step_to(right, budget)?, amount(left)?),
                };
                Some(Step { low: step.low + added.low, high: step.high + added.high })
            }
            Term::Binary(Op::Subtract, left, right) => {
                let (step, taken) = (self.step_to(left, budget)?, amount(right)?);
                Some(Step { low: step.low - taken.high, high: step.high - taken.low })
            }
            Term::Choice(_, accept, reject) => {
                let (one, other) = (self.step_to(accept, budget)?, self.step_to(reject, budget)?);
                Some(Step { low: one.low.min(other.low), high: one.high.max(other.high) })
            }
            _ => None,
        }
    }

    /// Whether `symbol` is the variable or its negation, plus something that the loop leaves alone.
    fn moves_in_step(&self, mut symbol: Symbol) -> bool {
        let is_invariant = |symbol| self.is_invariant(symbol, &mut { BUDGET });
        for _ in 0..BUDGET {
            symbol = match *self.facts.term(symbol) {
                _ if symbol == self.variable.start => return true,
                Term::Convert(inner, _) => inner,
                Term::Binary(Op::Add | Op::Subtract, left, right) if is_invariant(right) => left,
                Term::Binary(Op::Add | Op::Subtract, left, right) if is_invariant(left) => right,
                _ => return false,
            };
        }
        false
    }

    /// Whether `symbol` has the same value in every iteration.
    fn is_invariant(&self, symbol: Symbol, budget: &mut u32) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        match *self.facts.term(symbol) {
            Term::Unknown { loop_depth } => loop_depth < self.loop_depth,
            Term::Integer(_) | Term::Bool(_) | Term::Global(_) => true,
            Term::Parts(ref parts) => parts.iter().all(|&part| self.is_invariant(part, budget)),
            Term::Field(inner, _)
            | Term::Read(inner)
            | Term::Length(inner)
            | Term::Convert(inner, _)
            | Term::Not(inner)
            | Term::All(inner)
            | Term::Any(inner) => self.is_invariant(inner, budget),
            Term::Element(one, other) | Term::Binary(_, one, other) => {
                [one, other].into_iter().all(|each| self.is_invariant(each, budget))
            }
            Term::Choice(condition, accept, reject) => {
                [condition, accept, reject].into_iter().all(|each| self.is_invariant(each, budget))
            }
        }
    }
}
