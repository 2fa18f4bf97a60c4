//! Some of Apple's compilers miscompile a `case` that ends in `return`. This is the workaround that
//! Dawn uses.

use naga::{Expression, Function, Module, Span, Statement};

use crate::{
    intrinsics::{self, Intrinsic},
    ir::{self, Builder, Rules, Value, walk},
};

/// Hides from the compiler that such a case always returns.
///
/// ```text
/// case 1: { return x; }                                        // before
/// case 1: { if (volatile_zero() == 0u) { return x; } break; }  // after
/// ```
pub(super) fn hide(module: &mut Module) {
    let mut applies = false;
    for function in ir::functions_mut(module).filter(|function| has_returning_case(function)) {
        applies = true;
        // The compiler will no longer see that all cases return.
        if let Some(result) = &function.result
            && !matches!(function.body.last(), Some(Statement::Return { .. }))
        {
            let zero =
                function.expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED);
            function.body.push(Statement::Return { value: Some(zero) }, Span::UNDEFINED);
        }
    }
    if applies {
        intrinsics::rewrite_where(module, |_, function| has_returning_case(function), &mut Hide);
    }
}

fn has_returning_case(function: &Function) -> bool {
    walk::statements(&function.body).any(|statement| {
        matches!(statement, Statement::Switch { cases, .. }
            if cases.iter().any(|case| matches!(case.body.last(), Some(Statement::Return { .. }))))
    })
}

struct Hide;

impl Rules for Hide {
    fn statement(&mut self, b: &Builder<'_>, mut statement: Statement) -> Option<Value> {
        if let Statement::Switch { cases, .. } = &mut statement {
            for case in cases {
                let Some(&Statement::Return { value }) = case.body.last() else { continue };
                case.body.cull(case.body.len() - 1..);
                case.body.extend_block(b.block(|| {
                    let leave = || b.push(Statement::Return { value });
                    match intrinsics::call(b, Intrinsic::VolatileZero, &[]) {
                        Some(zero) => b.if_then(b.equal(zero, 0_u32), leave),
                        None => leave(),
                    }
                }));
                case.fall_through = false;
            }
        }
        b.push(statement);
        None
    }
}
