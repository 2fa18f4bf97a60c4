//! Arithmetic on ranges of 32-bit integers.

use naga::{BinaryOperator, Literal, Scalar};

/// The type that an [`Interval`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::passes) enum Integer {
    U32,
    I32,
}

impl Integer {
    pub(in crate::passes) fn of(scalar: Scalar) -> Option<Self> {
        match scalar {
            Scalar::U32 => Some(Self::U32),
            Scalar::I32 => Some(Self::I32),
            _ => None,
        }
    }

    /// Every value of the type.
    pub(in crate::passes) fn any(self) -> Interval {
        match self {
            Self::U32 => Interval { ty: self, low: 0, high: u32::MAX.into() },
            Self::I32 => Interval { ty: self, low: i32::MIN.into(), high: i32::MAX.into() },
        }
    }

    /// From `low` to `high`, or any value if one of those would wrap around.
    pub(in crate::passes) fn between(self, low: i64, high: i64) -> Interval {
        let any = self.any();
        if any.low <= low && high <= any.high { Interval { ty: self, low, high } } else { any }
    }
}

/// The values from `low` to `high`, both included. Of a vector, it holds for each component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::passes) struct Interval {
    pub(in crate::passes) ty: Integer,
    pub(in crate::passes) low: i64,
    pub(in crate::passes) high: i64,
}

impl Interval {
    pub(in crate::passes) fn of_literal(literal: Literal) -> Option<Self> {
        let (ty, value) = match literal {
            Literal::U32(value) => (Integer::U32, value.into()),
            Literal::I32(value) => (Integer::I32, value.into()),
            _ => return None,
        };
        Some(ty.between(value, value))
    }

    pub(in crate::passes) fn contains(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// How many values it has.
    pub(in crate::passes) fn count(self) -> i64 {
        self.high - self.low + 1
    }

    /// Its value, if it has only one.
    pub(in crate::passes) fn exact(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    /// Whether each value is an index from 0 to `last`.
    pub(in crate::passes) fn is_within(self, last: u32) -> bool {
        self.low >= 0 && self.high <= i64::from(last)
    }

    /// A value that is in one or the other.
    pub(in crate::passes) fn union(self, other: Self) -> Option<Self> {
        (self.ty == other.ty)
            .then(|| self.ty.between(self.low.min(other.low), self.high.max(other.high)))
    }

    /// A value that is also from `low` to `high`. If there is none the code never runs, and any
    /// answer will do.
    pub(in crate::passes) fn within(self, low: i64, high: i64) -> Self {
        let (low, high) = (self.low.max(low), self.high.min(high));
        if low <= high { Self { low, high, ..self } } else { self }
    }

    /// A value for which `self comparison other` is true.
    pub(in crate::passes) fn given(self, comparison: BinaryOperator, other: Self) -> Self {
        let excluded = other.exact();
        match comparison {
            BinaryOperator::Less => self.within(i64::MIN, other.high - 1),
            BinaryOperator::LessEqual => self.within(i64::MIN, other.high),
            BinaryOperator::Greater => self.within(other.low + 1, i64::MAX),
            BinaryOperator::GreaterEqual => self.within(other.low, i64::MAX),
            BinaryOperator::Equal => self.within(other.low, other.high),
            BinaryOperator::NotEqual if excluded == Some(self.low) => {
                self.within(self.low + 1, i64::MAX)
            }
            BinaryOperator::NotEqual if excluded == Some(self.high) => {
                self.within(i64::MIN, self.high - 1)
            }
            _ => self,
        }
    }

    pub(in crate::passes) fn min(self, other: Self) -> Self {
        self.ty.between(self.low.min(other.low), self.high.min(other.high))
    }

    pub(in crate::passes) fn max(self, other: Self) -> Self {
        self.ty.between(self.low.max(other.low), self.high.max(other.high))
    }

    /// Metal leaves `clamp` undefined when its bounds cross.
    pub(in crate::passes) fn clamp(self, low: Self, high: Self) -> Self {
        if low.high <= high.low { self.max(low).min(high) } else { self.ty.any() }
    }

    /// `self op right`, or `None` if that is no integer.
    ///
    /// Dividing by zero, shifting by 32 or more, and the remainder or left shift of a negative number
    /// differ between targets and writer options, so they may give any value.
    pub(in crate::passes) fn binary(self, op: BinaryOperator, right: Self) -> Option<Self> {
        use BinaryOperator as Op;
        let ty = self.ty;
        let corners = |apply: fn(i64, i64) -> i64| {
            let [a, b] =
                [self.low, self.high].map(|left| (apply(left, right.low), apply(left, right.high)));
            ty.between(a.0.min(a.1).min(b.0).min(b.1), a.0.max(a.1).max(b.0).max(b.1))
        };
        let both_natural = self.low >= 0 && right.low >= 0;
        Some(match op {
            Op::Add => corners(i64::saturating_add),
            Op::Subtract => corners(i64::saturating_sub),
            Op::Multiply => corners(i64::saturating_mul),
            Op::Divide if right.low > 0 => corners(|left, right| left / right),
            Op::Modulo if self.low >= 0 && right.low > 0 => {
                ty.between(0, self.high.min(right.high - 1))
            }
            Op::ShiftLeft if self.low >= 0 && right.is_within(31) => {
                corners(|left, right| left.saturating_mul(1 << right))
            }
            Op::ShiftRight if right.is_within(31) => corners(|left, right| left >> right),
            Op::And if both_natural => ty.between(0, self.high.min(right.high)),
            Op::And if self.low >= 0 => ty.between(0, self.high),
            Op::And if right.low >= 0 => ty.between(0, right.high),
            Op::InclusiveOr | Op::ExclusiveOr if both_natural => {
                let all_ones =
                    (self.high.max(right.high).cast_unsigned() + 1).next_power_of_two() - 1;
                ty.between(0, all_ones.cast_signed())
            }
            Op::Divide
            | Op::Modulo
            | Op::ShiftLeft
            | Op::ShiftRight
            | Op::And
            | Op::InclusiveOr
            | Op::ExclusiveOr => ty.any(),
            Op::Equal
            | Op::NotEqual
            | Op::Less
            | Op::LessEqual
            | Op::Greater
            | Op::GreaterEqual
            | Op::LogicalAnd
            | Op::LogicalOr => return None,
        })
    }
}
