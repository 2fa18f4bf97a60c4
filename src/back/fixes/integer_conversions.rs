//! Where a conversion widens an integer and changes its signedness, naga's SPIR-V writer extends
//! by the new type's rule: `i32(u16(65535))` is −1, where every other target gives 65535.

use naga::{Expression, Function, Module, Scalar, ScalarKind};

use crate::ir::{self, Builder, Rules, TypeCache, Value, types};

/// ```wgsl
/// i64(unsigned)         // before
/// i64(u64(unsigned))    // after
/// ```
pub(super) fn widen_before_changing_sign(module: &mut Module) {
    if !types::has_unusual_widths(module) {
        return;
    }
    let applies = |module: &Module, function: &Function| {
        let mut types = TypeCache::default();
        function.expressions.iter().any(|(_, expression)| match *expression {
            Expression::As { expr, target } => (types.inner(module, function, expr))
                .is_some_and(|from| first_step(from.scalar(), target).is_some()),
            _ => false,
        })
    };
    ir::rewrite_where(module, applies, &mut ConvertInTwoSteps);
}

fn is_integer(scalar: Scalar) -> bool {
    matches!(scalar.kind, ScalarKind::Sint | ScalarKind::Uint)
}

/// The type to go through, if there must be one.
fn first_step(from: Option<Scalar>, to: Scalar) -> Option<Scalar> {
    let from = from.filter(|&from| is_integer(from) && is_integer(to))?;
    (from.kind != to.kind && from.width < to.width).then_some(Scalar { width: to.width, ..from })
}

struct ConvertInTwoSteps;

impl Rules for ConvertInTwoSteps {
    fn expression(&mut self, b: &Builder<'_>, _: Value, mut expression: Expression) -> Value {
        if let Expression::As { expr, target } = &mut expression
            && let Some(step) = first_step(b.shape_of(*expr).and_then(|ty| ty.scalar()), *target)
        {
            *expr = b.convert(*expr, step);
        }
        b.append(expression)
    }
}
