//! Lays out the runtime parameters' struct so that wgpu accepts it, and reads it at the right bytes.

use naga::{AddressSpace, Expression, Module, ResourceBinding, Span, Type, TypeInner};
use wgpu_types::Backend;

use super::additions::UNIFORM_GRANULARITY;
use crate::{
    Error, ErrorKind, Reflection, Result,
    back::fixes::padding::{Gaps, pad_buffers},
    ir::{self, Global, types},
    passes::parameters::Placement,
    reflection::Parameters,
};

/// Adapts one stage to `backend`.
pub(super) fn adapt(
    module: &mut Module,
    placement: Option<Placement>,
    backend: Backend,
) -> Result<()> {
    if backend != Backend::Gl {
        if let Some(Placement::Immediates { offset }) = placement {
            drop_filler(module, offset);
        }
        return Ok(());
    }
    // naga's GLSL has no member offsets, in any buffer.
    pad_buffers(module, |_| Some(Gaps::Explicit))?;
    if let Some(Placement::Uniform { group, binding }) = placement {
        let at = Some(ResourceBinding { group, binding });
        if let Some(variable) = module.global_variables.fetch_if(|each| each.binding == at) {
            edit_struct(module, variable, |_, span| {
                *span = span.next_multiple_of(UNIFORM_GRANULARITY);
            });
        }
    }
    Ok(())
}

/// Refuses parameters behind immediates that no stage has, where that gap needs padding members.
/// wgpu would refuse each draw for which the caller has not set those too.
pub(super) fn check_gap(
    modules: &[&Module],
    reflection: &Reflection,
    backend: Backend,
) -> Result<()> {
    let Some(Parameters { placement: Placement::Immediates { offset }, .. }) =
        reflection.parameters
    else {
        return Ok(());
    };
    let own = modules.iter().map(|module| own_size(module, offset)).max().unwrap_or(0);
    if own.next_multiple_of(4) >= offset || !matches!(backend, Backend::Gl | Backend::BrowserWebGpu)
    {
        return Ok(());
    }
    let message = format!(
        "the runtime parameters start at byte {offset} of the immediates, and the shaders' own end \
         at byte {own}"
    );
    Err(Error::new(ErrorKind::Unsupported, message)
        .note(format!("the backend `{backend}` can have no gap between them"))
        .note(format!("set `immediate_size` to {own}, or keep the parameters in a uniform buffer")))
}

/// The bytes of the shader's own immediates, which end at `offset` or before.
fn own_size(module: &Module, offset: u32) -> u32 {
    let Some(variable) = immediates(module) else { return 0 };
    let ty = module.global_variables[variable].ty;
    match &module.types[ty].inner {
        TypeInner::Struct { members, span } if *span > offset => {
            let own = members.first().filter(|_| !has_filler(module, variable, offset));
            own.filter(|own| own.offset < offset).map_or(0, |own| types::size_of(module, own.ty))
        }
        _ => types::size_of(module, ty),
    }
}

fn immediates(module: &Module) -> Option<Global> {
    module.global_variables.fetch_if(|each| each.space == AddressSpace::Immediate)
}

/// Whether `variable` holds the parameters at `offset`, behind a member that nothing reads.
fn has_filler(module: &Module, variable: Global, offset: u32) -> bool {
    let ty = module.global_variables[variable].ty;
    let reads_first = |function: &naga::Function| {
        function.expressions.iter().any(|(_, each)| {
            matches!(*each, Expression::AccessIndex { base, index: 0 }
                if function.expressions[base] == Expression::GlobalVariable(variable))
        })
    };
    offset > 0
        && types::size_of(module, ty) > offset
        && !ir::functions(module).any(|(_, function)| reads_first(function))
}

/// wgpu refuses a draw unless every member of the immediates has been set, a filler too.
fn drop_filler(module: &mut Module, offset: u32) {
    let Some(variable) = immediates(module).filter(|&each| has_filler(module, each, offset)) else {
        return;
    };
    edit_struct(module, variable, |members, _| _ = members.remove(0));
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter_mut().map(|each| &mut each.function)) {
        let expressions = &mut function.expressions;
        let is_variable: Vec<_> = (expressions.iter())
            .map(|(_, each)| *each == Expression::GlobalVariable(variable))
            .collect();
        for (_, expression) in expressions.iter_mut() {
            if let Expression::AccessIndex { base, index } = expression
                && is_variable[base.index()]
            {
                *index -= 1;
            }
        }
    }
}

/// Gives `variable`, which is only read member by member, an edited copy of its struct.
fn edit_struct(
    module: &mut Module,
    variable: Global,
    edit: impl FnOnce(&mut Vec<naga::StructMember>, &mut u32),
) {
    let Type { name, mut inner } = module.types[module.global_variables[variable].ty].clone();
    if let TypeInner::Struct { members, span } = &mut inner {
        edit(members, span);
    }
    module.global_variables[variable].ty =
        module.types.insert(Type { name, inner }, Span::UNDEFINED);
}
