//! Reading the numbers out of a constant.

use naga::{Arena, Expression, Literal, Module, TypeInner};

use crate::ir::Value;

/// More than any matrix has. A module that is not yet validated may hold a huge array instead.
const MOST_PARTS: usize = 256;

/// The components of a scalar, a vector or a matrix, column by column. A part that is not a
/// constant gives one `None`.
pub(crate) fn of(module: &Module, arena: &Arena<Expression>, value: Value) -> Vec<Option<Literal>> {
    let mut found = Vec::new();
    let mut waiting = vec![(arena, value)];
    for _ in 0..MOST_PARTS {
        let Some((arena, value)) = waiting.pop() else { return found };
        match arena[value] {
            Expression::Literal(literal) => found.push(Some(literal)),
            Expression::Constant(constant) => {
                waiting.push((&module.global_expressions, module.constants[constant].init));
            }
            Expression::Compose { ref components, .. } => {
                waiting.extend(components.iter().rev().map(|&component| (arena, component)));
            }
            Expression::Splat { size, value } => {
                waiting.extend(std::iter::repeat_n((arena, value), size as usize));
            }
            Expression::ZeroValue(ty) => {
                let ty = &module.types[ty].inner;
                let count = match *ty {
                    TypeInner::Vector { size, .. } => size as usize,
                    TypeInner::Matrix { columns, rows, .. } => columns as usize * rows as usize,
                    _ => 1,
                };
                found.extend(std::iter::repeat_n(ty.scalar().and_then(Literal::zero), count));
            }
            _ => found.push(None),
        }
    }
    vec![None]
}
