//! What the taint analysis knows about a value, a point in the code and a function.

use std::{collections::BTreeSet, ops::BitOr};

use crate::{ir::Global, passes::demotion::memory::Region};

/// Facts that only grow, so that the analysis ends.
pub(super) trait Join {
    /// Adds the facts of `other`, and returns whether any was new.
    fn join(&mut self, other: &Self) -> bool;
}

impl Join for bool {
    fn join(&mut self, other: &Self) -> bool {
        *other && !std::mem::replace(self, true)
    }
}

impl<T: Ord + Clone> Join for BTreeSet<T> {
    fn join(&mut self, other: &Self) -> bool {
        let before = self.len();
        self.extend(other.iter().cloned());
        self.len() > before
    }
}

/// Whether a value depends on a suppressed write, and on which parameters of its function.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Taint(u64);

impl Taint {
    pub(super) const NONE: Self = Self(0);
    pub(super) const SUPPRESSED: Self = Self(1);

    /// The last parameters of a long list share one bit.
    pub(super) fn parameter(index: usize) -> Self {
        Self(2 << index.min(62))
    }

    pub(super) fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// What this taint of a callee is to a caller that passes `arguments`.
    pub(super) fn at_call(self, arguments: &[Self]) -> Self {
        let used = (0..).zip(arguments).filter(|&(at, _)| self.intersects(Self::parameter(at)));
        used.fold(Self(self.0 & Self::SUPPRESSED.0), |sum, (_, &argument)| sum | argument)
    }
}

impl BitOr for Taint {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Join for Taint {
    fn join(&mut self, other: &Self) -> bool {
        let joined = *self | *other;
        std::mem::replace(self, joined) != joined
    }
}

/// Missing elements count as [`Taint::NONE`].
impl Join for Vec<Taint> {
    fn join(&mut self, other: &Self) -> bool {
        self.resize(self.len().max(other.len()), Taint::NONE);
        self.iter_mut().zip(other).fold(false, |grew, (own, other)| own.join(other) | grew)
    }
}

/// What some code may have done outside its function.
#[derive(Clone, Default)]
pub(super) struct Effects {
    pub(super) set_flag: bool,
    /// What it failed to write because of the flag.
    pub(super) suppressed: BTreeSet<Region>,
}

impl Join for Effects {
    fn join(&mut self, other: &Self) -> bool {
        self.set_flag.join(&other.set_flag) | self.suppressed.join(&other.suppressed)
    }
}

/// What may hold at a point in a function. The default is that of unreachable code.
#[derive(Clone, Default)]
pub(super) struct State {
    pub(super) locals: Vec<Taint>,
    pub(super) effects: Effects,
}

impl Join for State {
    fn join(&mut self, other: &Self) -> bool {
        self.locals.join(&other.locals) | self.effects.join(&other.effects)
    }
}

/// What the callers of a function bring to it.
#[derive(Clone, Default)]
pub(super) struct Context {
    /// The parameters that some call passes a tainted argument for.
    pub(super) parameters: Taint,
    pub(super) effects: Effects,
}

impl Join for Context {
    fn join(&mut self, other: &Self) -> bool {
        self.parameters.join(&other.parameters) | self.effects.join(&other.effects)
    }
}

/// What a call of a function does.
#[derive(Clone, Default)]
pub(super) struct Summary {
    pub(super) result: Taint,
    /// By parameter: whether the function stores through it, and what.
    pub(super) stored: Vec<Option<Taint>>,
    /// The private variables that it stores to.
    pub(super) privates: BTreeSet<Global>,
    /// Whether it can end the invocation, and what decides that.
    pub(super) kills: Option<Taint>,
    pub(super) effects: Effects,
}

impl Join for Option<Taint> {
    fn join(&mut self, other: &Self) -> bool {
        let Some(other) = other else { return false };
        self.is_none() | self.get_or_insert_default().join(other)
    }
}

/// The `break`s, the `continue`s or the `return`s that leave some code.
pub(super) struct Jump {
    /// The conditions, within that code, that decide whether one is taken.
    pub(super) condition: Taint,
    /// How many of the function's stores come before the first that `condition` decides on.
    pub(super) stores_before: usize,
    pub(super) state: State,
}

/// All the ways in which some code is left, other than at its end.
#[derive(Default)]
pub(super) struct Jumps {
    pub(super) breaks: Option<Jump>,
    pub(super) continues: Option<Jump>,
    /// `Kill`s too.
    pub(super) returns: Option<Jump>,
}

impl Jumps {
    /// What decides whether the code is left by any of them.
    pub(super) fn condition(&self) -> Taint {
        let all = [&self.breaks, &self.continues, &self.returns].into_iter().flatten();
        all.fold(Taint::NONE, |sum, jump| sum | jump.condition)
    }

    /// Notes that `condition` decides whether the code runs, whose first store is `first_store`.
    pub(super) fn under(mut self, condition: Taint, first_store: usize) -> Self {
        let all = [&mut self.breaks, &mut self.continues, &mut self.returns].into_iter().flatten();
        for jump in all.filter(|_| condition != Taint::NONE) {
            jump.condition.join(&condition);
            jump.stores_before = first_store;
        }
        self
    }

    /// Adds the jumps of other code that comes later in the source.
    pub(super) fn add(&mut self, later: Self) {
        let own = [&mut self.breaks, &mut self.continues, &mut self.returns];
        for (own, later) in own.into_iter().zip([later.breaks, later.continues, later.returns]) {
            let Some(mut later) = later else { continue };
            if let Some(own) = own {
                later.state.join(&own.state);
                if own.condition != Taint::NONE {
                    later.condition.join(&own.condition);
                    later.stores_before = own.stores_before.min(later.stores_before);
                }
            }
            *own = Some(later);
        }
    }
}
