//! Integer `/` and `%` with the results that WGSL defines, on every target.

use naga::{BinaryOperator as Op, Expression, Function, Literal, Module, Scalar, ScalarKind};

use super::analysis::{self, Interval, Operands};
use crate::ir::{self, Builder, TypeCache, Value};

/// Whether a compiler gets the `/` and `%` of `u32` right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UnsignedDivision {
    /// It does.
    #[default]
    Reliable,
    /// It may be Apple's, which gets `((x * x) >> 16) % 3` wrong on Apple Silicon before macOS 26.6.
    ///
    /// No check is then left out on the strength of a quotient or remainder, unless the divisor is a
    /// power of two. With [`check_division`](super::Config::check_division), the compiler is also
    /// kept from seeing how large the dividend can be.
    Miscompiled,
}

impl UnsignedDivision {
    /// Signed division is no exception: a compiler makes it unsigned where it sees no sign.
    pub(super) fn can_trust(self, divisor: Option<Interval>) -> bool {
        self == Self::Reliable || divisor.and_then(Interval::exact).is_some_and(is_power_of_two)
    }

    /// `dividend / divisor` or `dividend % divisor`, for a `u32` and a constant above zero.
    pub(super) fn by_constant(
        self,
        b: &Builder<'_>,
        op: Op,
        dividend: Value,
        divisor: u32,
    ) -> Value {
        match op {
            Op::Divide if divisor.is_power_of_two() => b.divide_by_constant(dividend, divisor),
            _ if divisor.is_power_of_two() => b.and(dividend, divisor - 1),
            _ if self == Self::Reliable => b.binary(op, dividend, divisor),
            _ => b.binary(op, hide_range(b, dividend), divisor),
        }
    }
}

fn is_power_of_two(number: i64) -> bool {
    u64::try_from(number).is_ok_and(u64::is_power_of_two)
}

/// `value`, plus a zero that the compiler cannot see to be one.
///
/// Dawn reads such a zero from a buffer. This one needs no binding: of two numbers in a row, one is
/// even, so their product has no lowest bit to shift up.
fn hide_range(b: &Builder<'_>, value: Value) -> Value {
    let size = b.vector_size_of(value);
    let even = b.multiply(value, b.add(value, b.splat(size, 1_u32)));
    b.add(value, b.shift_left(even, b.splat(size, 31_u32)))
}

/// The scalar type of `value`, if it is made of integers.
pub(super) fn integer_type(
    module: &Module,
    function: &Function,
    types: &mut TypeCache,
    value: Value,
) -> Option<Scalar> {
    let scalar = match function.expressions[value] {
        Expression::Literal(literal) => literal.scalar(),
        _ => types.inner(module, function, value)?.scalar()?,
    };
    matches!(scalar.kind, ScalarKind::Sint | ScalarKind::Uint).then_some(scalar)
}

/// What can go wrong in one division.
#[derive(Clone, Copy)]
pub(super) struct Hazards {
    scalar: Scalar,
    by_zero: bool,
    /// The least number, divided by -1.
    overflow: bool,
    /// Metal and GLSL leave the `%` of a negative number undefined.
    negative_remainder: bool,
    miscompiled: bool,
}

impl Hazards {
    /// `None` if `division` is safe as it is.
    pub(super) fn of(
        module: &Module,
        function: &Function,
        types: &mut TypeCache,
        division: Value,
        Operands { dividend, divisor, divisor_is_not_zero }: Operands,
        unsigned_division: UnsignedDivision,
    ) -> Option<Self> {
        let Expression::Binary { op, right, .. } = function.expressions[division] else {
            return None;
        };
        let scalar = integer_type(module, function, types, right)?;
        let is_signed = scalar.kind == ScalarKind::Sint;
        // Only 32-bit integers have ranges.
        let constant = ir::constant_integer(module, function, right);
        let divisor_may_be = |number| match constant {
            Some(constant) => constant == number,
            None => divisor.is_none_or(|range| range.contains(number)),
        };
        let may_be_negative = |range: Option<Interval>| range.is_none_or(|range| range.low < 0);
        let hazards = Self {
            scalar,
            by_zero: !divisor_is_not_zero && divisor_may_be(0),
            overflow: is_signed
                && divisor_may_be(-1)
                && dividend.is_none_or(|range| range.contains(i32::MIN.into())),
            negative_remainder: is_signed
                && op == Op::Modulo
                && (may_be_negative(dividend) || may_be_negative(divisor)),
            miscompiled: scalar == Scalar::U32 && !unsigned_division.can_trust(divisor),
        };
        let Self { by_zero, overflow, negative_remainder, miscompiled, .. } = hazards;
        (by_zero || overflow || negative_remainder || miscompiled || scalar.width == 2)
            .then_some(hazards)
    }
}

/// `left op right`, guarded if `original` is among `divisions`.
pub(super) fn binary(
    b: &Builder<'_>,
    divisions: &[(Value, Hazards)],
    original: Value,
    (op, left, right): (Op, Value, Value),
) -> Value {
    let is_division = matches!(op, Op::Divide | Op::Modulo);
    let Some(hazards) = is_division.then(|| analysis::find(divisions, original)).flatten() else {
        return b.binary(op, left, right);
    };
    let Hazards { scalar, .. } = hazards;
    let size = b.vector_size_of(right);
    let number = |number| b.splat(size, b.append(Expression::Literal(literal(scalar, number))));
    // C++ computes with 16-bit integers in 32 bits, and naga's MSL writer does not narrow a quotient.
    let narrow = |value| match scalar.width {
        2 => b.append(Expression::As { expr: value, target: scalar }),
        _ => value,
    };
    let [or, and] = match size {
        Some(_) => [Op::InclusiveOr, Op::And],
        None => [Op::LogicalOr, Op::LogicalAnd],
    };

    let by_zero = hazards.by_zero.then(|| b.equal(right, number(0)));
    let overflow = hazards.overflow.then(|| {
        let least = i64::MIN >> (64 - 8 * scalar.width);
        b.binary(and, b.equal(left, number(least)), b.equal(right, number(-1)))
    });
    let is_undefined =
        by_zero.into_iter().chain(overflow).reduce(|one, other| b.binary(or, one, other));
    let divisor =
        is_undefined.map_or(right, |is_undefined| b.select(is_undefined, number(1), right));

    if hazards.negative_remainder {
        let multiple = narrow(b.multiply(narrow(b.divide(left, divisor)), divisor));
        return narrow(b.subtract(left, multiple));
    }
    narrow(b.binary(op, if hazards.miscompiled { hide_range(b, left) } else { left }, divisor))
}

/// `number` must be one of the integer type `scalar`.
fn literal(scalar: Scalar, number: i64) -> Literal {
    match scalar {
        Scalar::I16 => Literal::I16(number as i16),
        Scalar::U16 => Literal::U16(number as u16),
        Scalar::I32 => Literal::I32(number as i32),
        Scalar::U32 => Literal::U32(number as u32),
        Scalar::U64 => Literal::U64(number as u64),
        _ => Literal::I64(number),
    }
}
