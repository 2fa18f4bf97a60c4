//! Substitutes a pipeline's values for specialization constants.
//!
//! Values are matched and converted by `passes::overrides`, as for WGSL. But that pass goes on to
//! evaluate constant expressions by WGSL's rules, which reject what SPIR-V allows, such as a
//! division by zero in a branch that the constant turns off. So here the values are only
//! substituted.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use naga::{Constant, Expression, Literal, Module, Override, Span};

use crate::{
    Result,
    passes::overrides::{Values, is_called, literal},
};

/// Values of specialization constants, by id. The others have their defaults.
pub(crate) type Specialization = BTreeMap<u32, Literal>;

/// What a shader that has specialization constants keeps of its SPIR-V.
#[derive(Clone, Debug)]
pub(crate) struct Specializer {
    /// The ids that went into the size of an array or a workgroup, which the IR has as a number.
    sizing: BTreeSet<u32>,
    /// The binary, if there are any.
    bytes: Option<Arc<[u8]>>,
}

impl Specializer {
    pub(super) fn new(module: &Module, bytes: &[u8], sizing: BTreeSet<u32>) -> Option<Self> {
        let bytes = (!sizing.is_empty()).then(|| bytes.into());
        (!module.overrides.is_empty()).then_some(Self { sizing, bytes })
    }

    /// Whether a size depends on the constant with this `id`.
    pub(crate) fn sizes(&self, id: u32) -> bool {
        self.sizing.contains(&id)
    }

    /// The binary, if it has to be read again because `given` may change a size.
    pub(crate) fn to_read_again(&self, given: &Specialization) -> Option<&[u8]> {
        self.bytes.as_deref().filter(|_| given.keys().any(|id| self.sizing.contains(id)))
    }
}

/// Those of `values` that are for overrides of `module`.
pub(crate) fn given(module: &Module, values: &Values) -> Result<Specialization> {
    let mut given = Specialization::new();
    for (handle, constant) in module.overrides.iter() {
        let value =
            values.iter().filter(|(key, _)| is_called(constant, key)).min_by_key(|(key, _)| *key);
        let (Some((key, &value)), Some(id)) = (value, constant.id) else { continue };
        given.insert(id.into(), literal(module, handle, key, value)?);
    }
    Ok(given)
}

/// Replaces every use of an override with a constant, unless it has no value and its id `stays_open`.
pub(crate) fn substitute(
    module: &mut Module,
    given: &Specialization,
    stays_open: impl Fn(u32) -> bool,
) {
    let overrides: Vec<_> =
        module.overrides.iter().map(|(handle, each)| (handle, each.clone())).collect();
    let mut constants = HashMap::new();
    for (handle, Override { name, id, ty, init }) in overrides {
        let value = id.and_then(|id| given.get(&id.into())).map(|&literal| {
            module.global_expressions.append(Expression::Literal(literal), Span::UNDEFINED)
        });
        let default = init.filter(|_| !id.is_some_and(|id| stays_open(id.into())));
        let Some(init) = value.or(default) else { continue };
        constants
            .insert(handle, module.constants.append(Constant { name, ty, init }, Span::UNDEFINED));
    }
    for (_, function) in module.functions.iter_mut() {
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::Override(handle) = *expression
                && let Some(&constant) = constants.get(&handle)
            {
                *expression = Expression::Constant(constant);
            }
        }
    }
}
