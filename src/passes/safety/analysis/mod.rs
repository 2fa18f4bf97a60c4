//! The range analysis: which indices are in bounds, which divisors are safe, which loops end.
//!
//! It follows a function's control flow and visits each statement once. Where an iteration starts,
//! a variable that the loop changes gets a guessed range, such as "not below its initial value",
//! which is verified where the iteration ends. If a guess fails, the function is analysed again.

mod arguments;
mod facts;
mod interval;
mod loops;
mod termination;
mod values;
mod variables;

use naga::{BinaryOperator, Expression, FastHashSet, Function, Literal, Module, Statement};

pub(super) use self::{
    arguments::{Calls, Known},
    variables::Variables,
};
pub(in crate::passes) use self::{
    facts::Symbol,
    interval::{Integer, Interval},
};
use self::{
    facts::{Facts, Mark, Relation, Term},
    loops::{Continues, Guesses},
    values::Values,
    variables::{Place, Slot},
};
use super::UnsignedDivision;
use crate::ir::{self, TypeCache, Value};

/// What holds for an access where it is evaluated.
#[derive(Clone, Copy, Debug)]
pub(in crate::passes) struct Index {
    /// What is indexed, if it is a runtime-sized array.
    pub(in crate::passes) array: Option<Symbol>,
    pub(in crate::passes) index: Symbol,
    pub(in crate::passes) range: Option<Interval>,
    /// Whether the index has been compared with that array's `arrayLength`.
    pub(in crate::passes) is_below_length: bool,
}

/// What holds for the operands of an integer `/` or `%` where it is evaluated.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Operands {
    pub(super) dividend: Option<Interval>,
    pub(super) divisor: Option<Interval>,
    pub(super) divisor_is_not_zero: bool,
}

/// Something for some of a function's expressions, in their order.
pub(in crate::passes) type ByExpression<T> = Vec<(Value, T)>;

pub(in crate::passes) fn find<T: Copy>(list: &[(Value, T)], value: Value) -> Option<T> {
    list.binary_search_by_key(&value, |&(each, _)| each).ok().map(|position| list[position].1)
}

/// What was learnt about a function.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) indices: ByExpression<Index>,
    pub(super) divisions: ByExpression<Operands>,
    /// The loops that are proved to end. A statement has no handle, so these are addresses.
    pub(super) finite_loops: FastHashSet<*const Statement>,
}

/// A function to analyse, and what is known of it beforehand.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) module: &'a Module,
    pub(super) function: &'a Function,
    pub(super) variables: &'a Variables,
    /// What all its callers pass.
    pub(super) arguments: &'a [Known],
    /// The divisions whose operands are of interest, in order.
    pub(super) divisions: &'a [Value],
    pub(super) unsigned_division: UnsignedDivision,
}

/// Analyses a function, and adds what it passes to others to `calls`.
pub(super) fn analyze(subject: Subject<'_>, types: &mut TypeCache, calls: &mut Calls) -> Findings {
    let mut guesses = Guesses::default();
    loop {
        let mut analysis = Analysis {
            subject,
            values: Values::new(subject, types),
            findings: Findings::default(),
            // A failed attempt adds to these too, which can only widen their ranges.
            calls,
            guesses: &mut guesses,
            continues: Vec::new(),
        };
        analysis.initialize_variables();
        analysis.block(&subject.function.body);
        let mut findings = analysis.findings;
        if guesses.finish_attempt() {
            findings.indices.sort_unstable_by_key(|&(access, _)| access);
            findings.divisions.sort_unstable_by_key(|&(division, _)| division);
            return findings;
        }
    }
}

/// Whether control reaches the end of a block.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Continues,
    Leaves,
}

/// A variable's value at the end of one path.
#[derive(Clone, Copy)]
struct Outcome {
    symbol: Symbol,
    range: Option<Interval>,
}

type Outcomes = naga::FastIndexMap<Slot, Outcome>;

struct Analysis<'a> {
    subject: Subject<'a>,
    values: Values<'a>,
    findings: Findings,
    calls: &'a mut Calls,
    guesses: &'a mut Guesses,
    /// For each loop that is open, outermost first.
    continues: Vec<Continues>,
}

impl Analysis<'_> {
    fn facts(&mut self) -> &mut Facts {
        &mut self.values.facts
    }

    fn initialize_variables(&mut self) {
        let Subject { function, variables, .. } = self.subject;
        for (local, variable) in function.local_variables.iter() {
            let Some(first) = variables.slots(local).next() else { continue };
            let zero = variables.scalar(first).and_then(Literal::zero);
            match (variable.init, zero.and_then(|zero| self.values.literal(zero))) {
                (Some(value), _) if variables.slots(local).count() == 1 => {
                    self.store(Place::Scalar(first), value);
                }
                (Some(value), _) => self.store(Place::Vector(local), value),
                (None, Some(zero)) => {
                    variables.slots(local).for_each(|slot| self.facts().assign(slot, zero));
                }
                (None, None) => {}
            }
        }
    }

    fn block(&mut self, block: &[Statement]) -> Flow {
        let mut flow = Flow::Continues;
        for statement in block {
            if self.statement(statement) == Flow::Leaves {
                flow = Flow::Leaves;
            }
        }
        flow
    }

    fn statement(&mut self, statement: &Statement) -> Flow {
        let Subject { module, function, variables, .. } = self.subject;
        match *statement {
            Statement::Emit(ref range) => range.clone().for_each(|value| self.emit(value)),
            Statement::Store { pointer, value } => {
                if let Some(place) = variables.place(module, function, pointer) {
                    self.store(place, value);
                }
            }
            // The result is unknown: the callee's body may be a placeholder.
            Statement::Call { function, ref arguments, result } => {
                self.calls.add(function, |position| {
                    let symbol = self.values.evaluate(arguments[position]);
                    Known::of(&self.values.facts, symbol)
                });
                result.into_iter().for_each(|result| self.values.note_evaluated(result));
            }
            Statement::Block(ref block) => return self.block(block),
            Statement::If { condition, ref accept, ref reject } => {
                return self.branch(condition, accept, reject);
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(statement, body, continuing, break_if);
            }
            Statement::Switch { ref cases, .. } => {
                // A case may be entered from the one before it.
                let stores = variables.stores(module, function, statement);
                self.forget(stores.keys().copied());
                let mark = self.facts().mark();
                for case in cases {
                    self.block(&case.body);
                    self.facts().undo(mark);
                }
                self.forget(stores.keys().copied());
            }
            Statement::Continue => {
                self.note_continue();
                return Flow::Leaves;
            }
            // Not `Kill`: on Metal, a discarded fragment may run on.
            Statement::Break | Statement::Return { .. } => return Flow::Leaves,
            _ => {}
        }
        Flow::Continues
    }

    fn store(&mut self, place: Place, value: Value) {
        let variables = self.subject.variables;
        match place {
            Place::Scalar(slot) => {
                let value = self.values.evaluate(value);
                self.facts().assign(slot, value);
            }
            Place::Vector(local) => {
                let vector = self.values.evaluate(value);
                for (index, slot) in (0..).zip(variables.slots(local)) {
                    let component = self.values.part(vector, index);
                    self.facts().assign(slot, component);
                }
            }
            Place::SomeComponent(local) => self.forget(variables.slots(local)),
        }
    }

    fn emit(&mut self, value: Value) {
        let Subject { module, function, divisions, .. } = self.subject;
        self.values.note_evaluated(value);
        match function.expressions[value] {
            Expression::Load { pointer } => self.values.note_load(value, pointer),
            Expression::Access { base, index } => {
                let array = ir::is_runtime_array(module, function, base)
                    .then(|| self.values.evaluate(base));
                let index = self.values.evaluate(index);
                let facts = &self.values.facts;
                let is_below_length =
                    array.is_some_and(|array| facts.holds(Relation::BelowLength(index, array)));
                let range = facts.range(index);
                self.findings.indices.push((value, Index { array, index, range, is_below_length }));
            }
            Expression::Binary {
                op: BinaryOperator::Divide | BinaryOperator::Modulo,
                left,
                right,
            } if divisions.binary_search(&value).is_ok() => {
                let [left, right] = [left, right].map(|operand| self.values.evaluate(operand));
                let zero = self.values.literal(Literal::I32(0));
                let facts = &self.values.facts;
                let divisor = facts.range(right);
                let divisor_is_not_zero = divisor.is_some_and(|range| !range.contains(0))
                    || zero.is_some_and(|zero| facts.holds(Relation::Differs(right, zero)));
                let operands =
                    Operands { dividend: facts.range(left), divisor, divisor_is_not_zero };
                self.findings.divisions.push((value, operands));
            }
            _ => {}
        }
    }

    fn branch(&mut self, condition: Value, accept: &[Statement], reject: &[Statement]) -> Flow {
        let condition = self.values.evaluate(condition);
        // A branch that leaves goes first, so that all that is learnt in the other can be kept.
        let accept_is_first = !reject.last().is_some_and(Statement::is_terminator);
        let (first, second) = if accept_is_first { (accept, reject) } else { (reject, accept) };

        let mark = self.facts().mark();
        if self.branch_if(condition, accept_is_first, first) == Flow::Leaves {
            self.facts().undo(mark);
            return self.branch_if(condition, !accept_is_first, second);
        }
        let after_first = self.leave_branch(mark, &Outcomes::default());
        let second_flow = self.branch_if(condition, !accept_is_first, second);
        let after_second = self.leave_branch(mark, &after_first);

        if second_flow == Flow::Leaves {
            self.facts().assume(condition, accept_is_first);
            after_first.into_iter().for_each(|(slot, outcome)| self.restore(slot, outcome));
            return Flow::Continues;
        }
        for (slot, second) in after_second {
            if let Some(first) = after_first.get(&slot).copied().or_else(|| self.outcome(slot)) {
                let merged = match accept_is_first {
                    true => self.choice(condition, first, second),
                    false => self.choice(condition, second, first),
                };
                self.restore(slot, merged);
            }
        }
        Flow::Continues
    }

    /// Follows the branch that runs if `condition` is `outcome`.
    fn branch_if(&mut self, condition: Symbol, outcome: bool, block: &[Statement]) -> Flow {
        if self.values.facts.constant_truth(condition) == Some(!outcome) {
            return Flow::Leaves;
        }
        self.facts().assume(condition, outcome);
        self.block(block)
    }

    /// Undoes a branch, and gives what it left in the variables that it or `other` assigned.
    fn leave_branch(&mut self, mark: Mark, other: &Outcomes) -> Outcomes {
        let slots = self.facts().assigned_since(mark).into_iter().chain(other.keys().copied());
        let outcomes = slots.filter_map(|slot| Some((slot, self.outcome(slot)?))).collect();
        self.facts().undo(mark);
        outcomes
    }

    fn outcome(&self, slot: Slot) -> Option<Outcome> {
        let symbol = self.values.facts.variable(slot)?;
        Some(Outcome { symbol, range: self.values.facts.range(symbol) })
    }

    /// A variable's value where two paths meet.
    fn choice(&mut self, condition: Symbol, accept: Outcome, reject: Outcome) -> Outcome {
        let symbol = match accept.symbol == reject.symbol {
            true => accept.symbol,
            false => {
                self.facts().symbol(Term::Choice(condition, accept.symbol, reject.symbol), None)
            }
        };
        Outcome { symbol, range: accept.range.zip(reject.range).and_then(|(a, b)| a.union(b)) }
    }

    fn restore(&mut self, slot: Slot, Outcome { symbol, range }: Outcome) {
        self.facts().assign(slot, symbol);
        range.into_iter().for_each(|range| self.facts().narrow(symbol, range));
    }

    /// Gives each of `slots` a new value, of which only the type is known.
    fn forget(&mut self, slots: impl Iterator<Item = Slot>) {
        for slot in slots {
            let any = self.subject.variables.integer(slot).map(Integer::any);
            let unknown = self.values.unknown(any);
            self.facts().assign(slot, unknown);
        }
    }
}
