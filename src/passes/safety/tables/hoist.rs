//! Rewriting a function to read its tables from module scope.

use naga::{
    Expression, FastHashMap, Handle, Literal, LocalVariable, MathFunction, Scalar, Statement,
    TypeInner,
};

use super::Table;
use crate::ir::{self, Builder, Rules, Value};

/// Mesa unrolls no longer loop.
const MOST_UNROLLED: u32 = 32;

#[derive(Default)]
pub(super) struct Hoist {
    pub(super) variables: FastHashMap<Handle<LocalVariable>, Table>,
    /// By original expression.
    pub(super) values: FastHashMap<Value, Table>,
    /// For each new expression that is a table or a part of one, a pointer to the same.
    pointers: FastHashMap<Value, Value>,
    /// The new expressions that stand for a variable.
    replaced: naga::FastHashSet<Value>,
}

impl Rules for Hoist {
    fn expression(&mut self, b: &Builder<'_>, original: Value, expression: Expression) -> Value {
        let refer_to = |table| match table {
            Table::Constant(constant) => b.append(Expression::Constant(constant)),
            Table::Variable(global) => b.global(global),
        };
        let load = |pointers: &mut FastHashMap<_, _>, pointer| {
            let value = b.load(pointer);
            pointers.insert(value, pointer);
            value
        };
        match (self.values.get(&original), expression) {
            (Some(&table @ Table::Constant(_)), _) => refer_to(table),
            (Some(&table), expression) => {
                let value = b.append(expression);
                self.pointers.insert(value, refer_to(table));
                value
            }
            (_, Expression::LocalVariable(local)) if self.variables.contains_key(&local) => {
                let table = refer_to(self.variables[&local]);
                self.replaced.insert(table);
                table
            }
            // What was a pointer into the variable is now the value itself.
            (_, Expression::Load { pointer }) if is_in_constant(b, pointer) => pointer,
            (_, Expression::Access { base, index }) if self.pointers.contains_key(&base) => {
                if let Some(entry) = load_without_clamp(b, self.pointers[&base], index) {
                    return entry;
                }
                let element = b.element(self.pointers[&base], index);
                load(&mut self.pointers, element)
            }
            (_, Expression::AccessIndex { base, index }) if self.pointers.contains_key(&base) => {
                let field = b.field(self.pointers[&base], index);
                load(&mut self.pointers, field)
            }
            (_, other) => b.append(other),
        }
    }

    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        if !matches!(statement, Statement::Store { pointer, .. } if self.replaced.contains(&pointer))
        {
            b.push(statement);
        }
        None
    }
}

/// `table[min(i, last)]` as a branch, if `i` is a variable and the entry a number or vector.
///
/// Mesa unrolls a loop of unknown length as far as a table that its counter indexes, but does not see
/// through a clamp.
fn load_without_clamp(b: &Builder<'_>, table: Value, clamped: Value) -> Option<Value> {
    let (ty, index, unsigned, last) = b.inspect(|module, function| {
        let TypeInner::Array { base, .. } =
            module.types[ir::global_part(module, function, table)?].inner
        else {
            return None;
        };
        module.types[base].inner.vector_size_and_scalar()?;
        let Expression::Math { fun: MathFunction::Min, arg, arg1: Some(last), .. } =
            function.expressions[clamped]
        else {
            return None;
        };
        let Literal::U32(..MOST_UNROLLED) = ir::constant_scalar(module, function, last)? else {
            return None;
        };
        let index = match function.expressions[arg] {
            Expression::As { expr, .. } => expr,
            _ => arg,
        };
        let Expression::Load { pointer } = function.expressions[index] else { return None };
        let Expression::LocalVariable(local) = function.expressions[pointer] else { return None };
        let scalar = module.types[function.local_variables[local].ty].inner.scalar();
        matches!(scalar, Some(Scalar::I32 | Scalar::U32)).then_some((base, index, arg, last))
    })?;
    let entry = b.local("entry", ty);
    let load = |index| b.store(entry, b.load(b.element(table, index)));
    b.if_else(b.less(unsigned, last), || load(index), || load(last));
    Some(b.load(entry))
}

fn is_in_constant(b: &Builder<'_>, value: Value) -> bool {
    b.inspect(|_, function| {
        matches!(function.expressions[ir::access_root(function, value)], Expression::Constant(_))
    })
}
