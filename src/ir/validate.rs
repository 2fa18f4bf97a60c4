//! Validates a module, more strictly than naga does.

use naga::{
    Block, Expression, Function, Module, ShaderStage, Statement,
    proc::ExpressionKindTracker,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use super::{
    Value,
    walk::{self, Reference},
};
use crate::{Error, ErrorKind, Result};

/// Runs naga's validator in full, and checks what it does not: that each expression is evaluated in
/// one place, and used only where it is in scope.
pub fn validate(module: &Module) -> Result<ModuleInfo> {
    check_assumptions(module)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(module)
        .map_err(|error| Error::from_validation(ErrorKind::InvalidShader, &error))?;
    check_scopes(module, UnemittedFields::Refused)?;
    Ok(info)
}

/// Checks what naga's validator takes for granted, and would panic on.
pub(crate) fn check_assumptions(module: &Module) -> Result<()> {
    for (position, (_, function)) in super::functions(module).enumerate() {
        let earlier = position.min(module.functions.len());
        let is_forward_call = |statement: &Statement| match statement {
            Statement::Call { function, .. } => function.index() >= earlier,
            _ => false,
        };
        if walk::statements(&function.body).any(is_forward_call) {
            let name = function.name.as_deref().unwrap_or("(unnamed)");
            let message = format!("`{name}` calls a function that does not come before it");
            return Err(Error::new(ErrorKind::InvalidShader, message)
                .note("in naga's IR, each function follows all that it calls"));
        }
    }
    for entry_point in &module.entry_points {
        use ShaderStage::{AnyHit, ClosestHit, Miss};
        if matches!(entry_point.stage, AnyHit | ClosestHit | Miss)
            && entry_point.incoming_ray_payload.is_none()
        {
            let (name, stage) = (&entry_point.name, super::stage_name(entry_point.stage));
            let message = format!("the {stage} entry point `{name}` has no incoming ray payload");
            return Err(Error::new(ErrorKind::InvalidShader, message));
        }
    }
    Ok(())
}

/// Whether a pointer to a member may lack its `Emit`, as naga's SPIR-V reader leaves some.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum UnemittedFields {
    Allowed,
    Refused,
}

/// The second half of [`validate`], for a module whose handles are valid.
pub(crate) fn check_scopes(module: &Module, fields: UnemittedFields) -> Result<()> {
    super::functions(module).try_for_each(|(_, function)| {
        let mut scopes = Scopes {
            function,
            fields,
            constants: ExpressionKindTracker::from_arena(&function.expressions),
            visible: naga::FastIndexSet::default(),
            evaluated: vec![false; function.expressions.len()],
        };
        scopes.check(&function.body)
    })
}

struct Scopes<'a> {
    function: &'a Function,
    fields: UnemittedFields,
    constants: ExpressionKindTracker,
    /// What has been evaluated and is still in scope, innermost block last.
    visible: naga::FastIndexSet<Value>,
    evaluated: Vec<bool>,
}

impl Scopes<'_> {
    fn check(&mut self, block: &Block) -> Result<()> {
        for statement in block {
            let outer = self.visible.len();
            match *statement {
                Statement::Emit(ref range) => {
                    range.clone().try_for_each(|value| self.emit(value))?
                }
                // What a loop's body evaluates stays in scope in its `continuing` block.
                Statement::Loop { ref body, ref continuing, .. } => {
                    self.check(body)?;
                    self.check(continuing)?;
                    self.visible.truncate(outer);
                }
                // The validator has checked their own operands.
                _ if walk::has_blocks(statement) => {
                    for block in walk::blocks(statement) {
                        self.check(block)?;
                        self.visible.truncate(outer);
                    }
                }
                _ => {
                    let (mut operands, mut result) = (Vec::new(), None);
                    walk::statement(&mut statement.clone(), |reference| match reference {
                        Reference::Operand(value) => operands.push(*value),
                        Reference::Result(value) => result = Some(*value),
                        _ => {}
                    });
                    operands.into_iter().try_for_each(|operand| self.require(operand))?;
                    result.into_iter().try_for_each(|result| self.evaluate(result))?;
                }
            }
        }
        Ok(())
    }

    fn emit(&mut self, value: Value) -> Result<()> {
        let mut outcome = Ok(());
        walk::operands(&self.function.expressions[value], |operand| {
            if outcome.is_ok() {
                outcome = self.require(operand);
            }
        });
        outcome.and_then(|()| self.evaluate(value))
    }

    fn evaluate(&mut self, value: Value) -> Result<()> {
        self.visible.insert(value);
        match std::mem::replace(&mut self.evaluated[value.index()], true) {
            true if !self.constants.is_const(value) => {
                Err(self.error(value, "is evaluated in two places"))
            }
            _ => Ok(()),
        }
    }

    fn require(&self, mut value: Value) -> Result<()> {
        loop {
            let expression = &self.function.expressions[value];
            if expression.needs_pre_emit()
                || self.constants.is_const(value)
                || self.visible.contains(&value)
            {
                return Ok(());
            }
            match *expression {
                Expression::AccessIndex { base, .. }
                    if self.fields == UnemittedFields::Allowed
                        && !self.evaluated[value.index()]
                        && self.is_pointer(base) =>
                {
                    value = base
                }
                _ => return Err(self.error(value, "is used where it is out of scope")),
            }
        }
    }

    fn is_pointer(&self, mut value: Value) -> bool {
        while let Expression::AccessIndex { base, .. } = self.function.expressions[value] {
            value = base;
        }
        matches!(
            self.function.expressions[value],
            Expression::GlobalVariable(_) | Expression::LocalVariable(_)
        )
    }

    fn error(&self, value: Value, problem: &str) -> Error {
        let name = self.function.name.as_deref().unwrap_or("a function");
        Error::new(ErrorKind::InvalidShader, format!("in `{name}`, expression {value:?} {problem}"))
            .label(self.function.expressions.get_span(value), "this one")
    }
}
