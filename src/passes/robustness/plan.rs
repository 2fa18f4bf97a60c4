//! Deciding which accesses need a guard, before anything is changed.

use naga::{ArraySize, Expression, Function, Literal, Module, Scalar, Statement, TypeInner};

use super::{Config, cooperative};
use crate::{
    Error, ErrorKind, Result,
    ir::{self, TypeCache, Value},
    passes::{
        array_lengths::size_parameter,
        safety::analysis::{ByExpression, Index, Integer, Interval, Symbol, find},
    },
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
pub(in crate::passes) struct Guard {
    pub(super) index: Option<Symbol>,
    pub(super) is_u32: bool,
    pub(super) bound: Bound,
}

/// The guards of one function, by `Access` or `AccessIndex` expression, in order.
pub(in crate::passes) type Guards = ByExpression<Guard>;

/// The accesses of one function that may need a guard.
#[derive(Default)]
pub(in crate::passes) struct Accesses {
    /// The indices that neither the validator nor the caller has compared with their bound.
    indexed: Vec<Value>,
    pub(in crate::passes) has_dynamic_index: bool,
    /// Whether one of those is into something of a known length, which a range can be held against.
    pub(in crate::passes) has_constant_bound: bool,
    /// Texels, and buffers that may be too short, which are always guarded.
    has_others: bool,
    has_cooperative: bool,
}

impl Accesses {
    pub(in crate::passes) fn note_expression(
        &mut self,
        module: &Module,
        function: &Function,
        value: Value,
        &Config { guarded, sizes, .. }: &Config<'_>,
    ) {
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
        match function.expressions[value] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. }
                if is_guarded(base) => {}
            Expression::Access { base, .. } => {
                self.has_dynamic_index = true;
                self.has_constant_bound |= !ir::is_runtime_array(module, function, base);
                self.indexed.push(value);
            }
            Expression::AccessIndex { base, index: 1.. } if is_open_ended(base) => {
                self.indexed.push(value);
            }
            Expression::GlobalVariable(global) if !sizes.is_empty() => {
                self.has_others |= size_parameter(module, global, sizes).is_some();
            }
            Expression::ImageLoad { .. } => self.has_others = true,
            Expression::CooperativeLoad { .. } => self.has_cooperative = true,
            _ => {}
        }
    }

    pub(in crate::passes) fn note_statement(&mut self, statement: &Statement) {
        match statement {
            Statement::ImageStore { .. } | Statement::ImageAtomic { .. } => self.has_others = true,
            Statement::CooperativeStore { .. } => self.has_cooperative = true,
            _ => {}
        }
    }

    /// The guards for the indices, given what is known of them. `None` if the function can stay as
    /// it is.
    pub(in crate::passes) fn guards(
        &self,
        module: &Module,
        function: &Function,
        types: &mut TypeCache,
        indices: &[(Value, Index)],
        config: &Config<'_>,
    ) -> Result<Option<Guards>> {
        let mut guards = Guards::new();
        for &access in &self.indexed {
            let guard = guard(module, function, types, access, find(indices, access), config)?;
            guards.extend(guard.map(|guard| (access, guard)));
        }
        if self.has_cooperative {
            cooperative::check(module, function, types)?;
        }
        Ok((!guards.is_empty() || self.has_others || self.has_cooperative).then_some(guards))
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
            .is_some_and(|global| size_parameter(module, global, config.sizes).is_some())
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
