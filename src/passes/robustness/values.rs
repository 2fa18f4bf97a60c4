//! The symbol and range of one expression, from those of its operands.

use naga::{
    AddressSpace, BinaryOperator, Expression as E, Function, Literal, MathFunction, Module,
    RelationalFunction, TypeInner, UnaryOperator,
};

use super::{
    facts::{Facts, Symbol, Term},
    interval::{Integer, Interval},
};
use crate::ir::{self, TypeCache, Value};

/// The symbols of one function's expressions.
pub(super) struct Values<'a> {
    pub(super) module: &'a Module,
    pub(super) function: &'a Function,
    pub(super) facts: Facts,
    pub(super) types: TypeCache,
    pub(super) arguments: Vec<Symbol>,
    /// By expression. Most stay `None`: only what bears on an index is ever asked for.
    pub(super) symbols: Vec<Option<Symbol>>,
}

impl Values<'_> {
    /// The symbol of an operand. One that was not evaluated, and needs to be, is opaque.
    pub(super) fn symbol(&mut self, value: Value) -> Symbol {
        if let Some(symbol) = self.symbols[value.index()] {
            return symbol;
        }
        let symbol = match self.function.expressions[value] {
            E::FunctionArgument(index) => self.arguments.get(index as usize).copied(),
            E::GlobalVariable(global) => Some(self.facts.symbol(Term::Global(global), None)),
            _ => ir::constant_scalar(self.module, self.function, value)
                .and_then(|each| self.literal(each)),
        };
        let symbol = symbol.unwrap_or_else(|| self.facts.symbol(Term::Opaque, None));
        self.symbols[value.index()] = Some(symbol);
        symbol
    }

    pub(super) fn literal(&mut self, literal: Literal) -> Option<Symbol> {
        let term = match literal {
            Literal::Bool(value) => Term::Bool(value),
            number => Term::Integer(Interval::of_literal(number)?),
        };
        Some(self.facts.symbol(term, None))
    }

    fn range(&mut self, value: Value) -> Option<Interval> {
        let symbol = self.symbol(value);
        self.facts.range(symbol)
    }

    /// Evaluates an expression at its `Emit`.
    pub(super) fn evaluate(&mut self, value: Value) {
        self.symbols[value.index()] = self.derive(value);
    }

    fn derive(&mut self, value: Value) -> Option<Symbol> {
        let (term, range) = match self.function.expressions[value] {
            E::Load { pointer } => return self.load(pointer),
            E::AccessIndex { base, index } => {
                let base = self.symbol(base);
                return Some(self.part(base, index));
            }
            E::Access { base, index } => {
                (Term::Element(self.symbol(base), self.symbol(index)), self.range(base))
            }
            E::ArrayLength(array) => (Term::Length(self.symbol(array)), Some(Integer::U32.any())),
            E::Splat { value, .. } => (Term::Opaque, self.range(value)),
            E::Swizzle { size, vector, pattern } => {
                let vector = self.symbol(vector);
                let parts = pattern[..size as usize]
                    .iter()
                    .map(|&each| self.part(vector, each as u32))
                    .collect();
                return Some(composite(&mut self.facts, parts));
            }
            E::Compose { ty, ref components } => {
                // A vector may be composed of smaller ones, and then the parts are not its own.
                if matches!(self.module.types[ty].inner, TypeInner::Vector { size, .. } if size as usize != components.len())
                {
                    return None;
                }
                let parts = components.iter().map(|&component| self.symbol(component)).collect();
                return Some(composite(&mut self.facts, parts));
            }
            E::As { expr, target } => {
                let ty = Integer::of(target)?;
                let range =
                    self.range(expr).map_or(ty.any(), |from| ty.between(from.low, from.high));
                (Term::Convert(self.symbol(expr), target), Some(range))
            }
            E::Binary { op, left, right } => (
                Term::Binary(op, self.symbol(left), self.symbol(right)),
                self.binary(op, left, right),
            ),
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
            E::Math { fun, arg, arg1, arg2, .. } => {
                (Term::Opaque, Some(self.math(fun, arg, arg1?, arg2)?))
            }
            _ => return None,
        };
        Some(self.facts.symbol(term, range))
    }

    fn part(&mut self, whole: Symbol, index: u32) -> Symbol {
        let range = self.facts.range(whole);
        let known = match self.facts.term(whole) {
            Term::Parts(parts) => parts.get(index as usize).copied(),
            _ => None,
        };
        let part = known.unwrap_or_else(|| self.facts.symbol(Term::Field(whole, index), None));
        if let Some(range) = range {
            self.facts.narrow(part, range);
        }
        part
    }

    /// Even a read-only storage buffer may be written through another binding between two loads.
    fn load(&mut self, pointer: Value) -> Option<Symbol> {
        if let E::LocalVariable(local) = self.function.expressions[pointer] {
            return self.facts.variable(local.index());
        }
        let space = self.module.global_variables[ir::root_global(self.function, pointer)?].space;
        matches!(space, AddressSpace::Uniform | AddressSpace::Immediate).then(|| {
            let pointer = self.symbol(pointer);
            self.facts.symbol(Term::Read(pointer), None)
        })
    }

    fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Option<Interval> {
        let (left_range, right_range) = (self.range(left), self.range(right));
        if matches!(op, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight) {
            // The amount does not tell the type of what is shifted.
            let scalar = self.types.inner(self.module, self.function, left)?.scalar()?;
            let left_range = left_range.unwrap_or(Integer::of(scalar)?.any());
            return left_range.binary(op, right_range.unwrap_or(Integer::U32.any()));
        }
        let any = left_range.or(right_range)?.ty.any();
        left_range.unwrap_or(any).binary(op, right_range.unwrap_or(any))
    }

    fn math(
        &mut self,
        fun: MathFunction,
        first: Value,
        second: Value,
        third: Option<Value>,
    ) -> Option<Interval> {
        let ranges = [Some(first), Some(second), third].map(|value| self.range(value?));
        let any = ranges.into_iter().flatten().next()?.ty.any();
        let [first, second, third] = ranges.map(|range| range.unwrap_or(any));
        match fun {
            MathFunction::Min => Some(first.min(second)),
            MathFunction::Max => Some(first.max(second)),
            MathFunction::Clamp => Some(first.clamp(second, third)),
            _ => None,
        }
    }
}

/// The symbol of a composite. If all its parts have ranges, it has one that spans them.
pub(super) fn composite(facts: &mut Facts, parts: Vec<Symbol>) -> Symbol {
    let ranges = parts.iter().map(|&part| facts.range(part));
    let range = ranges.reduce(|all, next| all?.union(next?)).flatten();
    facts.symbol(Term::Parts(parts), range)
}
