//! What Vulkan does not accept or naga's writer cannot write, though the validator allows it.

use naga::{
    AddressSpace, Binding, Expression, GlobalVariable, Handle, Interpolation, MathFunction,
    MemoryDecorations, Module, Scalar, ShaderStage, Type, TypeInner, VectorSize,
};

use crate::{
    Error, ErrorKind, Place, Result,
    ir::{self, TypeCache, types, walk},
    passes::entry_point_io::Interface,
};

/// Refuses the first such thing, at its place in the source.
pub(super) fn check(module: &Module) -> Result<()> {
    check_variables(module)?;
    check_operations(module)?;
    check_large_loads(module)?;
    if types::has_type(module, |ty| ty.scalar() == Some(Scalar::F64)) {
        check_varyings(module)?;
    }
    if types::has_binding_array(module) {
        check_image_atomics(module)?;
    }
    Ok(())
}

fn refuse(what: &str, place: impl Into<Place>, way_out: &str) -> Result<()> {
    Err(Error::new(ErrorKind::Unsupported, format!("{what} cannot be written as SPIR-V"))
        .label(place, "here")
        .note(way_out))
}

fn check_variables(module: &Module) -> Result<()> {
    for (handle, variable) in module.global_variables.iter() {
        let span = module.global_variables.get_span(handle);
        if module.types[variable.ty].inner.is_external_image() {
            return refuse("`texture_external`", span, "bind its planes as `texture_2d<f32>`");
        }
        if is_uniform_array_with_short_columns(module, variable) {
            let what = "a matrix of two rows in a binding array of uniform buffers";
            return refuse(
                what,
                span,
                "make them storage buffers, or store the columns as vectors",
            );
        }
        if variable.memory_decorations != MemoryDecorations::empty()
            && types::has_type(module, |ty| matches!(ty, TypeInner::CooperativeMatrix { .. }))
        {
            let what = "a `@coherent` or `@volatile` buffer beside cooperative matrices";
            return refuse(what, span, "their memory model has neither attribute: use atomics");
        }
    }
    Ok(())
}

fn is_uniform_array_with_short_columns(module: &Module, variable: &GlobalVariable) -> bool {
    variable.space == AddressSpace::Uniform
        && matches!(module.types[variable.ty].inner, TypeInner::BindingArray { .. })
        && has_short_columns(module, variable.ty)
}

fn has_short_columns(module: &Module, ty: Handle<Type>) -> bool {
    (module.types.iter().zip(types::contained(module, [ty]))).any(|((_, ty), inside)| {
        inside && matches!(ty.inner, TypeInner::Matrix { rows: VectorSize::Bi, .. })
    })
}

/// naga converts a uniform value with such matrices element by element, and then gathers an array's
/// elements in one instruction, which has room for 65,532.
fn check_large_loads(module: &Module) -> Result<()> {
    const MOST_BYTES: u32 = 256 << 10;
    let is_too_large =
        |ty| types::size_of(module, ty) > MOST_BYTES && has_short_columns(module, ty);
    let mut variables = module.global_variables.iter();
    if !variables.any(|(_, each)| each.space == AddressSpace::Uniform && is_too_large(each.ty)) {
        return Ok(());
    }
    for (_, function) in ir::functions(module) {
        let mut types = TypeCache::default();
        for (value, expression) in function.expressions.iter() {
            if let Expression::Load { pointer } = *expression
                && let Some(&TypeInner::Pointer { base, space: AddressSpace::Uniform }) =
                    types.inner(module, function, pointer)
                && is_too_large(base)
            {
                let what = "a uniform value of more than 256 KiB with matrices of two rows";
                let span = function.expressions.get_span(value);
                return refuse(what, span, "read only the elements that are needed");
            }
        }
    }
    Ok(())
}

/// Vulkan has these for 32 bits only.
fn check_operations(module: &Module) -> Result<()> {
    use MathFunction as M;
    if !types::has_unusual_widths(module) {
        return Ok(());
    }
    for (_, function) in ir::functions(module) {
        let mut types = TypeCache::default();
        for (value, expression) in function.expressions.iter() {
            let what = match expression {
                Expression::Derivative { .. } => "derivative",
                Expression::Math {
                    fun:
                        M::CountLeadingZeros
                        | M::CountOneBits
                        | M::CountTrailingZeros
                        | M::ExtractBits
                        | M::FirstLeadingBit
                        | M::FirstTrailingBit
                        | M::InsertBits
                        | M::ReverseBits,
                    ..
                } => "bit function",
                _ => continue,
            };
            let scalar = types.inner(module, function, value).and_then(TypeInner::scalar);
            if let Some(Scalar { width: width @ (2 | 8), .. }) = scalar {
                let what = format!("a {}-bit {what}", width * 8);
                return refuse(&what, function.expressions.get_span(value), "work in 32 bits");
            }
        }
    }
    Ok(())
}

fn check_varyings(module: &Module) -> Result<()> {
    let entry_point = &module.entry_points[0];
    if entry_point.stage != ShaderStage::Fragment {
        return Ok(());
    }
    for leaf in Interface::of(module, entry_point)?.inputs {
        if let Binding::Location { interpolation, .. } = leaf.binding
            && leaf.ty.scalar == Scalar::F64
            && matches!(interpolation, Some(Interpolation::Perspective | Interpolation::Linear))
        {
            return refuse("an interpolated `f64`", leaf.place(), "make it flat, or an `f32`");
        }
    }
    Ok(())
}

fn check_image_atomics(module: &Module) -> Result<()> {
    let on_element = walk::find_statement(module, crate::back::fixes::image_atomics::is_on_element);
    on_element.map_or(Ok(()), |span| {
        let what = "a 64-bit atomic on a texture of a binding array";
        refuse(what, span, "give the texture a binding of its own")
    })
}
