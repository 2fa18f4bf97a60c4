//! WGSL takes a shift count modulo the width of what is shifted. naga's writers pass it on as it
//! is. A count of that width or more gives an undefined result in SPIR-V, and in MSL one that depends
//! on how the compiler widens the operands.

use naga::{BinaryOperator, Expression, Function, Module, TypeInner};

use crate::ir::{self, Builder, Rules, TypeCache, Value};

/// ```wgsl
/// bits << count            // before
/// bits << (count & 31u)    // after
/// ```
pub(in crate::back) fn wrap(module: &mut Module) {
    ir::rewrite_where(module, applies, &mut WrapCounts);
}

pub(in crate::back) fn applies(module: &Module, function: &Function) -> bool {
    let mut types = TypeCache::default();
    let mut shifts = function.expressions.iter().filter_map(|(_, each)| operands(each));
    shifts.any(|(bits, count)| {
        // Small enough for any width, so most shifts need no type look-up.
        !is_at_most(module, function, count, u16::BITS - 1)
            && largest_count(types.inner(module, function, bits))
                .is_some_and(|largest| !is_at_most(module, function, count, largest))
    })
}

/// What a shift shifts, and by how much.
fn operands(expression: &Expression) -> Option<(Value, Value)> {
    use BinaryOperator::{ShiftLeft, ShiftRight};
    match *expression {
        Expression::Binary { op: ShiftLeft | ShiftRight, left, right } => Some((left, right)),
        _ => None,
    }
}

fn largest_count(shifted: Option<&TypeInner>) -> Option<u32> {
    Some(u32::from(shifted?.scalar_width()?) * 8 - 1)
}

/// Whether `count` is a constant of at most `largest`, or is masked with one.
fn is_at_most(module: &Module, function: &Function, count: Value, largest: u32) -> bool {
    let is_small = |value| {
        ir::constant_integer(module, function, value)
            .is_some_and(|constant| (0..=largest.into()).contains(&constant))
    };
    let are_small = |value: Value| match function.expressions[value] {
        Expression::Splat { value, .. } => is_small(value),
        Expression::Compose { ref components, .. } => components.iter().copied().all(is_small),
        _ => is_small(value),
    };
    match function.expressions[count] {
        Expression::Binary { op: BinaryOperator::And, left, right } => {
            are_small(left) || are_small(right)
        }
        _ => are_small(count),
    }
}

struct WrapCounts;

impl Rules for WrapCounts {
    fn expression(&mut self, b: &Builder<'_>, _: Value, mut expression: Expression) -> Value {
        if let Some((bits, count)) = operands(&expression)
            && let Some(largest) = largest_count(b.shape_of(bits).as_ref())
            && !b.inspect(|module, function| is_at_most(module, function, count, largest))
            && let Some(scalar) = b.shape_of(count).and_then(|ty| ty.scalar())
            && let Expression::Binary { right, .. } = &mut expression
        {
            let mask = b.splat(b.vector_size_of(count), largest);
            *right = b.and(count, b.convert(mask, scalar));
        }
        b.append(expression)
    }
}
