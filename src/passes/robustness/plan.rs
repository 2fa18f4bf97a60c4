//! Deciding which accesses need a guard, before anything is changed.

use naga::{ArraySize, Expression, FastHashMap, Function, Module, Statement, TypeInner};

use super::{
    Config,
    analysis::{self, Findings, Index},
    arguments::Known,
    facts::Symbol,
    variables,
};
use crate::{
    Error, ErrorKind, Result,
    ir::{self, FunctionId, TypeCache, Value, types, walk},
};

/// The last index that an access may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Bound {
    Constant(u32),
    /// That of a runtime-sized array. Two with the same symbol are the same array.
    Runtime(Option<Symbol>),
}

/// A clamp to add. Two with the same symbols can share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Guard {
    pub(super) index: Option<Symbol>,
    pub(super) bound: Bound,
}

/// The guards of one function, by `Access` or `AccessIndex` expression.
pub(super) type Guards = FastHashMap<Value, Guard>;

/// The functions that have to change, each with the guards for its indices.
///
/// `module` is mutable only for the walker's sake.
pub(super) fn plan(module: &mut Module, config: &Config<'_>) -> Result<Vec<(FunctionId, Guards)>> {
    // Callers go first, so that what all of them pass is known when a function's turn comes.
    let mut order: Vec<_> =
        ir::functions(module).map(|(id, _)| id).zip(worth_analyzing(module)).collect();
    order.reverse();
    let mut passed: Vec<Option<Vec<Known>>> = vec![None; module.functions.len()];
    let open_ended: Vec<_> = (module.global_variables.iter())
        .map(|(_, global)| {
            matches!(module.types[global.ty].inner, TypeInner::BindingArray { .. })
                || types::runtime_array(module, global.ty).is_some()
        })
        .collect();

    let mut plans = Vec::new();
    for (id, worthwhile) in order {
        let (indices, mut types) = if worthwhile {
            let arguments = match id {
                FunctionId::Ordinary(handle) => passed[handle.index()].take().unwrap_or_default(),
                FunctionId::EntryPoint(index) => {
                    Known::of_entry_point(module, &module.entry_points[index])
                }
            };
            let escaping = variables::escaping(id.get_mut(module));
            let Findings { indices, calls, types } =
                analysis::analyze(module, id.get(module), &escaping, &arguments);
            for (callee, arguments) in calls {
                let known = &mut passed[callee.index()];
                *known = Some(match known.take() {
                    Some(earlier) => {
                        earlier.into_iter().zip(arguments).map(|(a, b)| a.union(b)).collect()
                    }
                    None => arguments,
                });
            }
            (indices, types)
        } else {
            Default::default()
        };

        let function = id.get(module);
        let mut guards = Guards::default();
        for (access, expression) in function.expressions.iter() {
            let (base, constant) = match *expression {
                Expression::Access { base, .. } => (base, None),
                // The validator has compared every other constant index with its bound.
                Expression::AccessIndex { base, index }
                    if ir::root_global(function, base)
                        .is_some_and(|global| open_ended[global.index()]) =>
                {
                    (base, Some(index))
                }
                _ => continue,
            };
            if let Some(bound) = bound_of(module, function, &mut types, base, config)? {
                guards.extend(
                    guard(bound, constant, indices.get(&access)).map(|guard| (access, guard)),
                );
            }
        }
        if !guards.is_empty() || has_other_accesses(function) {
            plans.push((id, guards));
        }
    }
    Ok(plans)
}

/// For each function, whether it has a dynamic index, or passes arguments on toward one.
fn worth_analyzing(module: &Module) -> Vec<bool> {
    let mut worthwhile: Vec<bool> = Vec::new();
    for (_, function) in ir::functions(module) {
        let indexes = function
            .expressions
            .fetch_if(|each| matches!(each, Expression::Access { .. }))
            .is_some();
        let feeds_one = || {
            walk::statements(&function.body).any(|statement| {
                matches!(statement, Statement::Call { function, arguments, .. }
                    if !arguments.is_empty() && worthwhile[function.index()])
            })
        };
        worthwhile.push(indexes || feeds_one());
    }
    worthwhile
}

/// `None` if the index is known to be in bounds.
fn guard(bound: Bound, constant: Option<u32>, known: Option<&Index>) -> Option<Guard> {
    // A bound buffer has room for one element.
    let (surely_last, bound) = match bound {
        Bound::Constant(last) => (last, bound),
        Bound::Runtime(_) => (0, Bound::Runtime(known.map(|known| known.base))),
    };
    let is_safe = constant.is_some_and(|index| index <= surely_last)
        || known.is_some_and(|known| {
            known.is_below_length || known.range.is_some_and(|range| range.is_within(surely_last))
        });
    (!is_safe).then_some(Guard { index: known.map(|known| known.index), bound })
}

/// `None` for a struct, and for a variable that the caller has guarded.
fn bound_of(
    module: &Module,
    function: &Function,
    types: &mut TypeCache,
    base: Value,
    config: &Config<'_>,
) -> Result<Option<Bound>> {
    let global = ir::root_global(function, base);
    if global.is_some_and(|global| config.guarded.contains(&global)) {
        return Ok(None);
    }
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
        TypeInner::BindingArray { .. } => match global {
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

/// Whether `function` reaches memory other than by an index: texels, or cooperative matrices.
fn has_other_accesses(function: &Function) -> bool {
    let loads = |each: &Expression| {
        matches!(each, Expression::ImageLoad { .. } | Expression::CooperativeLoad { .. })
    };
    function.expressions.fetch_if(loads).is_some()
        || walk::statements(&function.body).any(|each| {
            matches!(
                each,
                Statement::ImageStore { .. }
                    | Statement::ImageAtomic { .. }
                    | Statement::CooperativeStore { .. }
            )
        })
}
