//! Deciding which accesses need a guard, before anything is changed.

use naga::{ArraySize, Expression, Function, Literal, Module, Scalar, Statement, TypeInner};

use super::{
    Config,
    analysis::{self, Findings, Index},
    arguments::{Calls, Known},
    cooperative,
    facts::Symbol,
    interval::{Integer, Interval},
    variables,
};
use crate::{
    Error, ErrorKind, Result,
    ir::{self, FunctionId, Global, TypeCache, Value, walk},
    passes::{array_lengths::size_parameter, parameters::Declared},
};

/// The last index that an access may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Bound {
    Constant(u32),
    /// That of a runtime-sized array. Two with the same symbol are the same array.
    Runtime(Option<Symbol>),
}

/// A clamp to add. Two that are equal, and have a symbol for the index, can share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Guard {
    pub(super) index: Option<Symbol>,
    pub(super) is_u32: bool,
    pub(super) bound: Bound,
}

/// The guards of one function, by `Access` or `AccessIndex` expression, in order.
pub(super) type Guards = Vec<(Value, Guard)>;

/// What one look through a function finds.
#[derive(Default)]
struct Survey {
    /// The accesses that neither the validator nor the caller has compared with their bound.
    accesses: Vec<Value>,
    has_dynamic_index: bool,
    /// Whether one of those is into something of a known length, which a range can be held against.
    has_constant_bound: bool,
    calls_watched_function: bool,
    /// Texels, and buffers that may be too short, which are always guarded.
    has_other_accesses: bool,
    has_cooperative_accesses: bool,
}

/// The functions that have to change, each with the guards for its indices.
///
/// `short` has the sizes of the buffers that may be too short. `module` is mutable only for the walker's sake.
pub(super) fn plan(
    module: &mut Module,
    config: &Config<'_>,
    short: &Declared,
) -> Result<Vec<(FunctionId, Guards)>> {
    let mut calls = Calls::new(module);
    let mut surveys = Vec::with_capacity(module.functions.len() + module.entry_points.len());
    for (id, function) in ir::functions(module) {
        let survey = Survey::of(module, function, config.guarded, short, &calls);
        if let (FunctionId::Ordinary(handle), true) = (id, survey.may_gain_from_arguments()) {
            calls.watch(module, handle);
        }
        surveys.push((id, survey));
    }

    // Callers go first, so that what all of them pass is known when a function's turn comes.
    let mut plans = Vec::new();
    for (id, survey) in surveys.into_iter().rev() {
        let Findings { indices, mut types } = if survey.needs_analysis() {
            let arguments = match id {
                FunctionId::Ordinary(handle) => calls.take(handle),
                FunctionId::EntryPoint(index) => {
                    Known::of_entry_point(module, &module.entry_points[index])
                }
            };
            let escaping = variables::escaping(id.get_mut(module));
            analysis::analyze(module, id.get(module), &escaping, &arguments, &mut calls)
        } else {
            Findings::default()
        };

        let mut guards = Guards::new();
        for access in survey.accesses {
            let known = find(&indices, access);
            let guard = guard(module, id.get(module), &mut types, access, known, config, short)?;
            guards.extend(guard.map(|guard| (access, guard)));
        }
        if survey.has_cooperative_accesses {
            cooperative::check(module, id.get(module), &mut types)?;
        }
        if !guards.is_empty() || survey.has_other_accesses || survey.has_cooperative_accesses {
            plans.push((id, guards));
        }
    }
    Ok(plans)
}

/// What a list that is ordered by expression has for `value`.
pub(super) fn find<T: Copy>(list: &[(Value, T)], value: Value) -> Option<T> {
    list.binary_search_by_key(&value, |&(each, _)| each).ok().map(|position| list[position].1)
}

impl Survey {
    fn of(
        module: &Module,
        function: &Function,
        guarded: &[Global],
        short: &Declared,
        calls: &Calls,
    ) -> Self {
        let is_guarded = |base| {
            !guarded.is_empty()
                && ir::root_global(function, base).is_some_and(|global| guarded.contains(&global))
        };
        let is_open_ended = |base| {
            ir::global_part(module, function, base).is_some_and(|ty| {
                matches!(
                    module.types[ty].inner,
                    TypeInner::Array { size: ArraySize::Dynamic, .. }
                        | TypeInner::BindingArray { .. }
                )
            })
        };
        let mut survey = Self::default();
        for (value, expression) in function.expressions.iter() {
            match *expression {
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. }
                    if is_guarded(base) => {}
                Expression::Access { base, .. } => {
                    survey.has_dynamic_index = true;
                    survey.has_constant_bound |= !ir::is_runtime_array(module, function, base);
                    survey.accesses.push(value);
                }
                Expression::AccessIndex { base, index: 1.. } if is_open_ended(base) => {
                    survey.accesses.push(value);
                }
                Expression::GlobalVariable(global) if !short.is_empty() => {
                    survey.has_other_accesses |= size_parameter(module, global, short).is_some()
                }
                Expression::ImageLoad { .. } => survey.has_other_accesses = true,
                Expression::CooperativeLoad { .. } => survey.has_cooperative_accesses = true,
                _ => {}
            }
        }
        for statement in walk::statements(&function.body) {
            match *statement {
                Statement::Call { function, .. } => {
                    survey.calls_watched_function |= calls.is_watched(function)
                }
                Statement::ImageStore { .. } | Statement::ImageAtomic { .. } => {
                    survey.has_other_accesses = true
                }
                Statement::CooperativeStore { .. } => survey.has_cooperative_accesses = true,
                _ => {}
            }
        }
        survey
    }

    fn may_gain_from_arguments(&self) -> bool {
        self.has_constant_bound || self.calls_watched_function
    }

    fn needs_analysis(&self) -> bool {
        self.has_dynamic_index || self.calls_watched_function
    }
}

/// `None` if the index is known to be in bounds.
fn guard(
    module: &Module,
    function: &Function,
    types: &mut TypeCache,
    access: Value,
    known: Option<Index>,
    config: &Config<'_>,
    short: &Declared,
) -> Result<Option<Guard>> {
    let (base, index, range) = match function.expressions[access] {
        Expression::Access { base, index } => {
            (base, Some(index), known.and_then(|known| known.range))
        }
        Expression::AccessIndex { base, index } => {
            (base, None, Interval::of_literal(Literal::U32(index)))
        }
        _ => return Ok(None),
    };
    // Index 0 is what a clamp falls back on. Where a buffer may be too short for that, a dynamic
    // index keeps its clamp all the same, which tells it from one that is below the length.
    let may_be_short = || {
        ir::root_global(function, base)
            .is_some_and(|global| size_parameter(module, global, short).is_some())
    };
    let (surely_last, bound) = match bound_of(module, function, types, base, config)? {
        None => return Ok(None),
        Some(bound @ Bound::Constant(last)) => (Some(last), bound),
        Some(Bound::Runtime(_)) => {
            ((!may_be_short()).then_some(0), Bound::Runtime(known.and_then(|known| known.array)))
        }
    };
    if range.zip(surely_last).is_some_and(|(range, last)| range.is_within(last))
        || known.is_some_and(|known| known.is_below_length)
    {
        return Ok(None);
    }
    let is_u32 = match range {
        Some(range) => range.ty == Integer::U32,
        None => {
            index.and_then(|index| types.inner(module, function, index))
                == Some(&TypeInner::Scalar(Scalar::U32))
        }
    };
    Ok(Some(Guard { index: known.map(|known| known.index), is_u32, bound }))
}

/// `None` for a struct.
fn bound_of(
    module: &Module,
    function: &Function,
    types: &mut TypeCache,
    base: Value,
    config: &Config<'_>,
) -> Result<Option<Bound>> {
    let error = |kind, message: &str| {
        Error::new(kind, message).label(function.expressions.get_span(base), "indexed here")
    };
    let inner = match types.inner(module, function, base) {
        Some(&TypeInner::Pointer { base, .. }) => &module.types[base].inner,
        Some(other) => other,
        None => return Err(error(ErrorKind::InvalidShader, "an indexed value has no type")),
    };
    let length = match *inner {
        TypeInner::Vector { size, .. }
        | TypeInner::ValuePointer { size: Some(size), .. }
        | TypeInner::Matrix { columns: size, .. } => size.into(),
        TypeInner::Array { size: ArraySize::Constant(length), .. } => length.get(),
        TypeInner::Array { size: ArraySize::Dynamic, .. } => return Ok(Some(Bound::Runtime(None))),
        TypeInner::Array { size: ArraySize::Pending(_), .. }
        | TypeInner::BindingArray { size: ArraySize::Pending(_), .. } => {
            return Err(error(ErrorKind::Override, "the length of this array is an override")
                .note("resolve overrides before adding bounds checks"));
        }
        TypeInner::BindingArray { .. } => match ir::root_global(function, base) {
            Some(global) => {
                super::binding_array_length(module, global, config.binding_array_counts)?.get()
            }
            None => {
                return Err(error(
                    ErrorKind::Unsupported,
                    "a binding array must be a global variable",
                ));
            }
        },
        _ => return Ok(None),
    };
    Ok(Some(Bound::Constant(length - 1)))
}
