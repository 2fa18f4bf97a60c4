//! Giving overrides their values.

use std::num::NonZeroU32;

use indexmap::{IndexMap, IndexSet};
use naga::{
    ArraySize, Module, Override, TypeInner,
    back::{
        PipelineConstants,
        pipeline_constants::{PipelineConstantError, process_overrides},
    },
    proc::IndexableLength,
    valid::{Capabilities, ValidationFlags, Validator},
};

use crate::{
    Error, ErrorKind, Result,
    ir::{self, types},
};

/// Values for overrides, each under its name or its `@id`. Booleans are 0 and 1.
pub type Values = IndexMap<String, f64>;

/// Replaces the overrides of a module that has one entry point by constants.
///
/// ```wgsl
/// override n = 4; var<workgroup> a: array<f32, n>;     // before
/// const n = 16; var<workgroup> a: array<f32, 16>;      // after, with n = 16
/// ```
///
/// Values for overrides that the module does not have are ignored: they may be another stage's.
pub fn resolve_overrides(module: &mut Module, values: &Values) -> Result<()> {
    if module.overrides.is_empty() {
        return Ok(());
    }
    if module.entry_points.len() != 1 {
        return Err(Error::new(
            ErrorKind::EntryPoint,
            "overrides are resolved for one entry point at a time",
        )
        .note("`ir::extract` copies one into a module of its own"));
    }
    let constants: PipelineConstants = (module.overrides.iter())
        .filter_map(|(_, each)| {
            let (_, &value) = values.iter().find(|(key, _)| is_called(each, key))?;
            Some((naga_key(each)?, value))
        })
        .collect();

    // naga wants this, but only hands it back when there is nothing to do.
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all())
        .validate(module)
        .map_err(|error| Error::from_validation(ErrorKind::InvalidShader, &error))?;
    let (resolved, _) = process_overrides(module, &info, None, &constants)
        .map_err(|error| explain(module, &constants, &error))?;
    let mut resolved = resolved.into_owned();

    // naga leaves the overrides in place, as the lengths of arrays.
    let pending: Vec<_> = (resolved.types.iter())
        .filter_map(|(handle, ty)| Some((handle, with_fixed_length(&resolved, &ty.inner)?)))
        .collect();
    for (handle, inner) in pending {
        types::reshape(&mut resolved, handle, inner);
    }
    *module = ir::extract(&resolved, &resolved.entry_points[0]);
    Ok(())
}

/// Checks that each of `values` is for an override that one of `modules` declares.
pub fn check_known<'a>(
    values: &Values,
    modules: impl Iterator<Item = &'a Module> + Clone,
) -> Result<()> {
    let declared =
        || modules.clone().flat_map(|module| module.overrides.iter().map(|(_, each)| each));
    let Some(unknown) = values.keys().find(|key| !declared().any(|each| is_called(each, key)))
    else {
        return Ok(());
    };
    let names: IndexSet<_> =
        declared().filter_map(|each| each.name.clone().or_else(|| naga_key(each))).collect();
    let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    Err(Error::new(ErrorKind::Override, format!("there is no override `{unknown}`"))
        .note(format!("the shader has {known}")))
}

/// Whether `key` is the name or the `@id` of `constant`.
pub(crate) fn is_called(constant: &Override, key: &str) -> bool {
    constant.name.as_deref() == Some(key) || constant.id.is_some_and(|id| key.parse() == Ok(id))
}

/// naga knows an override that has an `@id` only by that.
fn naga_key(constant: &Override) -> Option<String> {
    constant.id.map(|id| id.to_string()).or_else(|| constant.name.clone())
}

fn with_fixed_length(module: &Module, inner: &TypeInner) -> Option<TypeInner> {
    let fixed = |size: ArraySize| match (size, size.resolve(module.to_ctx())) {
        (ArraySize::Pending(_), Ok(IndexableLength::Known(length))) => {
            NonZeroU32::new(length).map(ArraySize::Constant)
        }
        _ => None,
    };
    match *inner {
        TypeInner::Array { base, size, stride } => {
            Some(TypeInner::Array { base, size: fixed(size)?, stride })
        }
        TypeInner::BindingArray { base, size } => {
            Some(TypeInner::BindingArray { base, size: fixed(size)? })
        }
        _ => None,
    }
}

fn explain(module: &Module, given: &PipelineConstants, error: &PipelineConstantError) -> Error {
    let name = |constant: &Override| {
        constant.name.clone().or_else(|| naga_key(constant)).unwrap_or_default()
    };
    if let PipelineConstantError::MissingValue(key) = error
        && let Some(handle) = module.overrides.fetch_if(|each| is_called(each, key))
    {
        let name = name(&module.overrides[handle]);
        return Error::new(ErrorKind::Override, format!("the override `{name}` has no value"))
            .label(module.overrides.get_span(handle), "declared without a default")
            .note(format!(
                "give the pipeline one; on the command line, `--override {name}=VALUE`"
            ));
    }
    let explained = match error {
        PipelineConstantError::ValidationError(cause) => {
            Error::from_validation(ErrorKind::Override, cause)
        }
        other => Error::from_cause(ErrorKind::Override, other),
    };
    module.overrides.iter().fold(explained, |explained, (handle, each)| {
        match naga_key(each).and_then(|key| given.get(&key)) {
            Some(value) => explained
                .label(module.overrides.get_span(handle), format!("given the value {value}")),
            None => explained,
        }
    })
}
