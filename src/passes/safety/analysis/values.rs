//! The symbol and range of an expression, from those of its operands.
//!
//! Most expressions have no bearing on any index, so each is looked at only when it is asked for.
//! That is sound because values never change: only a load from a variable must be noted on the spot.

use naga::{
    AddressSpace, BinaryOperator, Expression as E, Function, Literal, MathFunction, Module,
    RelationalFunction, Scalar, TypeInner, UnaryOperator,
};

use super::{
    Subject,
    facts::{Facts, Symbol, Term},
    interval::{Integer, Interval},
    variables::Place,
};
use crate::ir::{self, TypeCache, Value};

/// Expressions that one question may look into. It bounds both the time and the recursion.
const BUDGET: u32 = 48;

/// The symbols of one function's expressions.
pub(super) struct Values<'a> {
    pub(super) facts: Facts,
    /// The loops around the statement being followed.
    pub(super) loop_depth: u32,
    subject: Subject<'a>,
    module: &'a Module,
    function: &'a Function,
    types: &'a mut TypeCache,
    arguments: Vec<Symbol>,
    expressions: Vec<Seen>,
    budget: u32,
}

/// What has been noted about one expression.
#[derive(Clone, Copy)]
struct Seen {
    symbol: Option<Symbol>,
    /// Whether there is no more to learn from its operands.
    is_settled: bool,
    /// The loops around the place where it is evaluated.
    loop_depth: u32,
}

impl<'a> Values<'a> {
    pub(super) fn new(subject: Subject<'a>, types: &'a mut TypeCache) -> Self {
        let Subject { module, function, .. } = subject;
        let mut facts = Facts::new(function);
        let arguments = subject.arguments.iter().map(|known| known.to_symbol(&mut facts)).collect();
        let unseen = Seen { symbol: None, is_settled: false, loop_depth: u32::MAX };
        let expressions = vec![unseen; function.expressions.len()];
        Self {
            facts,
            loop_depth: 0,
            subject,
            module,
            function,
            types,
            arguments,
            expressions,
            budget: 0,
        }
    }

    /// A new value, computed here.
    pub(super) fn unknown(&mut self, range: Option<Interval>) -> Symbol {
        self.facts.symbol(Term::Unknown { loop_depth: self.loop_depth }, range)
    }

    pub(super) fn note_evaluated(&mut self, value: Value) {
        self.expressions[value.index()].loop_depth = self.loop_depth;
    }

    /// Notes that the load `value` gives what its variable holds now, if that is followed.
    pub(super) fn note_load(&mut self, value: Value, pointer: Value) {
        let variables = self.subject.variables;
        let symbol = match variables.place(self.module, self.function, pointer) {
            Some(Place::Scalar(slot)) => self.facts.variable(slot),
            Some(Place::Vector(local)) => {
                let parts = variables.slots(local).map(|slot| self.facts.variable(slot));
                parts.collect::<Option<_>>().map(|parts| composite(&mut self.facts, parts))
            }
            Some(Place::SomeComponent(_)) | None => return,
        };
        let seen = &mut self.expressions[value.index()];
        (seen.symbol, seen.is_settled) = (symbol, true);
    }

    /// From now on, `value` may be anything.
    pub(super) fn distrust(&mut self, value: Value) {
        self.expressions[value.index()] =
            Seen { symbol: None, is_settled: true, loop_depth: u32::MAX };
    }

    /// The symbol of `value`, with its range narrowed by all that is known here.
    pub(super) fn evaluate(&mut self, value: Value) -> Symbol {
        self.budget = BUDGET;
        self.symbol(value)
    }

    pub(super) fn literal(&mut self, literal: Literal) -> Option<Symbol> {
        let term = match literal {
            Literal::Bool(value) => Term::Bool(value),
            number => Term::Integer(Interval::of_literal(number)?),
        };
        Some(self.facts.symbol(term, None))
    }

    fn symbol(&mut self, value: Value) -> Symbol {
        let Seen { symbol: known, is_settled, .. } = self.expressions[value.index()];
        let expression = &self.function.expressions[value];
        let derived = match known {
            Some(symbol) if is_settled => return symbol,
            _ if is_settled || (self.budget == 0 && !expression.needs_pre_emit()) => None,
            _ => {
                self.budget = self.budget.saturating_sub(1);
                self.derive(value)
            }
        };
        // A symbol stays what it first was, even if the budget then ran out before its operands.
        let symbol =
            known.or(derived).unwrap_or_else(|| self.facts.symbol(self.unknown_term(value), None));
        if let Some(range) = derived.and_then(|derived| self.facts.range(derived)) {
            self.facts.narrow(symbol, range);
        }
        let seen = &mut self.expressions[value.index()];
        seen.symbol = Some(symbol);
        seen.is_settled |= expression.needs_pre_emit() || matches!(expression, E::Load { .. });
        symbol
    }

    /// An argument or an override is not known either, but no loop changes it.
    fn unknown_term(&self, value: Value) -> Term {
        let loop_depth = match self.function.expressions[value].needs_pre_emit() {
            true => 0,
            false => self.expressions[value.index()].loop_depth,
        };
        Term::Unknown { loop_depth }
    }

    fn range(&mut self, value: Value) -> Option<Interval> {
        let symbol = self.symbol(value);
        self.facts.range(symbol)
    }

    fn derive(&mut self, value: Value) -> Option<Symbol> {
        let (term, range) = match self.function.expressions[value] {
            E::Literal(_) | E::Constant(_) | E::ZeroValue(_) => {
                return self.literal(ir::constant_scalar(self.module, self.function, value)?);
            }
            E::FunctionArgument(index) => return self.arguments.get(index as usize).copied(),
            E::GlobalVariable(global) => (Term::Global(global), None),
            // Even a read-only storage buffer may be written through another binding between loads.
            E::Load { pointer } => {
                match self.module.global_variables[ir::root_global(self.function, pointer)?].space {
                    AddressSpace::Uniform | AddressSpace::Immediate => {
                        (Term::Read(self.symbol(pointer)), None)
                    }
                    _ => return None,
                }
            }
            E::AccessIndex { base, index } => {
                let base = self.symbol(base);
                return Some(self.part(base, index));
            }
            E::Access { base, index } => {
                let base = self.symbol(base);
                (Term::Element(base, self.symbol(index)), self.facts.range(base))
            }
            E::ArrayLength(array) => {
                // Every target tells the size of a buffer in 32 bits. Some round the length up.
                let stride = match self.module.types
                    [ir::global_part(self.module, self.function, array)?]
                .inner
                {
                    TypeInner::Array { stride, .. } => stride.max(1),
                    _ => 1,
                };
                let range = Integer::U32.between(0, i64::from(u32::MAX / stride) + 1);
                (Term::Length(self.symbol(array)), Some(range))
            }
            E::Splat { value: each, .. } => (self.unknown_term(value), Some(self.range(each)?)),
            E::Swizzle { size, vector, pattern } => {
                let vector = self.symbol(vector);
                let parts = pattern[..size as usize]
                    .iter()
                    .map(|&each| self.part(vector, each as u32))
                    .collect();
                return Some(composite(&mut self.facts, parts));
            }
            E::Compose { ty, ref components } => {
                let is_followed = match self.module.types[ty].inner {
                    // A vector may be composed of smaller ones, and then the parts are not its own.
                    TypeInner::Vector { size, scalar } => {
                        size as usize == components.len() && Integer::of(scalar).is_some()
                    }
                    _ => components.len() <= BUDGET as usize,
                };
                let parts = is_followed
                    .then(|| components.iter().map(|&each| self.symbol(each)).collect())?;
                return Some(composite(&mut self.facts, parts));
            }
            E::As { expr, target } => return self.convert(expr, target),
            E::Bitcast { expr, ty } => {
                let from = self.types.inner(self.module, self.function, expr)?.scalar()?;
                Integer::of(from)?;
                return self.convert(expr, self.module.types[ty].inner.scalar()?);
            }
            E::Binary { op, left, right } => return self.binary(op, left, right),
            E::Unary { op: UnaryOperator::LogicalNot, expr } => {
                (Term::Not(self.symbol(expr)), None)
            }
            E::Relational { fun: RelationalFunction::All, argument } => {
                (Term::All(self.symbol(argument)), None)
            }
            E::Relational { fun: RelationalFunction::Any, argument } => {
                (Term::Any(self.symbol(argument)), None)
            }
            E::Select { condition, accept, reject } => {
                let [accept, reject] = [accept, reject].map(|each| self.symbol(each));
                let ranges = self.facts.range(accept).zip(self.facts.range(reject));
                let range = ranges.and_then(|(one, other)| one.union(other));
                (Term::Choice(self.symbol(condition), accept, reject), range)
            }
            E::Math {
                fun: fun @ (MathFunction::Min | MathFunction::Max | MathFunction::Clamp),
                arg,
                arg1,
                arg2,
                ..
            } => {
                let ranges = [Some(arg), arg1, arg2].map(|value| self.range(value?));
                let any = ranges.into_iter().flatten().next()?.ty.any();
                let [first, second, third] = ranges.map(|range| range.unwrap_or(any));
                let range = match fun {
                    MathFunction::Min => first.min(second),
                    MathFunction::Max => first.max(second),
                    _ => first.clamp(second, third),
                };
                (self.unknown_term(value), Some(range))
            }
            _ => return None,
        };
        Some(self.facts.symbol(term, range))
    }

    fn convert(&mut self, value: Value, target: Scalar) -> Option<Symbol> {
        let (ty, from) = (Integer::of(target)?, self.symbol(value));
        let range = self.facts.range(from).map_or(ty.any(), |from| ty.between(from.low, from.high));
        Some(self.facts.symbol(Term::Convert(from, target), Some(range)))
    }

    pub(super) fn part(&mut self, whole: Symbol, index: u32) -> Symbol {
        let known = match self.facts.term(whole) {
            Term::Parts(parts) => parts.get(index as usize).copied(),
            _ => None,
        };
        let part = known.unwrap_or_else(|| self.facts.symbol(Term::Field(whole, index), None));
        if let Some(range) = self.facts.range(whole) {
            self.facts.narrow(part, range);
        }
        part
    }

    fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Option<Symbol> {
        let is_float =
            |value| matches!(self.function.expressions[value], E::Literal(Literal::F32(_)));
        if is_float(left) || is_float(right) {
            return None;
        }
        let (first, second) = (self.symbol(left), self.symbol(right));
        let (left_range, right_range) = (self.facts.range(first), self.facts.range(second));
        let ty = match (left_range, op) {
            (Some(range), _) => Some(range.ty),
            // The amount does not tell the type of what is shifted.
            (None, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight) => {
                self.types.inner(self.module, self.function, left)?.scalar().and_then(Integer::of)
            }
            (None, _) => right_range.map(|range| range.ty),
        };
        let range = ty.and_then(|ty| {
            let is_division = matches!(op, BinaryOperator::Divide | BinaryOperator::Modulo);
            if is_division && !self.subject.unsigned_division.can_trust(right_range) {
                return Some(ty.any());
            }
            left_range.unwrap_or(ty.any()).binary(op, right_range.unwrap_or(ty.any()))
        });
        Some(self.facts.symbol(Term::Binary(op, first, second), range))
    }
}

/// The symbol of a composite. If all its parts have ranges, it has one that spans them.
pub(super) fn composite(facts: &mut Facts, parts: Vec<Symbol>) -> Symbol {
    let ranges = parts.iter().map(|&part| facts.range(part));
    let range = ranges.reduce(|all, next| all?.union(next?)).flatten();
    facts.symbol(Term::Parts(parts), range)
}
