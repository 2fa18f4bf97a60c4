//! Giving overrides their values.

mod builtins;
mod folding;
pub(crate) mod let_values;
mod open;
pub(crate) mod scalars;
mod short_circuit;

use std::num::NonZeroU32;

use indexmap::{IndexMap, IndexSet};
use naga::{
    ArraySize, Constant, Expression, Handle, Literal, Module, Override, Scalar, TypeInner,
    valid::{Capabilities, ValidationFlags, Validator},
};

use crate::{
    Error, ErrorKind, Result,
    ir::{self, Value, types},
};
use folding::{Folder, Setting};

/// Values for overrides, each under its name or its `@id`. Booleans are 0 and 1.
pub type Values = IndexMap<String, f64>;

/// Replaces the overrides of a module that has one entry point by constants.
///
/// ```wgsl
/// override n = 4; var<workgroup> a: array<f32, n>;     // before
/// const n = 16; var<workgroup> a: array<f32, 16>;      // after, with n = 16
/// ```
///
/// Override expressions are evaluated as WGSL says: `&&` and `||` short-circuit, and what is
/// computed from a `let` is left to run time.
///
/// Values for overrides that the module does not have are ignored: they may be another stage's.
pub fn resolve_overrides(module: &mut Module, values: &Values) -> Result<()> {
    resolve(module, values, |module| vec![false; module.overrides.len()])
}

/// Like [`resolve_overrides`], but an override that has no value among `values` stays open, unless
/// a size depends on it. Each open one has an id afterwards, which is unique in the whole `shader`.
pub(crate) fn resolve_given_overrides(
    module: &mut Module,
    shader: &Module,
    values: &Values,
) -> Result<()> {
    resolve(module, values, |module| open::choose(module, values))?;
    open::assign_ids(module, shader);
    Ok(())
}

/// `choose_open` tells for each override, by its index, whether it stays.
fn resolve(
    module: &mut Module,
    values: &Values,
    choose_open: impl FnOnce(&Module) -> Vec<bool>,
) -> Result<()> {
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
    let mut resolved = ir::extract(module, &module.entry_points[0]);
    let is_open = choose_open(&resolved);
    if !is_open.contains(&false) {
        return Ok(());
    }
    let setting = |(handle, constant): (_, &Override)| match values
        .iter()
        .filter(|(key, _)| is_called(constant, key))
        // An id sorts before a name, and wins.
        .min_by_key(|(key, _)| *key)
    {
        Some((key, &value)) => literal(&resolved, handle, key, value).map(Setting::Given),
        None if is_open[handle.index()] => Ok(Setting::Open),
        None if constant.init.is_some() => Ok(Setting::Default),
        None => Err(missing(&resolved, handle)),
    };
    let settings: Vec<_> = resolved.overrides.iter().map(setting).collect::<Result<_>>()?;
    substitute(&mut Folder::new(&mut resolved, &settings))?;
    let_values::keep_at_run_time(&mut resolved);

    // A value can make an index or a divisor invalid, or an array too large.
    let resolved = ir::extract(&resolved, &resolved.entry_points[0]);
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&resolved).map_err(
        |cause| {
            Error::new(
                ErrorKind::Override,
                "the shader is not valid with these values of its overrides",
            )
            .caused_by(&cause)
        },
    )?;
    *module = resolved;
    Ok(())
}

/// Leaves nothing that refers to an override, unless that is open.
fn substitute(folder: &mut Folder<'_>) -> Result<()> {
    let mut named = Vec::new();
    for (handle, Override { name, ty, init, .. }, span) in folder.module.overrides.clone().drain() {
        if folder.is_open(handle) {
            let default = init.map(|init| folder.at_module_scope(init)).transpose()?;
            folder.module.overrides[handle].init = default;
            named.push(None);
        } else {
            let init = folder.value_of(handle)?;
            named.push(Some(folder.module.constants.append(Constant { name, ty, init }, span)));
        }
    }
    for id in ir::functions(folder.module).map(|(id, _)| id).collect::<Vec<_>>() {
        folder.fold_function(id, &named)?;
    }

    let initialized = folder
        .module
        .global_variables
        .iter()
        .filter_map(|(handle, global)| Some((handle, global.init?)));
    for (handle, init) in initialized.collect::<Vec<_>>() {
        folder.module.global_variables[handle].init = Some(folder.at_module_scope(init)?);
    }

    let pending = folder.module.types.iter().filter_map(|(handle, ty)| match ty.inner {
        TypeInner::Array { size: ArraySize::Pending(length), .. }
        | TypeInner::BindingArray { size: ArraySize::Pending(length), .. } => {
            Some((handle, ty.inner.clone(), length))
        }
        _ => None,
    });
    for (handle, mut inner, length) in pending.collect::<Vec<_>>() {
        if let TypeInner::Array { size, .. } | TypeInner::BindingArray { size, .. } = &mut inner {
            let span = folder.module.overrides.get_span(length);
            *size = ArraySize::Constant(positive(
                folder.module,
                folder.value_of(length)?,
                span,
                "the length of an array",
            )?);
        }
        types::reshape(folder.module, handle, inner);
    }

    let mut entry_points = std::mem::take(&mut folder.module.entry_points);
    for entry_point in &mut entry_points {
        let sizes = entry_point
            .workgroup_size
            .iter_mut()
            .zip(entry_point.workgroup_size_overrides.take().unwrap_or_default());
        let mesh_counts = entry_point.mesh_info.iter_mut().flat_map(|mesh| {
            [
                (&mut mesh.max_vertices, mesh.max_vertices_override.take()),
                (&mut mesh.max_primitives, mesh.max_primitives_override.take()),
            ]
        });
        for (number, value) in
            sizes.chain(mesh_counts).filter_map(|(number, value)| Some((number, value?)))
        {
            let span = folder.module.global_expressions.get_span(value);
            *number = positive(
                folder.module,
                folder.at_module_scope(value)?,
                span,
                "the size of a workgroup or a mesh",
            )?
            .get();
        }
    }
    folder.module.entry_points = entry_points;
    Ok(())
}

/// The number in a folded expression at module scope.
fn positive(module: &Module, mut value: Value, span: naga::Span, what: &str) -> Result<NonZeroU32> {
    while let Expression::Constant(constant) = module.global_expressions[value] {
        value = module.constants[constant].init;
    }
    let number = match module.global_expressions[value] {
        Expression::Literal(Literal::U32(number)) => number.into(),
        Expression::Literal(Literal::I32(number)) => number.into(),
        _ => 0_i64,
    };
    u32::try_from(number).ok().and_then(NonZeroU32::new).ok_or_else(|| {
        Error::new(ErrorKind::Override, format!("{what} must be positive, but is {number}"))
            .label(span, "given here")
    })
}

/// `value`, converted as WebGPU does: a fraction is cut off, and what does not fit is refused.
pub(crate) fn literal(
    module: &Module,
    handle: Handle<Override>,
    key: &str,
    value: f64,
) -> Result<Literal> {
    let whole = Some(value as i64).filter(|_| value.is_finite());
    let literal = match module.types[module.overrides[handle].ty].inner.scalar() {
        Some(Scalar::BOOL) => Some(Literal::Bool(value != 0.0 && !value.is_nan())),
        Some(Scalar::I16) => whole.and_then(|whole| whole.try_into().ok()).map(Literal::I16),
        Some(Scalar::U16) => whole.and_then(|whole| whole.try_into().ok()).map(Literal::U16),
        Some(Scalar::I32) => whole.and_then(|whole| whole.try_into().ok()).map(Literal::I32),
        Some(Scalar::U32) => whole.and_then(|whole| whole.try_into().ok()).map(Literal::U32),
        Some(Scalar::F16) => {
            Some(half::f16::from_f64(value)).filter(|value| value.is_finite()).map(Literal::F16)
        }
        Some(Scalar::F32) => Some(value as f32).filter(|value| value.is_finite()).map(Literal::F32),
        _ => value.is_finite().then_some(Literal::F64(value)),
    };
    literal.ok_or_else(|| {
        Error::new(ErrorKind::Override, format!("{value} is out of range for the override `{key}`"))
            .label(module.overrides.get_span(handle), "declared here")
    })
}

fn missing(module: &Module, handle: Handle<Override>) -> Error {
    let name = name(&module.overrides[handle]).unwrap_or_default();
    Error::new(ErrorKind::Override, format!("the override `{name}` has no value"))
        .label(module.overrides.get_span(handle), "declared without a default")
        .note(format!("give the pipeline one; on the command line, `--override {name}=VALUE`"))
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
    let names: IndexSet<_> = declared().filter_map(name).collect();
    let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    Err(Error::new(ErrorKind::Override, format!("there is no override `{unknown}`"))
        .note(format!("the shader has {known}")))
}

/// Whether `key` is the name or the `@id` of `constant`.
pub(crate) fn is_called(constant: &Override, key: &str) -> bool {
    constant.name.as_deref() == Some(key) || constant.id.is_some_and(|id| key.parse() == Ok(id))
}

fn name(constant: &Override) -> Option<String> {
    constant.name.clone().or_else(|| constant.id.map(|id| id.to_string()))
}

/// What becomes of the overrides that the pipeline gives no value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unset {
    /// They get their defaults.
    Default,
    /// They stay open, unless a size depends on them.
    Open,
}
