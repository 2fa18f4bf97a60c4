//! The types of expressions, worked out on demand.

use std::cell::Cell;

use naga::{
    Function, Module, TypeInner,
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
}

impl TypeCache {
    /// The type of `value`, or `None` if it is ill-typed, which no valid module's expression is.
    pub fn resolve(
        &mut self,
        module: &Module,
        function: &Function,
        value: Value,
    ) -> Option<&TypeResolution> {
        self.known.resize(function.expressions.len(), None);
        let context =
            ResolveContext::with_locals(module, &function.local_variables, &function.arguments);

        // A chain of operands can be as long as the function, so it waits on the heap.
        let mut waiting = Vec::new();
        let mut next = self.known.get(value.index())?.is_none().then_some(value);
        while let Some(current) = next {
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
