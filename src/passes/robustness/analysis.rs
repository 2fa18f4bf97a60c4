//! Following a function's control flow, to learn the range of each index.
//!
//! Each statement is visited once. A variable that a loop changes is unknown when a turn starts,
//! and regains a range from the loop's own conditions, so there is no fixed point to iterate to.

use naga::{Expression, Function, Literal, Module, Statement, TypeInner};

use super::{
    arguments::{Calls, Known},
    facts::{Facts, Mark, Symbol, Term},
    interval::{Integer, Interval},
    values::Values,
    variables::{self, Stores},
};
use crate::ir::{self, TypeCache, Value, walk};

/// What holds for an access where it is evaluated.
#[derive(Clone, Copy, Debug)]
pub(super) struct Index {
    /// What is indexed, if it is a runtime-sized array.
    pub(super) array: Option<Symbol>,
    pub(super) index: Symbol,
    pub(super) range: Option<Interval>,
    /// Whether the index has been compared with that array's `arrayLength`.
    pub(super) is_below_length: bool,
}

/// What was learnt about a function.
#[derive(Default)]
pub(super) struct Findings {
    /// By `Access` expression, in order.
    pub(super) indices: Vec<(Value, Index)>,
    pub(super) types: TypeCache,
}

/// Analyses `function`, given what its callers pass, and adds what it passes itself to `calls`.
///
/// `escaping` is from [`variables::escaping`].
pub(super) fn analyze(
    module: &Module,
    function: &Function,
    escaping: &[bool],
    arguments: &[Known],
    calls: &mut Calls,
) -> Findings {
    let mut facts = Facts::new(function);
    let arguments = arguments.iter().map(|known| known.to_symbol(&mut facts)).collect();
    let mut analysis = Analysis {
        values: Values::new(module, function, facts, arguments),
        indices: Vec::new(),
        calls,
    };
    analysis.initialize_variables(escaping);
    analysis.block(&function.body);
    analysis.indices.sort_unstable_by_key(|&(access, _)| access);
    Findings { indices: analysis.indices, types: analysis.values.types }
}

/// Whether control reaches the end of a block.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Continues,
    Leaves,
}

/// A variable's value where a branch ends.
#[derive(Clone, Copy)]
struct Outcome {
    symbol: Symbol,
    range: Option<Interval>,
}

type Outcomes = naga::FastIndexMap<usize, Outcome>;

/// A variable that moves one way, by a constant, at most once a turn.
struct Counter {
    variable: usize,
    /// Its value when the turn starts.
    symbol: Symbol,
    initial: Interval,
    step: i64,
}

struct Analysis<'a> {
    values: Values<'a>,
    indices: Vec<(Value, Index)>,
    calls: &'a mut Calls,
}

impl Analysis<'_> {
    fn facts(&mut self) -> &mut Facts {
        &mut self.values.facts
    }

    /// Integers and booleans are followed, unless a pointer to them gets away.
    fn initialize_variables(&mut self, escaping: &[bool]) {
        let Values { module, function, .. } = self.values;
        for (local, variable) in function.local_variables.iter() {
            if let TypeInner::Scalar(scalar) = module.types[variable.ty].inner
                && !escaping[local.index()]
                && let Some(zero) = Literal::zero(scalar).and_then(|zero| self.values.literal(zero))
            {
                let value = variable.init.map_or(zero, |init| self.values.evaluate(init));
                self.facts().assign(local.index(), value);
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
        match *statement {
            Statement::Emit(ref range) => range.clone().for_each(|value| self.emit(value)),
            Statement::Store { pointer, value } => {
                if let Some(local) = variables::local(self.values.function, pointer)
                    && self.facts().variable(local.index()).is_some()
                {
                    let value = self.values.evaluate(value);
                    self.facts().assign(local.index(), value);
                }
            }
            Statement::Call { function, ref arguments, .. } => {
                self.calls.add(function, |position| {
                    let symbol = self.values.evaluate(arguments[position]);
                    Known::of(&self.values.facts, symbol)
                });
            }
            Statement::Block(ref block) => return self.block(block),
            Statement::If { condition, ref accept, ref reject } => {
                return self.branch(condition, accept, reject);
            }
            Statement::Loop { ref body, ref continuing, .. } => {
                self.repeat(&Stores::inside(self.values.function, statement), body, continuing);
            }
            Statement::Switch { ref cases, .. } => {
                // A case may be entered from the one before it.
                let stores = Stores::inside(self.values.function, statement);
                self.forget(&stores);
                let mark = self.facts().mark();
                for case in cases {
                    self.block(&case.body);
                    self.facts().undo(mark);
                }
                self.forget(&stores);
            }
            // Not `Kill`: on Metal, a discarded fragment may run on.
            Statement::Break | Statement::Continue | Statement::Return { .. } => {
                return Flow::Leaves;
            }
            _ => {}
        }
        Flow::Continues
    }

    fn emit(&mut self, value: Value) {
        let function = self.values.function;
        match function.expressions[value] {
            Expression::Load { pointer } => {
                if let Some(local) = variables::local(function, pointer) {
                    self.values.note_load(value, local.index());
                }
            }
            Expression::Access { base, index } => {
                let array = ir::is_runtime_array(self.values.module, function, base)
                    .then(|| self.values.evaluate(base));
                let index = self.values.evaluate(index);
                let facts = &self.values.facts;
                let is_below_length =
                    array.is_some_and(|array| facts.is_below_length(index, array));
                let range = facts.range(index);
                self.indices.push((value, Index { array, index, range, is_below_length }));
            }
            _ => {}
        }
    }

    fn branch(&mut self, condition: Value, accept: &[Statement], reject: &[Statement]) -> Flow {
        let condition = self.values.evaluate(condition);
        let mark = self.facts().mark();
        self.facts().assume(condition, true);
        let accept_flow = self.block(accept);
        let accepted = self.leave_branch(mark, &Outcomes::default());
        self.facts().assume(condition, false);
        let reject_flow = self.block(reject);
        let rejected = self.leave_branch(mark, &accepted);

        let (taken, outcomes) = match (accept_flow, reject_flow) {
            (Flow::Leaves, Flow::Leaves) => return Flow::Leaves,
            (Flow::Continues, Flow::Leaves) => (true, accepted),
            (Flow::Leaves, Flow::Continues) => (false, rejected),
            (Flow::Continues, Flow::Continues) => {
                for (variable, reject) in rejected {
                    let Some(accept) =
                        accepted.get(&variable).copied().or_else(|| self.outcome(variable))
                    else {
                        continue;
                    };
                    let range = accept.range.zip(reject.range).and_then(|(a, b)| a.union(b));
                    let merged = self
                        .facts()
                        .symbol(Term::Choice(condition, accept.symbol, reject.symbol), range);
                    self.facts().assign(variable, merged);
                }
                return Flow::Continues;
            }
        };
        self.facts().assume(condition, taken);
        for (variable, Outcome { symbol, range }) in outcomes {
            self.facts().assign(variable, symbol);
            range.into_iter().for_each(|range| self.facts().narrow(symbol, range));
        }
        Flow::Continues
    }

    /// Undoes a branch, and gives what it left in the variables that it or `other` assigned.
    fn leave_branch(&mut self, mark: Mark, other: &Outcomes) -> Outcomes {
        let variables = self.facts().assigned_since(mark).into_iter().chain(other.keys().copied());
        let outcomes =
            variables.filter_map(|variable| Some((variable, self.outcome(variable)?))).collect();
        self.facts().undo(mark);
        outcomes
    }

    fn outcome(&self, variable: usize) -> Option<Outcome> {
        let symbol = self.values.facts.variable(variable)?;
        Some(Outcome { symbol, range: self.values.facts.range(symbol) })
    }

    fn repeat(&mut self, stores: &Stores, body: &[Statement], continuing: &[Statement]) {
        let Values { module, function, .. } = self.values;
        let moving: Vec<_> = (stores.variables())
            .filter_map(|local| {
                Some((
                    local.index(),
                    self.outcome(local.index())?.range?,
                    stores.step(module, function, local)?,
                ))
            })
            .collect();
        self.forget(stores);
        let mut counters: Vec<_> = (moving.into_iter())
            .filter_map(|(variable, initial, step)| {
                Some(Counter { variable, symbol: self.outcome(variable)?.symbol, initial, step })
            })
            .collect();

        let mark = self.facts().mark();
        for statement in body {
            self.statement(statement);
            if !counters.is_empty() && may_continue(statement) {
                counters.clear();
            }
            counters.retain(|counter| !self.bound(counter));
        }
        // A `continue` skips the rest of the body, so nothing that was learnt there holds here.
        self.facts().undo(mark);
        self.forget(stores);
        self.block(continuing);
        self.facts().undo(mark);
        self.forget(stores);
    }

    /// Bounds a counter by its initial value, if its next step cannot wrap around. That is enough
    /// at a point which every turn passes before it steps. Tells whether the counter is done with.
    fn bound(&mut self, counter: &Counter) -> bool {
        let Some(Outcome { symbol, range: Some(range) }) = self.outcome(counter.variable) else {
            return true;
        };
        if symbol != counter.symbol {
            return true;
        }
        let any = range.ty.any();
        let bounded = match counter.step {
            0.. if range.high.saturating_add(counter.step) <= any.high => {
                range.within(counter.initial.low, i64::MAX)
            }
            ..0 if range.low.saturating_add(counter.step) >= any.low => {
                range.within(i64::MIN, counter.initial.high)
            }
            _ => return false,
        };
        self.facts().narrow(symbol, bounded);
        true
    }

    /// Gives each variable in `stores` a new value, of which only the type is known.
    fn forget(&mut self, stores: &Stores) {
        let Values { module, function, .. } = self.values;
        for local in stores.variables() {
            if self.facts().variable(local.index()).is_some() {
                let scalar = module.types[function.local_variables[local].ty].inner.scalar();
                let unknown = self
                    .facts()
                    .symbol(Term::Opaque, scalar.and_then(Integer::of).map(Integer::any));
                self.facts().assign(local.index(), unknown);
            }
        }
    }
}

fn may_continue(statement: &Statement) -> bool {
    walk::statements(std::slice::from_ref(statement))
        .any(|each| matches!(each, Statement::Continue))
}
