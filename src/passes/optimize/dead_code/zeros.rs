//! Fills in the dead members of a struct that is still built.

use std::cell::LazyCell;

use naga::{
    Arena, Block, Expression, Function, Handle, LocalVariable, Range, Span, Statement, Type,
    UniqueArena,
};

use crate::ir::{Value, types};

/// What live structs are built from in place of their dead members. These come first in their
/// arenas, where they split no `Emit`.
#[derive(Default)]
pub(super) struct Zeros {
    pub(super) expressions: Arena<Expression>,
    pub(super) variables: Arena<LocalVariable>,
    pub(super) loads: Block,
    /// Each dead expression with its zero.
    pub(super) replacements: Vec<(Value, Value)>,
}

impl Zeros {
    pub(super) fn for_dead_members(
        function: &Function,
        all_types: &UniqueArena<Type>,
        is_live: impl Fn(usize) -> bool,
    ) -> Self {
        let live = || function.expressions.iter().filter(|(value, _)| is_live(value.index()));
        let members = |expression: &Expression| match *expression {
            Expression::Compose { ty, .. } => types::members(&all_types[ty].inner),
            _ => &[],
        };
        // `x / S(0, y).first` is valid WGSL, but with a constant for `y` it is not.
        let must_vary = LazyCell::new(|| {
            live().any(|(_, each)| match *each {
                Expression::AccessIndex { base, .. } => {
                    !members(&function.expressions[base]).is_empty()
                }
                _ => false,
            })
        });
        let mut zeros = Self::default();
        for (_, expression) in live() {
            let Expression::Compose { components, .. } = expression else { continue };
            for (member, &component) in members(expression).iter().zip(components) {
                if !is_live(component.index()) {
                    let ty = member.ty;
                    let zero = if *must_vary { zeros.loaded(ty) } else { zeros.constant(ty) };
                    zeros.replacements.push((component, zero));
                }
            }
        }
        zeros
    }

    fn constant(&mut self, ty: Handle<Type>) -> Value {
        self.expressions.append(Expression::ZeroValue(ty), Span::UNDEFINED)
    }

    fn loaded(&mut self, ty: Handle<Type>) -> Value {
        let span = Span::UNDEFINED;
        let variable = LocalVariable { name: Some("unused".to_owned()), ty, init: None };
        let local = self.variables.append(variable, span);
        let pointer = self.expressions.append(Expression::LocalVariable(local), span);
        let load = self.expressions.append(Expression::Load { pointer }, span);
        self.loads.push(Statement::Emit(Range::new_from_bounds(load, load)), span);
        load
    }
}
