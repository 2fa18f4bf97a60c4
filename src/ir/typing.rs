//! The types of expressions, worked out on demand.

use std::cell::Cell;

use naga::{
    Expression, Function, Module, TypeInner,
    proc::{ResolveContext, ResolveError, TypeResolution},
};

use super::Value;

/// Remembers the types of one function's expressions.
///
/// naga's `Typifier` types everything up to the expression asked about. A pass asks about few, so
/// this types only what the answer depends on.
#[derive(Debug, Default)]
pub struct TypeCache {
    known: Vec<Option<TypeResolution>>,
    /// Expressions whose operands are being typed. A chain can be as long as the function.
    waiting: Vec<Value>,
}

impl TypeCache {
    /// The type of `value`, or `None` if it is ill-typed, which no valid module's expression is.
    pub fn resolve(
        &mut self,
        module: &Module,
        function: &Function,
        value: Value,
    ) -> Option<&TypeResolution> {
        if self.known.len() <= value.index() {
            self.known.resize_with(function.expressions.len(), || None);
        }
        let context =
            ResolveContext::with_locals(module, &function.local_variables, &function.arguments);

        let waiting = &mut self.waiting;
        waiting.clear();
        let mut next = self.known.get(value.index())?.is_none().then_some(value);
        while let Some(current) = next {
            // The usual chains are followed without the cost of a failed attempt at each link.
            if let Expression::Access { base: first, .. }
            | Expression::AccessIndex { base: first, .. }
            | Expression::Load { pointer: first } = function.expressions[current]
                && first < current
                && self.known[first.index()].is_none()
            {
                waiting.push(current);
                next = Some(first);
                continue;
            }
            let missing = Cell::new(None);
            let resolved = context.resolve(&function.expressions[current], |operand| {
                self.known.get(operand.index()).and_then(Option::as_ref).ok_or_else(|| {
                    missing.set(Some(operand));
                    ResolveError::InvalidScalar(operand)
                })
            });
            next = match resolved {
                Ok(resolution) => {
                    self.known[current.index()] = Some(resolution);
                    waiting.pop()
                }
                Err(_) => {
                    waiting.push(current);
                    Some(missing.get().filter(|&operand| operand < current)?)
                }
            };
        }
        self.known[value.index()].as_ref()
    }

    /// Like [`resolve`](Self::resolve), with a type handle looked up.
    pub fn inner<'a>(
        &'a mut self,
        module: &'a Module,
        function: &Function,
        value: Value,
    ) -> Option<&'a TypeInner> {
        Some(self.resolve(module, function, value)?.inner_with(&module.types))
    }
}
