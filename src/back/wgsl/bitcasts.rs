//! The only bitcasts in WGSL that change the number of lanes are between `f16` and 32 bits. SPIR-V
//! allows any two types of one size.

use naga::{Expression, Function, Module, Scalar, ScalarKind};

use crate::ir::{self, Builder, Rules, Value, types};

/// Rewrites the other lane-changing bitcasts with shifts.
///
/// ```wgsl
/// bitcast<u64>(v)                    // before
/// u64(v.x) | (u64(v.y) << 32u)       // after
/// ```
pub(super) fn lower(module: &mut Module) {
    if types::unusual_scalars(module).any(|scalar| scalar != Scalar::F16) {
        let is_bitcast = |each: &Expression| matches!(each, Expression::Bitcast { .. });
        let applies = |_: &Module, each: &Function| each.expressions.fetch_if(is_bitcast).is_some();
        ir::rewrite_where(module, applies, &mut Lower);
    }
}

struct Lower;

impl Rules for Lower {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        if let Expression::Bitcast { expr, ty } = expression
            && let Some(from) = b.shape_of(expr).as_ref().and_then(Lanes::of)
            && let Some(to) = b.inspect(|module, _| Lanes::of(&module.types[ty].inner))
        {
            let (source, target) = (from.as_integers(), to.as_integers());
            if source.count != target.count {
                let regrouped = regroup(b, source.cast(b, expr), source, target);
                return to.cast(b, regrouped);
            }
        }
        b.append(expression)
    }
}

/// A scalar or vector type.
#[derive(Clone, Copy)]
struct Lanes {
    count: u32,
    scalar: Scalar,
}

impl Lanes {
    fn of(ty: &naga::TypeInner) -> Option<Self> {
        let (size, scalar) = ty.vector_size_and_scalar()?;
        Some(Self { count: size.map_or(1, |size| size as u32), scalar })
    }

    /// The unsigned type that WGSL can bitcast this one to. Pairs of `f16` become `u32`s, so that
    /// they need no 16-bit integers.
    fn as_integers(self) -> Self {
        if self.scalar == Scalar::F16 && self.count.is_multiple_of(2) {
            return Self { count: self.count / 2, scalar: Scalar::U32 };
        }
        Self { scalar: Scalar { kind: ScalarKind::Uint, ..self.scalar }, ..self }
    }

    fn cast(self, b: &Builder<'_>, value: Value) -> Value {
        b.bitcast(value, types::numeric(self.scalar, types::vector_size(self.count as usize)))
    }
}

/// The bits of `value` in unsigned lanes of another width. The first lane has the lowest bits.
fn regroup(b: &Builder<'_>, value: Value, from: Lanes, to: Lanes) -> Value {
    let lane = |index| if from.count == 1 { value } else { b.field(value, index) };
    let narrow_bits = 8 * u32::from(from.scalar.width.min(to.scalar.width));
    let lanes = (0..to.count).map(|index| {
        if from.count < to.count {
            let ratio = to.count / from.count;
            return b.convert(
                b.shift_right(lane(index / ratio), index % ratio * narrow_bits),
                to.scalar,
            );
        }
        let ratio = from.count / to.count;
        let part = |at| b.convert(lane(index * ratio + at), to.scalar);
        (1..ratio).fold(part(0), |low, at| b.or(low, b.shift_left(part(at), at * narrow_bits)))
    });
    b.vector(to.scalar, lanes.collect())
}
