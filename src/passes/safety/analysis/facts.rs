//! What is known about a function's values at one point of it.

use naga::{BinaryOperator, FastHashMap, FastHashSet, Function};

use super::{interval::Interval, variables::Slot};
use crate::ir::Global;

/// A run-time value. Two expressions with one symbol are equal wherever both are in scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::passes) struct Symbol(u32);

/// How a symbol's value comes from those of others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// In no way that is followed. It is computed inside this many loops.
    Unknown {
        loop_depth: u32,
    },
    Integer(Interval),
    Bool(bool),
    Global(Global),
    /// The members, elements or components of a composite.
    Parts(Vec<Symbol>),
    Field(Symbol, u32),
    Element(Symbol, Symbol),
    /// What a pointer to memory that cannot change points at.
    Read(Symbol),
    /// The length of the runtime-sized array that a pointer points at.
    Length(Symbol),
    /// A conversion to `i32` or `u32`. From the other of the two, it keeps the bits.
    Convert(Symbol, naga::Scalar),
    Binary(BinaryOperator, Symbol, Symbol),
    Not(Symbol),
    All(Symbol),
    Any(Symbol),
    /// The second if the first is true, else the third.
    Choice(Symbol, Symbol, Symbol),
}

/// A point to which [`Facts`] can be taken back.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

/// What holds between two values, beyond their ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Relation {
    /// An index, and a pointer to an array that is longer than it.
    BelowLength(Symbol, Symbol),
    Differs(Symbol, Symbol),
}

/// The ranges and relations that were learnt on one path.
pub(super) struct Learnt {
    /// Ordered by symbol.
    ranges: Vec<(Symbol, Interval)>,
    relations: Vec<Relation>,
}

impl Learnt {
    /// Keeps what holds on `other`'s path too.
    pub(super) fn keep_common(&mut self, other: &Self) {
        self.ranges.retain_mut(|(symbol, range)| {
            let found = other.ranges.binary_search_by_key(symbol, |&(each, _)| each);
            let union = found.ok().and_then(|position| range.union(other.ranges[position].1));
            union.map(|union| *range = union).is_some()
        });
        let others: FastHashSet<_> = other.relations.iter().collect();
        self.relations.retain(|relation| others.contains(relation));
    }
}

enum Change {
    Range(Symbol, Option<Interval>),
    Variable(Slot, Option<Symbol>),
    Relation(Relation),
}

/// Terms hold everywhere. The rest holds on the path being followed, and is logged, so that
/// leaving a branch costs only what was learnt in it.
pub(super) struct Facts {
    terms: Vec<Term>,
    symbols: FastHashMap<Term, Symbol>,
    ranges: Vec<Option<Interval>>,
    /// The value of each local variable that is followed.
    variables: Vec<Option<Symbol>>,
    relations: FastHashSet<Relation>,
    /// Counters that only take every so many values: that spacing, and one of the values.
    grids: FastHashMap<Symbol, (i64, i64)>,
    log: Vec<Change>,
}

/// Parts of one condition that are looked into. It keeps the analysis linear.
const CONDITION_BUDGET: usize = 32;

impl Facts {
    pub(super) fn new(function: &Function) -> Self {
        // Enough for most functions, so that the tables need not grow.
        let symbols = function.expressions.len() * 2 / 3;
        Self {
            terms: Vec::with_capacity(symbols),
            symbols: FastHashMap::with_capacity_and_hasher(symbols, Default::default()),
            ranges: Vec::with_capacity(symbols),
            variables: vec![None; Slot::count(function)],
            relations: FastHashSet::default(),
            grids: FastHashMap::default(),
            log: Vec::with_capacity(symbols),
        }
    }

    /// The symbol of `term`, whose value is here in `range`. Each unknown term is a new symbol.
    pub(super) fn symbol(&mut self, term: Term, range: Option<Interval>) -> Symbol {
        let new = Symbol(self.terms.len() as u32);
        let symbol = match term {
            Term::Unknown { .. } => new,
            _ => *self.symbols.entry(term.clone()).or_insert(new),
        };
        if symbol == new {
            self.ranges.push(if let Term::Integer(exact) = term { Some(exact) } else { None });
            self.terms.push(term);
        }
        if let Some(range) = range {
            self.narrow(symbol, range);
        }
        symbol
    }

    pub(super) fn term(&self, symbol: Symbol) -> &Term {
        &self.terms[symbol.0 as usize]
    }

    pub(super) fn range(&self, symbol: Symbol) -> Option<Interval> {
        self.ranges[symbol.0 as usize]
    }

    /// Learns that `symbol` is in `range`.
    pub(super) fn narrow(&mut self, symbol: Symbol, range: Interval) {
        let old = self.range(symbol);
        let mut new = old.map_or(range, |old| old.within(range.low, range.high));
        if let Some(&(spacing, origin)) = self.grids.get(&symbol) {
            let low = new.low + (origin - new.low).rem_euclid(spacing);
            new = new.within(low, new.high - (new.high - origin).rem_euclid(spacing));
        }
        let new = Some(new);
        if new != old {
            self.log.push(Change::Range(symbol, old));
            self.ranges[symbol.0 as usize] = new;
        }
    }

    /// Learns that `symbol` differs from `origin` by a multiple of `spacing`, wherever it is used.
    pub(super) fn put_on_grid(&mut self, symbol: Symbol, spacing: i64, origin: i64) {
        self.grids.insert(symbol, (spacing, origin));
    }

    pub(super) fn variable(&self, slot: Slot) -> Option<Symbol> {
        self.variables[slot.index()]
    }

    pub(super) fn assign(&mut self, slot: Slot, value: Symbol) {
        let old = self.variables[slot.index()].replace(value);
        self.log.push(Change::Variable(slot, old));
    }

    pub(super) fn holds(&self, relation: Relation) -> bool {
        self.relations.contains(&relation)
    }

    fn relate(&mut self, relation: Relation) {
        if self.relations.insert(relation) {
            self.log.push(Change::Relation(relation));
        }
    }

    /// The value of a condition that is a constant, or the negation of one.
    pub(super) fn constant_truth(&self, condition: Symbol) -> Option<bool> {
        let literal = |symbol| match *self.term(symbol) {
            Term::Bool(value) => Some(value),
            _ => None,
        };
        match *self.term(condition) {
            Term::Not(inner) => literal(inner).map(|value| !value),
            _ => literal(condition),
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.log.len())
    }

    /// The variables that have been assigned since `mark`, in order and once each.
    pub(super) fn assigned_since(&self, mark: Mark) -> Vec<Slot> {
        let assigned = self.log[mark.0..].iter().filter_map(|change| match *change {
            Change::Variable(slot, _) => Some(slot),
            _ => None,
        });
        let mut assigned: Vec<_> = assigned.collect();
        assigned.sort_unstable();
        assigned.dedup();
        assigned
    }

    /// The symbols whose range has been narrowed since `mark`, some more than once.
    pub(super) fn narrowed_since(&self, mark: Mark) -> impl Iterator<Item = Symbol> {
        self.log[mark.0..].iter().filter_map(|change| match *change {
            Change::Range(symbol, _) => Some(symbol),
            _ => None,
        })
    }

    pub(super) fn relations_since(&self, mark: Mark) -> impl Iterator<Item = Relation> {
        self.log[mark.0..].iter().filter_map(|change| match *change {
            Change::Relation(relation) => Some(relation),
            _ => None,
        })
    }

    pub(super) fn learnt_since(&self, mark: Mark) -> Learnt {
        let with_range = |symbol| Some((symbol, self.range(symbol)?));
        let mut ranges: Vec<_> = self.narrowed_since(mark).filter_map(with_range).collect();
        ranges.sort_unstable_by_key(|&(symbol, _)| symbol);
        ranges.dedup();
        Learnt { ranges, relations: self.relations_since(mark).collect() }
    }

    pub(super) fn learn(&mut self, learnt: Learnt) {
        learnt.ranges.into_iter().for_each(|(symbol, range)| self.narrow(symbol, range));
        learnt.relations.into_iter().for_each(|relation| self.relate(relation));
    }

    /// Forgets all that was learnt since `mark`.
    pub(super) fn undo(&mut self, mark: Mark) {
        for change in self.log.drain(mark.0..).rev() {
            match change {
                Change::Range(symbol, old) => self.ranges[symbol.0 as usize] = old,
                Change::Variable(slot, old) => self.variables[slot.index()] = old,
                Change::Relation(relation) => _ = self.relations.remove(&relation),
            }
        }
    }

    /// Learns what follows from `condition` being `outcome`, in every component if it is a vector.
    pub(super) fn assume(&mut self, condition: Symbol, outcome: bool) {
        use BinaryOperator as Op;
        let (mut first, mut waiting) = (Some((condition, outcome)), Vec::new());
        for _ in 0..CONDITION_BUDGET {
            let Some((condition, outcome)) = first.take().or_else(|| waiting.pop()) else { return };
            match (self.term(condition), outcome) {
                (&Term::Not(inner), _) => waiting.push((inner, !outcome)),
                (&Term::All(inner), true) | (&Term::Any(inner), false) => {
                    waiting.push((inner, outcome))
                }
                (&Term::Binary(Op::LogicalAnd | Op::And, left, right), true)
                | (&Term::Binary(Op::LogicalOr | Op::InclusiveOr, left, right), false) => {
                    waiting.extend([(right, outcome), (left, outcome)]);
                }
                (&Term::Binary(op, left, right), _) => {
                    if let Some(op) = if outcome { Some(op) } else { negated(op) } {
                        self.assume_comparison(left, op, right);
                        self.assume_comparison(right, mirrored(op), left);
                    }
                }
                // What `&&` and `||` become when they short-circuit. In SPIR-V, the side that is
                // skipped gives the first operand again.
                (&Term::Choice(first, accept, reject), _) => {
                    if *self.term(reject) == Term::Bool(!outcome) || (outcome && reject == first) {
                        waiting.extend([(accept, outcome), (first, true)]);
                    } else if *self.term(accept) == Term::Bool(!outcome)
                        || (!outcome && accept == first)
                    {
                        waiting.extend([(reject, outcome), (first, false)]);
                    } else if !outcome && *self.term(first) == Term::Not(reject) {
                        waiting.extend([(accept, false), (reject, false)]);
                    }
                }
                _ => {}
            }
        }
    }

    /// Only integers have ranges, so NaN cannot spoil a negated comparison.
    fn assume_comparison(&mut self, left: Symbol, op: BinaryOperator, right: Symbol) {
        if let (BinaryOperator::Less, &Term::Length(array)) = (op, self.term(right)) {
            self.relate(Relation::BelowLength(left, array));
        }
        let Some(ty) = self.range(left).or(self.range(right)).map(|range| range.ty) else { return };
        if op == BinaryOperator::NotEqual {
            self.relate(Relation::Differs(left, right));
        }
        let [own, other] = [left, right].map(|symbol| self.range(symbol).unwrap_or(ty.any()));
        let narrowed = own.given(op, other);
        self.narrow(left, narrowed);

        // `i32` and `u32` agree on the numbers that both have.
        if let Term::Convert(inner, _) = *self.term(left)
            && let Some(range) = self.range(inner)
            && narrowed.is_within(i32::MAX.cast_unsigned())
        {
            self.narrow(inner, range.within(narrowed.low, narrowed.high));
        }
    }
}

/// The comparison that is true when `op` is false.
fn negated(op: BinaryOperator) -> Option<BinaryOperator> {
    use BinaryOperator as Op;
    Some(match op {
        Op::Less => Op::GreaterEqual,
        Op::LessEqual => Op::Greater,
        Op::Greater => Op::LessEqual,
        Op::GreaterEqual => Op::Less,
        Op::Equal => Op::NotEqual,
        Op::NotEqual => Op::Equal,
        _ => return None,
    })
}

/// The comparison that says the same with its operands swapped.
fn mirrored(op: BinaryOperator) -> BinaryOperator {
    use BinaryOperator as Op;
    match op {
        Op::Less => Op::Greater,
        Op::LessEqual => Op::GreaterEqual,
        Op::Greater => Op::Less,
        Op::GreaterEqual => Op::LessEqual,
        other => other,
    }
}
