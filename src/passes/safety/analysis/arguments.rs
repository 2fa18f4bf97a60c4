//! What is known about a function's arguments, from all its callers or from the workgroup size.

use naga::{Binding, BuiltIn, EntryPoint, Function, Handle, Module, Type, TypeInner};

use super::{
    facts::{Facts, Symbol, Term},
    interval::{Integer, Interval},
};

/// What the calls that were analysed so far pass to each function whose checks may depend on it.
pub(in crate::passes::safety) struct Calls {
    by_function: Vec<Parameters>,
}

/// For each parameter that may matter, its position, and what it is if there has been a call.
type Parameters = Vec<(usize, Option<Known>)>;

impl Calls {
    pub(in crate::passes::safety) fn new(module: &Module) -> Self {
        Self { by_function: vec![Vec::new(); module.functions.len()] }
    }

    /// From now on, calls of `function` are noted. Each of its callers must then be analysed.
    pub(in crate::passes::safety) fn watch(&mut self, module: &Module, function: Handle<Function>) {
        let may_hold_integers = |ty: Handle<Type>| match module.types[ty].inner {
            TypeInner::Scalar(scalar) | TypeInner::Vector { scalar, .. } => {
                Integer::of(scalar).is_some()
            }
            // Where a compute stage takes its builtins as a struct.
            TypeInner::Struct { .. } => {
                module.entry_points.iter().any(|each| each.stage.compute_like())
            }
            _ => false,
        };
        let parameters = module.functions[function].arguments.iter().enumerate();
        self.by_function[function.index()] = parameters
            .filter(|(_, each)| may_hold_integers(each.ty))
            .map(|(position, _)| (position, None))
            .collect();
    }

    pub(in crate::passes::safety) fn is_watched(&self, function: Handle<Function>) -> bool {
        !self.by_function[function.index()].is_empty()
    }

    /// Notes a call, whose argument at each position `argument` tells about.
    pub(super) fn add(
        &mut self,
        function: Handle<Function>,
        mut argument: impl FnMut(usize) -> Known,
    ) {
        for (position, known) in &mut self.by_function[function.index()] {
            let now = argument(*position);
            *known = Some(match known.take() {
                Some(earlier) => earlier.union(now),
                None => now,
            });
        }
    }

    /// What holds for the arguments of `function`, once all its callers are analysed.
    pub(in crate::passes::safety) fn take(&mut self, function: Handle<Function>) -> Vec<Known> {
        let mut arguments = Vec::new();
        for (position, known) in std::mem::take(&mut self.by_function[function.index()]) {
            arguments.resize(position, Known::Nothing);
            arguments.push(known.unwrap_or_default());
        }
        arguments
    }
}

/// What holds for a value at every call.
#[derive(Clone, Debug, Default)]
pub(in crate::passes::safety) enum Known {
    #[default]
    Nothing,
    Range(Interval),
    Parts(Vec<Known>),
}

/// Far enough into an argument to reach a component of a builtin in a struct.
const DEPTH: usize = 2;
const MOST_PARTS: usize = 16;

impl Known {
    /// What an entry point's arguments can be.
    pub(in crate::passes::safety) fn of_entry_point(
        module: &Module,
        entry_point: &EntryPoint,
    ) -> Vec<Self> {
        let overridden = entry_point.workgroup_size_overrides.is_some();
        let size = entry_point.workgroup_size.map(i64::from);
        let below = |count: i64| Self::Range(Integer::U32.between(0, count - 1));
        let of_binding = |binding: Option<&Binding>| match binding {
            _ if overridden => Self::Nothing,
            Some(Binding::BuiltIn(BuiltIn::LocalInvocationId)) => {
                Self::Parts(size.map(below).to_vec())
            }
            Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex)) => below(size.iter().product()),
            _ => Self::Nothing,
        };
        let of_argument = |ty: Handle<Type>, binding| match &module.types[ty].inner {
            TypeInner::Struct { members, .. } => Self::Parts(
                members.iter().map(|member| of_binding(member.binding.as_ref())).collect(),
            ),
            _ => of_binding(binding),
        };
        entry_point
            .function
            .arguments
            .iter()
            .map(|each| of_argument(each.ty, each.binding.as_ref()))
            .collect()
    }

    /// What `facts` say of `symbol`, in a form that outlasts them.
    pub(super) fn of(facts: &Facts, symbol: Symbol) -> Self {
        Self::down_to(DEPTH, facts, symbol)
    }

    fn down_to(depth: usize, facts: &Facts, symbol: Symbol) -> Self {
        match facts.term(symbol) {
            Term::Parts(parts) if depth > 0 && parts.len() <= MOST_PARTS => Self::Parts(
                parts.iter().map(|&part| Self::down_to(depth - 1, facts, part)).collect(),
            ),
            _ => facts.range(symbol).map_or(Self::Nothing, Self::Range),
        }
    }

    /// What holds for both.
    pub(super) fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::Range(a), Self::Range(b)) => a.union(b).map_or(Self::Nothing, Self::Range),
            (Self::Parts(a), Self::Parts(b)) => {
                Self::Parts(a.into_iter().zip(b).map(|(a, b)| a.union(b)).collect())
            }
            _ => Self::Nothing,
        }
    }

    /// A new symbol of which this much is known.
    pub(super) fn to_symbol(&self, facts: &mut Facts) -> Symbol {
        match self {
            Self::Nothing => facts.symbol(Term::Unknown { loop_depth: 0 }, None),
            Self::Range(range) => facts.symbol(Term::Unknown { loop_depth: 0 }, Some(*range)),
            Self::Parts(parts) => {
                let parts = parts.iter().map(|part| part.to_symbol(facts)).collect();
                super::values::composite(facts, parts)
            }
        }
    }
}
