//! Under its `Restrict` policy naga's SPIR-V writer clamps unsigned texel coordinates with a signed
//! constant, which is invalid. wgpu uses that policy on some devices.

use naga::{Expression, Function, Module, Scalar};

use crate::ir::{self, Builder, Rules, Value};

/// ```wgsl
/// textureLoad(t, unsigned, 0)           // before
/// textureLoad(t, vec2i(unsigned), 0)    // after
/// ```
pub(in crate::back) fn convert(module: &mut Module) {
    let is_load = |expression: &Expression| matches!(expression, Expression::ImageLoad { .. });
    let applies =
        |_: &Module, function: &Function| function.expressions.fetch_if(is_load).is_some();
    ir::rewrite_where(module, applies, &mut SignedTexels);
}

struct SignedTexels;

impl Rules for SignedTexels {
    fn expression(&mut self, b: &Builder<'_>, _: Value, mut expression: Expression) -> Value {
        if let Expression::ImageLoad { coordinate, .. } = &mut expression {
            *coordinate = b.convert(*coordinate, Scalar::I32);
        }
        b.append(expression)
    }
}
