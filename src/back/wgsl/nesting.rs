//! naga's writer puts each operation in brackets and each `else if` in a block of its own, and so
//! can nest deeper than a WGSL parser follows.

use naga::{Expression, Function, Module, Statement};

use crate::{
    Error, ErrorKind, Result,
    ir::{self, walk},
};

const DEEPEST_EXPRESSION: u32 = 32;

/// WGSL's limit on braces in a function.
const DEEPEST_BLOCK: u32 = 127;

/// Cuts long chains of operations with a `let`, and refuses blocks that lie too deep.
pub(super) fn limit(module: &mut Module) -> Result<()> {
    ir::functions_mut(module).try_for_each(|function| {
        cut_chains(function);
        check_blocks(function)
    })
}

fn cut_chains(function: &mut Function) {
    let mut depths = Vec::with_capacity(function.expressions.len());
    for (value, expression) in function.expressions.iter() {
        let mut depth = 0;
        walk::operands(expression, |operand| depth = depth.max(depths[operand.index()] + 1));
        // An access may be to a texture or to a vector's component, which no `let` can point at.
        let can_be_bound =
            !matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. });
        if depth >= DEEPEST_EXPRESSION && can_be_bound {
            function.named_expressions.entry(value).or_insert_with(|| "partial".to_owned());
        }
        let is_bound = function.named_expressions.contains_key(&value)
            || matches!(expression, Expression::Load { .. });
        depths.push(if is_bound { 0 } else { depth });
    }
}

fn check_blocks(function: &Function) -> Result<()> {
    let mut waiting = vec![(&function.body, 1)];
    while let Some((block, depth)) = waiting.pop() {
        for (statement, span) in block.span_iter() {
            for (index, inner) in walk::blocks(statement).enumerate() {
                let depth = match statement {
                    Statement::Loop { .. } if index == 1 && !inner.is_empty() => depth + 2,
                    Statement::Switch { .. } => depth + 2,
                    _ => depth + 1,
                };
                if depth > DEEPEST_BLOCK {
                    let message = format!(
                        "as WGSL, the shader has more than {DEEPEST_BLOCK} blocks inside one another"
                    );
                    return Err(Error::new(ErrorKind::Limit, message)
                        .label(*span, "too deep")
                        .note("each `else if` is one deeper than the last; a `switch` is not"));
                }
                waiting.push((inner, depth));
            }
        }
    }
    Ok(())
}
