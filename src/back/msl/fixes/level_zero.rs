//! naga leaves out the level of `textureSampleCompareLevel`. In a fragment stage Metal then picks
//! one from derivatives, which need not be 0, or even defined.
//!
//! ```text
//! t.sample_compare(s, uv, depth)                      // before
//! t.sample_compare(s, uv, depth, metal::level(0.0))   // after
//! ```
//!
//! The writer can write that, but the validator rejects such IR. So this takes two steps.

use naga::{Expression, Literal, Module, SampleLevel, ShaderStage, Span};

use super::functions_mut;

/// Gives each function that needs it a last expression of `0.0`, for the validator to type.
pub(super) fn add_literal(module: &mut Module) {
    if has_derivatives(module) {
        for function in functions_mut(module) {
            if function.expressions.fetch_if(loses_its_level).is_some() {
                function
                    .expressions
                    .append(Expression::Literal(Literal::F32(0.0)), Span::UNDEFINED);
            }
        }
    }
}

/// Makes that expression the level.
pub(super) fn spell_out(module: &mut Module) {
    if has_derivatives(module) {
        for function in functions_mut(module) {
            let Some((zero, _)) = function.expressions.iter().next_back() else { continue };
            for (_, expression) in function.expressions.iter_mut() {
                if loses_its_level(expression)
                    && let Expression::ImageSample { level, .. } = expression
                {
                    *level = SampleLevel::Exact(zero);
                }
            }
        }
    }
}

fn has_derivatives(module: &Module) -> bool {
    module.entry_points.iter().any(|entry| entry.stage == ShaderStage::Fragment)
}

fn loses_its_level(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::ImageSample {
            level: SampleLevel::Zero,
            gather: None,
            clamp_to_edge: false,
            ..
        }
    )
}
