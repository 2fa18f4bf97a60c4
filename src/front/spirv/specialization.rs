//! Giving specialization constants a pipeline's values.
//!
//! naga's own resolving of overrides evaluates all constant arithmetic in a module by WGSL's rules.
//! That refuses what SPIR-V allows, such as a division by zero in a branch that the constant turns
//! off, and can leave the function invalid. So the values are only substituted.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use naga::{Constant, Expression, Literal, Module, Override, Scalar, Span};

use crate::{
    Error, ErrorKind, Result,
    passes::overrides::{Values, is_called},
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

    /// The binary, if it has to be read again because `given` may change a size.
    pub(crate) fn to_read_again(&self, given: &Specialization) -> Option<&[u8]> {
        self.bytes.as_deref().filter(|_| given.keys().any(|id| self.sizing.contains(id)))
    }
}

/// Those of `values` that are for overrides of `module`.
pub(crate) fn given(module: &Module, values: &Values) -> Result<Specialization> {
    let mut given = Specialization::new();
    for (_, constant) in module.overrides.iter().filter(|(_, each)| is_substituted(module, each)) {
        let value = values.iter().find(|(key, _)| is_called(constant, key));
        let (Some((key, &value)), Some(id)) = (value, constant.id) else { continue };
        let scalar = module.types[constant.ty].inner.scalar();
        let literal = scalar.and_then(|scalar| literal(value, scalar)).ok_or_else(|| {
            Error::new(
                ErrorKind::Override,
                format!("{value} is out of range for the override `{key}`"),
            )
        })?;
        given.insert(id.into(), literal);
    }
    Ok(given)
}

/// Has every function use a constant in place of each override.
pub(crate) fn substitute(module: &mut Module, given: &Specialization) {
    let overrides = module.overrides.iter().filter(|(_, each)| is_substituted(module, each));
    let overrides: Vec<_> = overrides.map(|(handle, each)| (handle, each.clone())).collect();
    let mut constants = HashMap::new();
    for (handle, Override { name, id, ty, init }) in overrides {
        let value = id.and_then(|id| given.get(&id.into())).map(|&literal| {
            module.global_expressions.append(Expression::Literal(literal), Span::UNDEFINED)
        });
        let Some(init) = value.or(init) else { continue };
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

/// An `f16` is left to naga, which can round to one.
fn is_substituted(module: &Module, constant: &Override) -> bool {
    module.types[constant.ty].inner.scalar() != Some(Scalar::F16)
}

/// As WebGPU converts: a fraction is cut off, and what does not fit is refused.
fn literal(value: f64, scalar: Scalar) -> Option<Literal> {
    let whole = Some(value as i64).filter(|_| value.is_finite());
    match scalar {
        Scalar::BOOL => Some(Literal::Bool(value != 0.0 && !value.is_nan())),
        Scalar::I32 => whole?.try_into().ok().map(Literal::I32),
        Scalar::U32 => whole?.try_into().ok().map(Literal::U32),
        Scalar::F32 => Some(value as f32).filter(|value| value.is_finite()).map(Literal::F32),
        Scalar::F64 => value.is_finite().then_some(Literal::F64(value)),
        _ => None,
    }
}
