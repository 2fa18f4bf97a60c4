//! Checking a pass's work.

use naga::{
    Block, Expression, Function, Module, Statement,
    proc::ExpressionKindTracker,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use super::{
    Value,
    walk::{self, Reference},
};
use crate::{Error, ErrorKind, Result};

/// Runs naga's validator in full, and checks what it does not: that the operands of an expression
/// are in scope where the expression is emitted.
pub fn validate(module: &Module) -> Result<ModuleInfo> {
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(module)
        .map_err(|error| Error::from_validation(ErrorKind::InvalidShader, &error))?;
    for (_, function) in super::functions(module) {
        let mut scopes = Scopes {
            function,
            constants: ExpressionKindTracker::from_arena(&function.expressions),
            visible: naga::FastIndexSet::default(),
        };
        scopes.check(&function.body)?;
    }
    Ok(info)
}

struct Scopes<'a> {
    function: &'a Function,
    constants: ExpressionKindTracker,
    /// What has been evaluated, innermost block last.
    visible: naga::FastIndexSet<Value>,
}

impl Scopes<'_> {
    fn check(&mut self, block: &Block) -> Result<()> {
        for statement in block {
            let outer = self.visible.len();
            match statement {
                Statement::Emit(range) => range.clone().try_for_each(|value| self.emit(value))?,
                // What a loop's body evaluates stays in scope in its `continuing` block.
                Statement::Loop { body, continuing, .. } => {
                    self.check(body)?;
                    self.check(continuing)?;
                    self.visible.truncate(outer);
                }
                _ if walk::has_blocks(statement) => {
                    for block in walk::blocks(statement) {
                        self.check(block)?;
                        self.visible.truncate(outer);
                    }
                }
                _ => walk::statement(&mut statement.clone(), |reference| {
                    if let Reference::Result(result) = reference {
                        self.visible.insert(*result);
                    }
                }),
            }
        }
        Ok(())
    }

    fn emit(&mut self, value: Value) -> Result<()> {
        let expressions = &self.function.expressions;
        let mut stray = None;
        walk::operands(&expressions[value], |operand| {
            let everywhere = Expression::needs_pre_emit(&expressions[operand])
                || self.constants.is_const(operand);
            if !everywhere && !self.visible.contains(&operand) {
                stray = Some(operand);
            }
        });
        self.visible.insert(value);
        stray.map_or(Ok(()), |operand| {
            let name = self.function.name.as_deref().unwrap_or("a function");
            let message = format!("in `{name}`, {value:?} uses {operand:?}, which is out of scope");
            Err(Error::new(ErrorKind::InvalidShader, message)
                .label(expressions.get_span(value), "evaluated here"))
        })
    }
}
