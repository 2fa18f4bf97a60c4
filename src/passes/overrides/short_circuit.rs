//! Finding the right-hand sides of `&&` and `||` in a function. naga's WGSL reader makes a branch
//! of each, with a nameless variable for the result:
//!
//! ```wgsl
//! var result: bool; if left { result = right; } else { result = false; }
//! ```

use naga::{Expression, Function, Literal, Module, Statement};

use crate::ir::{self, Value, walk};

/// The expressions in right-hand sides that may never be evaluated.
pub(super) fn skippable(module: &Module, function: &Function) -> Vec<Value> {
    let is_result = |pointer: Value| match function.expressions[pointer] {
        Expression::LocalVariable(local) => function.local_variables[local].name.is_none(),
        _ => false,
    };
    let mut found = Vec::new();
    let mut waiting = vec![(&function.body, false)];
    while let Some((block, is_skippable)) = waiting.pop() {
        for statement in block {
            match *statement {
                Statement::Emit(ref range) if is_skippable => found.extend(range.clone()),
                Statement::If { condition, ref accept, ref reject } if matches!(reject[..], [Statement::Store { pointer, .. }] if is_result(pointer)) =>
                {
                    let condition = ir::constant_scalar(module, function, condition);
                    waiting.push((accept, is_skippable || condition != Some(Literal::Bool(true))));
                }
                _ => waiting.extend(walk::blocks(statement).map(|inner| (inner, is_skippable))),
            }
        }
    }
    found
}
