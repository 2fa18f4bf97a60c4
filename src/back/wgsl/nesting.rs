//! naga's writer puts each `else if` in a block of its own, and so can nest deeper than WGSL allows.

use naga::{Function, Module, Statement};

use crate::{
    Error, ErrorKind, Result,
    ir::{self, walk},
};

/// WGSL's limit on braces in a function.
const DEEPEST_BLOCK: u32 = 127;

/// Refuses blocks that nest too deeply.
pub(super) fn limit(module: &Module) -> Result<()> {
    ir::functions(module).try_for_each(|(_, function)| check_blocks(function))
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
