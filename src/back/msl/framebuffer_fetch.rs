//! Reads subpass inputs from the color attachments, and not from textures.

use naga::{
    AddressSpace, ArraySize, Binding, Expression, Function, ImageClass, ImageQuery, Module, Scalar,
    ShaderStage, Statement, TypeInner, VectorSize,
};

use super::{entry_point::Initializer, support::COLOR_ATTACHMENTS};
use crate::{
    Error, ErrorKind, Reflection, Result,
    ir::{self, Builder, Global, Rules, Value, types, walk},
    reflection::ColorInput,
};

/// Moves the subpass inputs from the fragment stage's resources to its color inputs.
pub(super) fn plan(reflection: &mut Reflection) {
    let mut stages = reflection.stages.iter_mut();
    let Some(stage) = stages.find(|each| each.stage == ShaderStage::Fragment) else { return };
    for input in reflection.input_attachments.drain(..) {
        stage.resources.retain(|resource| resource.resource_binding() != input.texture());
        let input = ColorInput { index: input.index, group: input.group, binding: input.binding };
        stage.metal.get_or_insert_default().color_inputs.push(input);
    }
}

/// Replaces the texture of each of the `inputs` by a private variable, and adds what the entry point
/// must put there to `initializers`.
///
/// ```wgsl
/// var albedo: texture_2d<f32>;   color = textureLoad(albedo, pixel, 0);   // before
/// var<private> albedo: vec4f;    color = albedo;                          // after
/// ```
pub(super) fn lower(
    module: &mut Module,
    inputs: &[ColorInput],
    initializers: &mut Vec<(Global, Initializer)>,
) -> Result<()> {
    let mut fetched = Vec::new();
    let mut texels = [None; COLOR_ATTACHMENTS as usize];
    for &ColorInput { index: first, group, binding } in inputs {
        let at = Some(naga::ResourceBinding { group, binding });
        let Some(global) = module.global_variables.fetch_if(|each| each.binding == at) else {
            continue;
        };
        let span = module.global_variables.get_span(global);
        let refuse = |what: &str| {
            let message =
                format!("framebuffer fetch cannot read subpass input {first}, which {what}");
            Err(Error::new(ErrorKind::Unsupported, message)
                .label(span, "declared here")
                .note("without framebuffer fetch it is bound as a texture"))
        };
        let variable = &module.global_variables[global];
        let count = match module.types[variable.ty].inner {
            TypeInner::BindingArray { size: ArraySize::Constant(count), .. } => Some(count),
            TypeInner::BindingArray { .. } => return refuse("is an array with no length"),
            _ => None,
        };
        let TypeInner::Image { class: ImageClass::Sampled { kind, multi: false }, .. } =
            *types::resource_type(&module.types, variable)
        else {
            return refuse("is multisampled");
        };
        let attachments = texels.get_mut(first as usize..);
        let Some(attachments) = attachments
            .and_then(|rest| rest.get_mut(..count.map_or(1, |count| count.get() as usize)))
        else {
            return refuse("is past Metal's 8 color attachments");
        };
        if attachments.iter_mut().any(|texel| *texel.get_or_insert(kind) != kind) {
            return refuse("is declared with two types");
        }
        let entry_point = &module.entry_points[0].function;
        let mut outputs = (first..first + count.map_or(1, u32::from))
            .filter_map(|index| output_type(module, entry_point, index));
        if outputs.any(|(_, scalar)| scalar.kind != kind) {
            return refuse("has another base type than the output to that color attachment");
        }
        if ir::functions(module).any(|(_, function)| passes_on(function, global)) {
            return refuse("is passed to a function");
        }

        let texel = types::numeric(Scalar { kind, width: 4 }, Some(VectorSize::Quad));
        let texel = types::intern(module, texel);
        let ty = count.map_or(texel, |_| types::array(module, texel, count));
        let variable = &mut module.global_variables[global];
        (variable.space, variable.binding, variable.ty) = (AddressSpace::Private, None, ty);
        initializers.push((global, Initializer::Color { first, count: count.map(u32::from) }));
        fetched.push(global);
    }
    let uses_one = |_: &Module, function: &Function| {
        let is_one = |each: &_| matches!(each, Expression::GlobalVariable(global) if fetched.contains(global));
        function.expressions.fetch_if(is_one).is_some()
    };
    ir::rewrite_where(module, uses_one, &mut Fetch(&fetched));
    Ok(())
}

/// The type that `entry_point` writes to a color attachment. Metal wants it read as that type too.
pub(super) fn output_type(
    module: &Module,
    entry_point: &Function,
    attachment: u32,
) -> Option<(Option<VectorSize>, Scalar)> {
    let result = entry_point.result.as_ref()?;
    let members = types::members(&module.types[result.ty].inner).iter();
    let (ty, _) = members.map(|it| (it.ty, &it.binding)).chain([(result.ty, &result.binding)]).find(
        |(_, binding)| matches!(binding, Some(Binding::Location { location, .. }) if *location == attachment),
    )?;
    module.types[ty].inner.vector_size_and_scalar()
}

fn passes_on(function: &Function, global: Global) -> bool {
    walk::statements(&function.body).any(|statement| {
        matches!(statement, Statement::Call { arguments, .. }
            if arguments.iter().any(|&each| ir::root_global(function, each) == Some(global)))
    })
}

struct Fetch<'a>(&'a [Global]);

impl Rules for Fetch<'_> {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        let is_fetched = |image| {
            let root = b.inspect(|_, function| ir::root_global(function, image));
            root.is_some_and(|global| self.0.contains(&global))
        };
        match expression {
            Expression::ImageLoad { image, .. } if is_fetched(image) => b.load(image),
            // Only the bounds checks of those loads ask.
            Expression::ImageQuery { image, query } if is_fetched(image) => {
                b.splat(matches!(query, ImageQuery::Size { .. }).then_some(VectorSize::Bi), 1_u32)
            }
            other => b.append(other),
        }
    }
}
