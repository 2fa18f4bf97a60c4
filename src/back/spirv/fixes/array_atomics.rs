//! naga writes invalid code for an atomic on a texture of a binding array. An intrinsic does it.

use naga::{AtomicFunction, Expression, Function, Module, Scalar, Statement, TypeInner};

use crate::{
    intrinsics::{self, ImageAtomic, Intrinsic},
    ir::{Builder, Rules, Value, types, walk},
};

pub(in crate::back::spirv) fn replace(module: &mut Module) {
    if types::has_binding_array(module) {
        let applies = |_: &Module, function: &Function| {
            walk::statements(&function.body).any(|each| is_on_element(function, each))
        };
        intrinsics::rewrite_where(module, applies, &mut Replace);
    }
}

pub(in crate::back::spirv) fn is_on_element(function: &Function, statement: &Statement) -> bool {
    matches!(*statement, Statement::ImageAtomic { image, .. }
        if !matches!(function.expressions[image], Expression::GlobalVariable(_)))
}

struct Replace;

impl Rules for Replace {
    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        if let Statement::ImageAtomic { image, coordinate, array_index, fun, value } = statement
            && b.inspect(|_, function| is_on_element(function, &statement))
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
