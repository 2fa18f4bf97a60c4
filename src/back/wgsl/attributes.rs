//! naga's writer drops `@early_depth_test` and diagnostic filters. The IR has no substitute for
//! either, so they are put into the text.

use naga::{ConservativeDepth, EarlyDepthTest, Expression, Module, Statement};

use crate::ir::{self, walk};

pub(super) fn restore(code: &mut String, module: &Module, entry_point: &str) {
    if let Some(test) = module.entry_points[0].early_depth_test
        && let Some(at) = code.rfind(&format!("\nfn {entry_point}("))
    {
        code.insert_str(at, &format!(" @early_depth_test({})", argument(test)));
    }
    if may_take_derivatives_in_branches(module) {
        code.insert_str(0, "diagnostic(off, derivative_uniformity);\n\n");
    }
}

fn argument(test: EarlyDepthTest) -> &'static str {
    match test {
        EarlyDepthTest::Force => "force",
        EarlyDepthTest::Allow { conservative: ConservativeDepth::GreaterEqual } => "greater_equal",
        EarlyDepthTest::Allow { conservative: ConservativeDepth::LessEqual } => "less_equal",
        EarlyDepthTest::Allow { conservative: ConservativeDepth::Unchanged } => "unchanged",
    }
}

/// A browser refuses a derivative that it cannot prove to be in uniform control flow. Neither naga
/// nor SPIR-V has that rule, so a shader that was accepted here may well break it.
fn may_take_derivatives_in_branches(module: &Module) -> bool {
    let mut statements = ir::functions(module).flat_map(|(_, each)| walk::statements(&each.body));
    ir::expressions(module).any(|expression| match expression {
        Expression::Derivative { .. } => true,
        Expression::ImageSample { level, gather: None, .. } => level.implicit_derivatives(),
        _ => false,
    }) && statements.any(|statement| {
        matches!(
            statement,
            Statement::If { .. } | Statement::Switch { .. } | Statement::Loop { .. }
        )
    })
}
