//! What WGSL cannot express, or naga's writer cannot write.

use naga::{
    Binding, BuiltIn, ImageClass, ImageDimension, Module, Span, TypeInner, common::wgsl::TryToWgsl,
};

use crate::{
    Error, ErrorKind, Result,
    back::{SLANG_IDS, memory_barriers},
    ir,
    stage::{Interface, builtin_name, has_interface},
};

/// Refuses the first such thing, at its place in the source.
pub(super) fn check(module: &Module) -> Result<()> {
    check_builtins(module)?;
    check_textures(module)?;
    if let Some(span) = memory_barriers::find_unpaired(module) {
        return Err(refusal(memory_barriers::WHAT, span, memory_barriers::WAY_OUT));
    }
    let is_query = |ty| matches!(module.types[ty].inner, TypeInner::RayQuery { .. });
    let mut variables = ir::functions(module).flat_map(|(_, function)| {
        let locals = &function.local_variables;
        locals.iter().map(|(handle, variable)| (variable.ty, locals.get_span(handle)))
    });
    match variables.find(|&(ty, _)| is_query(ty)) {
        Some((_, span)) => Err(refusal("a ray query", span, "compile it to SPIR-V or MSL")),
        None => Ok(()),
    }
}

fn check_builtins(module: &Module) -> Result<()> {
    let entry_point = &module.entry_points[0];
    if !has_interface(entry_point.stage) {
        return Ok(());
    }
    let Interface { inputs, outputs, .. } = Interface::of(module, entry_point)?;
    for leaf in inputs.iter().chain(&outputs) {
        let Binding::BuiltIn(builtin) = leaf.binding else { continue };
        let way_out = match builtin {
            _ if builtin.try_to_wgsl().is_some() => continue,
            BuiltIn::PointSize => {
                "WebGPU's points are one pixel: remove the output, or give the pipeline a topology \
                 other than `point-list`"
            }
            BuiltIn::PointCoord => "WebGPU's points are one pixel: draw quads instead",
            BuiltIn::CullDistance => "have the pipeline emulate clip and cull distances",
            _ => "pass the value in a uniform or in the immediates",
        };
        let message = format!("WGSL has no builtin `{}`", builtin_name(builtin));
        let error = Error::new(ErrorKind::Unsupported, message)
            .label(leaf.place(), "declared here")
            .note(way_out);
        let is_base = matches!(builtin, BuiltIn::BaseVertex | BuiltIn::BaseInstance);
        return Err(if is_base { error.note(SLANG_IDS) } else { error });
    }
    Ok(())
}

fn check_textures(module: &Module) -> Result<()> {
    for (handle, variable) in module.global_variables.iter() {
        let ty = ir::types::resource_type(&module.types, variable);
        let TypeInner::Image { dim, arrayed, class } = *ty else { continue };
        let what = match (dim, class) {
            _ if arrayed && class.is_multisampled() => "an array of multisampled layers",
            (ImageDimension::D1, _) if arrayed => "an array of 1D layers",
            (ImageDimension::D1 | ImageDimension::D3, ImageClass::Depth { .. }) => {
                "a 1D or 3D depth texture"
            }
            (ImageDimension::Cube, ImageClass::Storage { .. }) => "a cube as a storage texture",
            _ => continue,
        };
        let span = module.global_variables.get_span(handle);
        return Err(refusal(what, span, "use a 2D texture, or an array of those"));
    }
    Ok(())
}

fn refusal(what: &str, span: Span, way_out: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("{what} cannot be written as WGSL"))
        .label(span, "here")
        .note(way_out)
}
