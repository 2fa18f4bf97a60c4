//! The placeholder functions, and the parameters of each.

use naga::{
    Expression, Function, FunctionArgument, FunctionResult, ImageDimension, MathFunction, Module,
    SampleLevel, Scalar, Statement, TypeInner, proc::TypeResolution,
};

use super::{Effects, ImageAtomic, Intrinsic, SUFFIX, Sample, TextureTraits};
use crate::ir::{self, Builder, Value};

/// The parameter that `value` can be passed as.
pub(crate) fn parameter(b: &Builder<'_>, value: Value) -> Option<FunctionArgument> {
    let ty = type_of(b, value)?;
    let name = b.inspect(|module, function| match module.types[ty].inner {
        TypeInner::Image { .. } => {
            let global = ir::root_global(function, value).map(|it| &module.global_variables[it]);
            global.map(TextureTraits::of).unwrap_or_default().join("image")
        }
        _ => "operand".to_owned(),
    });
    Some(FunctionArgument { name: Some(name), ty, binding: None })
}

fn type_of(b: &Builder<'_>, value: Value) -> Option<naga::Handle<naga::Type>> {
    Some(match b.type_of(value)? {
        TypeResolution::Handle(ty) => ty,
        TypeResolution::Value(inner) => b.ty(inner),
    })
}

/// The placeholder of `intrinsic`. `None` if those are not its parameters.
pub(crate) fn define(
    module: &mut Module,
    intrinsic: Intrinsic,
    parameters: Vec<FunctionArgument>,
) -> Option<Function> {
    let shape = Shape::of(module, &parameters);
    let name = Some(format!("{}{SUFFIX}", intrinsic.row().name));
    let b = Builder::new(module, Function { name, ..Function::default() });
    let arguments: Vec<_> = parameters.into_iter().map(|each| b.argument(each)).collect();
    let value = match (intrinsic, &arguments[..]) {
        (Intrinsic::TextureFence, [_]) => None,
        (Intrinsic::PreciseTanh, &[x]) => Some(b.math(MathFunction::Tanh, x, &[])),
        (Intrinsic::PreciseAtan2, &[y, x]) => Some(b.math(MathFunction::Atan2, y, &[x])),
        (Intrinsic::VolatileZero, []) => Some(b.value(0_u32)),
        // Unknown to every analysis, and valid only in a fragment stage.
        (Intrinsic::IsHelperInvocation, []) => Some(b.less(b.derivatives(b.value(1.0))[0], 0.0)),
        (Intrinsic::ImageAtomic(atomic), _) => {
            Some(load_texel(&b, AtomicOperands::of(atomic, shape?, &arguments)?))
        }
        (Intrinsic::QueryLevel, &[image, sampler, coordinate]) => {
            let compares = b.shape_of(sampler)? == TypeInner::Sampler { comparison: true };
            let layer = shape?.is_arrayed.then(|| b.value(0));
            let reference = compares.then(|| b.value(0.0));
            let mut texel = sample(&b, intrinsic, [image, sampler, coordinate], layer, reference);
            if b.vector_size_of(texel).is_some() {
                texel = b.field(texel, 0);
            }
            Some(b.vector(Scalar::F32, vec![texel, texel]))
        }
        (Intrinsic::Sample(kind), _) => {
            let it = SampleOperands::of(kind, shape?, &arguments)?;
            let place = [it.image, it.sampler, it.coordinate];
            Some(sample(&b, intrinsic, place, it.layer, it.reference))
        }
        _ => return None,
    };
    let ty = value.and_then(|value| type_of(&b, value));
    b.push(Statement::Return { value });
    Some(Function { result: ty.map(|ty| FunctionResult { ty, binding: None }), ..b.finish() })
}

/// naga allows no atomic on a parameter, so only the table tells that this writes.
fn load_texel(b: &Builder<'_>, operands: AtomicOperands<Value>) -> Value {
    let AtomicOperands { image, coordinate, layer: array_index, .. } = operands;
    let load = Expression::ImageLoad { image, coordinate, array_index, sample: None, level: None };
    b.field(b.append(load), 0)
}

fn sample(
    b: &Builder<'_>,
    intrinsic: Intrinsic,
    [image, sampler, coordinate]: [Value; 3],
    array_index: Option<Value>,
    depth_ref: Option<Value>,
) -> Value {
    let is_implicit = intrinsic.effects() == Effects::TakesDerivatives;
    b.append(Expression::ImageSample {
        image,
        sampler,
        gather: None,
        coordinate,
        array_index,
        offset: None,
        level: if is_implicit { SampleLevel::Auto } else { SampleLevel::Zero },
        depth_ref,
        clamp_to_edge: false,
    })
}

/// The shape of the texture that is a placeholder's first parameter.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) dimension: ImageDimension,
    pub(super) is_arrayed: bool,
}

impl Shape {
    pub(super) fn of(module: &Module, parameters: &[FunctionArgument]) -> Option<Self> {
        match module.types[parameters.first()?.ty].inner {
            TypeInner::Image { dim, arrayed, .. } => {
                Some(Self { dimension: dim, is_arrayed: arrayed })
            }
            _ => None,
        }
    }
}

/// The arguments of [`Intrinsic::ImageAtomic`], in a target's terms.
pub(super) struct AtomicOperands<T> {
    pub(super) image: T,
    pub(super) coordinate: T,
    pub(super) layer: Option<T>,
    pub(super) value: T,
    pub(super) expected: Option<T>,
}

impl<T: Copy> AtomicOperands<T> {
    pub(super) fn of(atomic: ImageAtomic, shape: Shape, arguments: &[T]) -> Option<Self> {
        let rest = &mut arguments.iter().copied();
        Some(Self {
            image: rest.next()?,
            coordinate: rest.next()?,
            layer: next_if(rest, shape.is_arrayed)?,
            value: rest.next()?,
            expected: next_if(rest, atomic == ImageAtomic::CompareExchange)?,
        })
    }
}

/// The arguments of [`Intrinsic::Sample`], in a target's terms.
pub(super) struct SampleOperands<T> {
    pub(super) image: T,
    pub(super) sampler: T,
    pub(super) coordinate: T,
    pub(super) layer: Option<T>,
    pub(super) reference: Option<T>,
    /// The level, the bias or the gradient along x.
    pub(super) level: T,
    pub(super) gradient_y: Option<T>,
    pub(super) lowest_level: Option<T>,
    pub(super) offset: Option<T>,
}

impl<T: Copy> SampleOperands<T> {
    pub(super) fn of(sample: Sample, shape: Shape, arguments: &[T]) -> Option<Self> {
        let rest = &mut arguments.iter().copied();
        Some(Self {
            image: rest.next()?,
            sampler: rest.next()?,
            coordinate: rest.next()?,
            layer: next_if(rest, shape.is_arrayed)?,
            reference: next_if(rest, sample.compares)?,
            level: rest.next()?,
            gradient_y: next_if(rest, sample.level.has_gradients())?,
            lowest_level: next_if(rest, sample.level.is_clamped())?,
            offset: next_if(rest, shape.dimension != ImageDimension::Cube)?,
        })
    }
}

/// `None` if an argument is wanted and missing.
fn next_if<T>(rest: &mut impl Iterator<Item = T>, is_wanted: bool) -> Option<Option<T>> {
    if is_wanted { rest.next().map(Some) } else { Some(None) }
}
