//! naga's parser ends each function with a bare `return`, unless its last statement is a `return`.
//! The validator refuses that in a function with a result, even where it can never be reached.

use naga::{Block, Expression, Module, Span, Statement};

use crate::ir::{self, walk};

/// Gives a value to those returns, if WGSL's rules say that the function cannot reach its end.
///
/// ```wgsl
/// fn f() -> i32 { loop { return 1; } return; }          // before
/// fn f() -> i32 { loop { return 1; } return i32(); }    // after
/// ```
pub(super) fn complete(module: &mut Module) {
    for function in ir::functions_mut(module) {
        if let Some(result) = &function.result
            && !matches!(function.body.last(), Some(Statement::Return { value: Some(_) }))
            && !exits(&function.body).next
        {
            let mut zero = None;
            added_returns(&mut function.body, &mut |statement| {
                let zero = zero.get_or_insert_with(|| {
                    function.expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED)
                });
                *statement = Statement::Return { value: Some(*zero) };
            });
        }
    }
}

/// The parser's own `return` is the one that has no place in the source.
fn is_added_return(statement: &Statement, span: Span) -> bool {
    matches!(statement, Statement::Return { value: None }) && !span.is_defined()
}

fn added_returns(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    match block.span_iter_mut().last() {
        Some((last, Some(span))) if is_added_return(last, *span) => visit(last),
        Some((last, _)) => walk::blocks_mut(last).for_each(|inner| added_returns(inner, visit)),
        None => {}
    }
}

/// The ways in which control can leave a statement, other than by leaving the function. WGSL calls
/// them its behaviors.
#[derive(Clone, Copy, Default)]
struct Exits {
    next: bool,
    breaks: bool,
    continues: bool,
}

const NEXT: Exits = Exits { next: true, breaks: false, continues: false };

impl Exits {
    fn or(self, other: Self) -> Self {
        Self {
            next: self.next || other.next,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }
}

fn exits(block: &Block) -> Exits {
    let written = block.span_iter().filter(|&(each, &span)| !is_added_return(each, span));
    written.fold(NEXT, |so_far, (statement, _)| match so_far.next {
        true => Exits { next: false, ..so_far }.or(statement_exits(statement)),
        false => so_far,
    })
}

fn statement_exits(statement: &Statement) -> Exits {
    let none = Exits::default();
    match statement {
        Statement::Return { .. } | Statement::Kill => none,
        Statement::Break => Exits { breaks: true, ..none },
        Statement::Continue => Exits { continues: true, ..none },
        Statement::Block(block) => exits(block),
        Statement::If { accept, reject, .. } => exits(accept).or(exits(reject)),
        Statement::Switch { cases, .. } => {
            // A case that falls through is an empty one, for one of several selectors.
            let bodies = cases.iter().filter(|case| !case.fall_through);
            let all = bodies.map(|case| exits(&case.body)).fold(none, Exits::or);
            Exits { next: all.next || all.breaks, breaks: false, ..all }
        }
        Statement::Loop { body, break_if, .. } => {
            let body = exits(body);
            let reaches_break_if = break_if.is_some() && (body.next || body.continues);
            Exits { next: body.breaks || reaches_break_if, ..none }
        }
        _ => NEXT,
    }
}
