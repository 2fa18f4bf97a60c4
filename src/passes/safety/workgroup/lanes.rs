//! What an expression is in each invocation of a workgroup.

use std::rc::Rc;

use naga::{BinaryOperator as Op, Literal};

/// Known numbers are at most this, where `i32` and `u32` agree. A `bool` is 0 or 1.
const LARGEST: u32 = i32::MAX.cast_unsigned();

#[derive(Clone, Debug)]
pub(super) enum Lanes {
    /// This number in all of them.
    Same(u32),
    /// A number for each.
    Each(Rc<[u32]>),
    /// The components of a vector, or the members of a struct.
    Parts(Rc<[Lanes]>),
    /// Not known, but the same in all.
    Uniform,
    Unknown,
}

impl Lanes {
    pub(super) fn of_literal(literal: Literal) -> Self {
        let number = match literal {
            Literal::U32(number) => Some(number),
            Literal::I32(number) => Some(number.cast_unsigned()),
            Literal::Bool(truth) => Some(truth.into()),
            _ => None,
        };
        number.filter(|&number| number <= LARGEST).map_or(Self::Uniform, Self::Same)
    }

    pub(super) fn is_known(&self) -> bool {
        matches!(self, Self::Same(_) | Self::Each(_))
    }

    pub(super) fn is_uniform(&self) -> bool {
        match self {
            Self::Same(_) | Self::Uniform => true,
            Self::Parts(parts) => parts.iter().all(Self::is_uniform),
            Self::Each(_) | Self::Unknown => false,
        }
    }

    /// The result of an operation that is not followed, on `operands`.
    pub(super) fn computed_from<'a>(operands: impl IntoIterator<Item = &'a Self>) -> Self {
        if operands.into_iter().all(Self::is_uniform) { Self::Uniform } else { Self::Unknown }
    }

    pub(super) fn get(&self, lane: usize) -> Option<u32> {
        match self {
            Self::Same(number) => Some(*number),
            Self::Each(numbers) => numbers.get(lane).copied(),
            _ => None,
        }
    }

    pub(super) fn part(&self, index: u32) -> Self {
        match self {
            Self::Parts(parts) => parts.get(index as usize).cloned().unwrap_or(Self::Unknown),
            whole => Self::computed_from([whole]),
        }
    }

    /// `apply` on each lane's two numbers. It gives `None` for a result that is not to be relied on.
    pub(super) fn zip(&self, other: &Self, apply: impl Fn(u32, u32) -> Option<u32>) -> Self {
        let apply = |left, right| apply(left, right).filter(|&number| number <= LARGEST);
        let each = |numbers: Option<Vec<u32>>| numbers.map(|numbers| Self::Each(numbers.into()));
        let known = match (self, other) {
            (&Self::Same(left), &Self::Same(right)) => apply(left, right).map(Self::Same),
            (Self::Each(left), &Self::Same(right)) => {
                each(left.iter().map(|&left| apply(left, right)).collect())
            }
            (left @ (Self::Same(_) | Self::Each(_)), Self::Each(right)) => {
                let lanes = right.iter().enumerate();
                each(lanes.map(|(lane, &right)| apply(left.get(lane)?, right)).collect())
            }
            _ => None,
        };
        known.unwrap_or_else(|| Self::computed_from([self, other]))
    }

    pub(super) fn binary(&self, op: Op, right: &Self) -> Self {
        self.zip(right, |left, right| match op {
            Op::Add => left.checked_add(right),
            Op::Subtract => left.checked_sub(right),
            Op::Multiply => left.checked_mul(right),
            Op::Divide => left.checked_div(right),
            Op::Modulo => left.checked_rem(right),
            Op::ShiftLeft => left.checked_mul(1_u32.checked_shl(right)?),
            Op::ShiftRight => left.checked_shr(right),
            Op::And | Op::LogicalAnd => Some(left & right),
            Op::InclusiveOr | Op::LogicalOr => Some(left | right),
            Op::ExclusiveOr => Some(left ^ right),
            Op::Equal => Some((left == right).into()),
            Op::NotEqual => Some((left != right).into()),
            Op::Less => Some((left < right).into()),
            Op::LessEqual => Some((left <= right).into()),
            Op::Greater => Some((left > right).into()),
            Op::GreaterEqual => Some((left >= right).into()),
        })
    }

    /// A variable that held `self`, after the lanes in `active` have stored `new` to it.
    pub(super) fn overwritten(&self, new: Self, active: &Mask) -> Self {
        if active.is_full() {
            return new;
        }
        let lanes = active.0.iter().enumerate();
        let numbers =
            lanes.map(|(lane, &stores)| if stores { new.get(lane) } else { self.get(lane) });
        numbers.collect::<Option<_>>().map_or(Self::Unknown, Self::Each)
    }
}

/// A set of invocations.
#[derive(Clone, Debug)]
pub(super) struct Mask(Vec<bool>);

impl Mask {
    pub(super) fn full(invocations: usize) -> Self {
        Self(vec![true; invocations])
    }

    pub(super) fn is_full(&self) -> bool {
        !self.0.contains(&false)
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.0.contains(&true)
    }

    pub(super) fn lanes(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().filter(|&(_, &is_in)| is_in).map(|(lane, _)| lane)
    }

    /// Removes and returns those for which the known `condition` is false.
    pub(super) fn split_off(&mut self, condition: &Lanes) -> Self {
        let mut others = self.clone();
        for (lane, (own, other)) in self.0.iter_mut().zip(&mut others.0).enumerate() {
            *if condition.get(lane) == Some(0) { own } else { other } = false;
        }
        others
    }

    pub(super) fn take(&mut self) -> Self {
        self.split_off(&Lanes::Same(0))
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }
}
