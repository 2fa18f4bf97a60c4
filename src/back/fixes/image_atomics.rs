//! Image atomics that naga writes wrongly become intrinsics: in SPIR-V those on a texture of a
//! binding array, and in MSL those on a texture array, whose layer it leaves out.

use naga::{AtomicFunction, Expression, Function, Module, Scalar, Statement, TypeInner};

use crate::{
    intrinsics::{self, ImageAtomic, Intrinsic},
    ir::{Builder, Rules, Value, types, walk},
};

type Filter = fn(&Function, &Statement) -> bool;

/// For SPIR-V.
pub(in crate::back) fn replace_on_binding_arrays(module: &mut Module) {
    if types::has_binding_array(module) {
        replace(module, is_on_element);
    }
}

/// For MSL.
pub(in crate::back) fn replace_on_texture_arrays(module: &mut Module) {
    replace(module, |_, each| matches!(each, Statement::ImageAtomic { array_index: Some(_), .. }));
}

/// Leaves those of 64 bits, which have no intrinsic.
fn replace(module: &mut Module, filter: Filter) {
    let applies = |_: &Module, function: &Function| {
        walk::statements(&function.body).any(|each| filter(function, each))
    };
    intrinsics::rewrite_where(module, applies, &mut Replace(filter));
}

pub(in crate::back) fn is_on_element(function: &Function, statement: &Statement) -> bool {
    matches!(*statement, Statement::ImageAtomic { image, .. }
        if !matches!(function.expressions[image], Expression::GlobalVariable(_)))
}

struct Replace(Filter);

impl Rules for Replace {
    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        if let Statement::ImageAtomic { image, coordinate, array_index, fun, value } = statement
            && b.inspect(|_, function| self.0(function, &statement))
            && let Some(TypeInner::Scalar(scalar)) = b.shape_of(value)
            && let Some(atomic) = atomic(fun, scalar)
        {
            let texel = [coordinate].into_iter().chain(array_index);
            let texel = texel.map(|each| b.convert(each, Scalar::I32));
            let arguments: Vec<_> = [image].into_iter().chain(texel).chain([value]).collect();
            intrinsics::call(b, Intrinsic::ImageAtomic(atomic), &arguments);
        } else {
            b.push(statement);
        }
        None
    }
}

fn atomic(function: AtomicFunction, scalar: Scalar) -> Option<ImageAtomic> {
    Some(match (function, scalar) {
        (AtomicFunction::Add, _) => ImageAtomic::Add,
        (AtomicFunction::And, _) => ImageAtomic::And,
        (AtomicFunction::InclusiveOr, _) => ImageAtomic::Or,
        (AtomicFunction::ExclusiveOr, _) => ImageAtomic::Xor,
        (AtomicFunction::Min, Scalar::I32) => ImageAtomic::SignedMin,
        (AtomicFunction::Max, Scalar::I32) => ImageAtomic::SignedMax,
        (AtomicFunction::Min, Scalar::U32) => ImageAtomic::UnsignedMin,
        (AtomicFunction::Max, Scalar::U32) => ImageAtomic::UnsignedMax,
        _ => return None,
    })
}
