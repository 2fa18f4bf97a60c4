//! Follows constants through a function's expressions and scalar local variables.

use naga::{Expression, Function, Handle, Literal, LocalVariable, Module, Statement};

use super::evaluate::evaluate;
use crate::ir::{
    self, Value,
    walk::{self, Reference},
};

type Local = Handle<LocalVariable>;

/// Each branch copies the stored constants, so only this many of the latest are remembered.
const MAX_STORED: usize = 64;

/// The variables that were last assigned a constant, on every path to one point of a function.
#[derive(Clone, Default)]
pub(super) struct Stored(Vec<(Local, Literal)>);

impl Stored {
    /// Keeps what also holds on the `other` path.
    pub(super) fn intersect(&mut self, other: &Self) {
        self.0.retain(|each| other.0.contains(each));
    }
}

/// What is known at one point of a walk through a function, in source order.
pub(super) struct Values<'a> {
    module: &'a Module,
    function: &'a Function,
    expressions: Vec<Option<Literal>>,
    /// By variable: whether a write may have run. Until then it has its initial value.
    is_written: Vec<bool>,
    pub(super) stored: Stored,
}

impl<'a> Values<'a> {
    pub(super) fn new(module: &'a Module, function: &'a Function) -> Self {
        Self {
            module,
            function,
            expressions: vec![None; function.expressions.len()],
            is_written: vec![false; function.local_variables.len()],
            stored: Stored::default(),
        }
    }

    pub(super) fn get(&self, value: Value) -> Option<Literal> {
        self.expressions[value.index()]
            .or_else(|| ir::constant_scalar(self.module, self.function, value))
    }

    pub(super) fn condition(&self, value: Value) -> Option<bool> {
        self.get(value).map(|known| known == Literal::Bool(true))
    }

    /// Evaluates `value` at this point.
    pub(super) fn emit(&mut self, value: Value) {
        self.expressions[value.index()] = match self.function.expressions[value] {
            Expression::Load { pointer } => self.load(pointer),
            ref other => evaluate(self.module, other, |operand| self.get(operand)),
        };
    }

    fn load(&self, pointer: Value) -> Option<Literal> {
        let Expression::LocalVariable(local) = self.function.expressions[pointer] else {
            return None;
        };
        if self.is_written[local.index()] {
            return self.stored.0.iter().find(|each| each.0 == local).map(|each| each.1);
        }
        let variable = &self.function.local_variables[local];
        match (variable.init, &self.module.types[variable.ty].inner) {
            (Some(initializer), _) => ir::constant_scalar(self.module, self.function, initializer),
            (None, &naga::TypeInner::Scalar(scalar)) => Literal::zero(scalar),
            (None, _) => None,
        }
    }

    /// Notes what `statement` itself does to variables.
    pub(super) fn execute(&mut self, statement: &mut Statement) {
        self.forget_writes(statement);
        if let Statement::Store { pointer, value } = *statement
            && let Expression::LocalVariable(local) = self.function.expressions[pointer]
            && let Some(known) = self.get(value)
        {
            if self.stored.0.len() == MAX_STORED {
                self.stored.0.remove(0);
            }
            self.stored.0.push((local, known));
        }
    }

    /// Forgets each variable that `statement` itself may write: those that it has a pointer into.
    pub(super) fn forget_writes(&mut self, statement: &mut Statement) {
        walk::statement(statement, |reference| {
            if let Reference::Operand(&mut operand) = reference
                && let root = ir::access_root(self.function, operand)
                && let Expression::LocalVariable(local) = self.function.expressions[root]
            {
                self.is_written[local.index()] = true;
                self.stored.0.retain(|each| each.0 != local);
            }
        });
    }
}
