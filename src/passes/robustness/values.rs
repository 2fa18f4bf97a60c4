//! The symbol and range of an expression, from those of its operands.
//!
//! Most expressions have no bearing on any index, so each is looked at only when it is asked for.
//! That is sound because values never change: only a load from a variable must be noted on the spot.

use naga::{
    AddressSpace, BinaryOperator, Expression as E, Function, Literal, MathFunction, Module,
    RelationalFunction, TypeInner, UnaryOperator,
};

use super::{
    facts::{Facts, Symbol, Term},
    interval::{Integer, Interval},
};
use crate::ir::{self, TypeCache, Value};

/// Expressions that one question may look into. It bounds both the time and the recursion.
const BUDGET: u32 = 48;

/// The symbols of one function's expressions.
pub(super) struct Values<'a> {
    pub(super) module: &'a Module,
    pub(super) function: &'a Function,
    pub(super) facts: Facts,
    pub(super) types: TypeCache,
    arguments: Vec<Symbol>,
    symbols: Vec<Option<Symbol>>,
    budget: u32,
}

impl<'a> Values<'a> {
    pub(super) fn new(
        module: &'a Module,
        function: &'a Function,
        facts: Facts,
        arguments: Vec<Symbol>,
    ) -> Self {
        let symbols = vec![None; function.expressions.len()];
        Self { module, function, facts, types: TypeCache::default(), arguments, symbols, budget: 0 }
    }

    /// Notes that the load `value` gives what the variable holds now.
    pub(super) fn note_load(&mut self, value: Value, variable: usize) {
        self.symbols[value.index()] = self.facts.variable(variable);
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
        let known = self.symbols[value.index()];
        let expression = &self.function.expressions[value];
        let is_settled = expression.needs_pre_emit() || matches!(expression, E::Load { .. });
        let derived = match known {
            Some(symbol) if is_settled => return symbol,
            _ if self.budget == 0 && !expression.needs_pre_emit() => None,
            _ => {
                self.budget = self.budget.saturating_sub(1);
                self.derive(value)
            }
        };
        // A symbol stays what it first was, even if the budget then ran out before its operands.
        let symbol = known.or(derived).unwrap_or_else(|| self.facts.symbol(Term::Opaque, None));
        if let Some(range) = derived.and_then(|derived| self.facts.range(derived)) {
            self.facts.narrow(symbol, range);
        }
        self.symbols[value.index()] = Some(symbol);
        symbol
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
            E::ArrayLength(array) => (Term::Length(self.symbol(array)), Some(Integer::U32.any())),
            E::Splat { value, .. } => (Term::Opaque, Some(self.range(value)?)),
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
            E::As { expr, target } => {
                let (ty, from) = (Integer::of(target)?, self.symbol(expr));
                let range =
                    self.facts.range(from).map_or(ty.any(), |from| ty.between(from.low, from.high));
                (Term::Convert(from, target), Some(range))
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
            E::Select { accept, reject, .. } => {
                (Term::Opaque, self.range(accept)?.union(self.range(reject)?))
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
                (Term::Opaque, Some(range))
            }
            _ => return None,
        };
        Some(self.facts.symbol(term, range))
    }

    fn part(&mut self, whole: Symbol, index: u32) -> Symbol {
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
