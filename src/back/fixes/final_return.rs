//! naga takes `discard`, and a loop with no `break`, as the end of a function. In MSL they are
//! not: a discarded fragment runs on as a helper, and a loop's counter breaks. Running off the
//! end is undefined, so Metal's compiler may drop the discard or the bound. WGSL refuses a
//! function that ends in `discard`.

use naga::{Expression, Function, Module, Span, Statement};

use crate::ir::{functions_mut, walk};

/// Ends such a function with a `return`.
///
/// ```wgsl
/// fn f() -> f32 { discard; }                  // before
/// fn f() -> f32 { discard; return f32(); }    // after
/// ```
pub(in crate::back) fn add(module: &mut Module) {
    for function in functions_mut(module) {
        if let Some(result) = &function.result
            && may_run_off_its_end(function)
        {
            let zero = Expression::ZeroValue(result.ty);
            let value = Some(function.expressions.append(zero, Span::UNDEFINED));
            function.body.push(Statement::Return { value }, Span::UNDEFINED);
        }
    }
}

fn may_run_off_its_end(function: &Function) -> bool {
    let last = function.body.last().filter(|last| !matches!(last, Statement::Return { .. }));
    walk::statements(last.map_or(&[], std::slice::from_ref))
        .any(|statement| matches!(statement, Statement::Kill | Statement::Loop { .. }))
}
