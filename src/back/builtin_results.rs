//! Separates the struct that a builtin function returns from the one that the shader works with.

use naga::{
    Expression, FastHashMap, Function, Handle, MathFunction, Module, PredeclaredType, Statement,
    Type, TypeInner,
};

use crate::ir::{self, Builder, Rules, Value};

/// Has `modf`, `frexp` and compare-exchange give the struct that `new_type` makes, where it makes
/// one. The old type becomes an ordinary struct, into which each result is copied.
///
/// ```wgsl
/// var parts = modf(x);                                       // before
/// let new = modf(x); var parts = Old(new.fract, new.whole);  // after
/// ```
pub(super) fn replace(
    module: &mut Module,
    mut new_type: impl FnMut(&mut Module, &PredeclaredType, Handle<Type>) -> Option<Handle<Type>>,
) {
    let mut rules = CopyResults { old_types: FastHashMap::default() };
    for (kind, old) in module.special_types.predeclared_types.clone() {
        if let Some(new) = new_type(module, &kind, old) {
            module.special_types.predeclared_types.insert(kind, new);
            rules.old_types.insert(new, old);
        }
    }
    if !rules.old_types.is_empty() {
        let applies = |_: &Module, function: &Function| {
            function.expressions.iter().any(|(_, each)| gives_struct(each))
        };
        ir::rewrite_where(module, applies, &mut rules);
    }
}

fn gives_struct(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::Math { fun: MathFunction::Modf | MathFunction::Frexp, .. }
            | Expression::AtomicResult { comparison: true, .. }
    )
}

struct CopyResults {
    /// Keyed by the new types.
    old_types: FastHashMap<Handle<Type>, Handle<Type>>,
}

impl CopyResults {
    fn copy(&self, b: &Builder<'_>, result: Value) -> Option<Value> {
        let old = *self.old_types.get(&b.type_of(result)?.handle()?)?;
        let scalars: Vec<_> = b.inspect(|module, _| match &module.types[old].inner {
            TypeInner::Struct { members, .. } => {
                members.iter().map(|member| module.types[member.ty].inner.scalar()).collect()
            }
            _ => None,
        })?;
        let members = (0..).zip(scalars).map(|(at, scalar)| b.convert(b.field(result, at), scalar));
        Some(b.compose(old, members.collect()))
    }
}

impl Rules for CopyResults {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        match expression {
            Expression::AtomicResult { ty, comparison } => {
                let new = self.old_types.iter().find(|&(_, &old)| old == ty);
                let ty = new.map_or(ty, |(&new, _)| new);
                b.append(Expression::AtomicResult { ty, comparison })
            }
            _ if gives_struct(&expression) => {
                let result = b.append(expression);
                self.copy(b, result).unwrap_or(result)
            }
            other => b.append(other),
        }
    }

    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        let result = match statement {
            Statement::Atomic { result, .. } => result,
            _ => None,
        };
        b.push(statement);
        self.copy(b, result?)
    }
}
