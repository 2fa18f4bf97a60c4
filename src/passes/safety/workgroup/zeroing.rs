//! The code that zeroes workgroup variables, with their elements shared out among the invocations.

use std::collections::BTreeMap;

use naga::{
    ArraySize, Barrier, BinaryOperator, Binding, BuiltIn, Expression, FunctionArgument, Handle,
    Module, Scalar, Statement, Type, TypeInner,
};

use crate::{
    ir::{Builder, Global, Value, types},
    passes::safety::UnsignedDivision,
};

/// Has the entry point at `index` start by zeroing `variables`.
pub(in crate::passes::safety) fn zero(
    module: &mut Module,
    index: usize,
    variables: &[Global],
    division: UnsignedDivision,
) {
    let invocations = super::invocations(&module.entry_points[index]);
    let mut by_count = BTreeMap::<u32, Vec<Leaf>>::new();
    for &variable in variables {
        let ty = module.global_variables[variable].ty;
        leaves(module, ty, &mut Vec::new(), &mut |path, ty| {
            let leaf = Leaf { variable, path: path.to_vec(), ty };
            by_count.entry(leaf.count()).or_default().push(leaf);
        });
    }

    let mut function = std::mem::take(&mut module.entry_points[index].function);
    let rest = std::mem::take(&mut function.body);
    let b = Builder::new(module, function);
    let lane = local_invocation_index(&b);
    let zero_all = |invocations| {
        for (&count, leaves) in &by_count {
            share_out(&b, count, lane, invocations, |element| {
                leaves.iter().for_each(|leaf| leaf.zero(&b, element, division));
            });
        }
    };
    match invocations {
        Some(invocations) => zero_all(invocations),
        None => b.if_then(b.equal(lane, 0_u32), || zero_all(1)),
    }
    b.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
    let mut function = b.finish();
    function.body.extend_block(rest);
    module.entry_points[index].function = function;
}

#[derive(Clone, Copy)]
enum Step {
    Member(u32),
    /// Into an array of this length.
    Element(u32),
}

/// A scalar, vector, matrix or atomic in a variable, once for each element of the arrays around it.
struct Leaf {
    variable: Global,
    path: Vec<Step>,
    ty: Handle<Type>,
}

fn leaves(
    module: &Module,
    ty: Handle<Type>,
    path: &mut Vec<Step>,
    visit: &mut dyn FnMut(&[Step], Handle<Type>),
) {
    let mut descend = |step, ty| {
        path.push(step);
        leaves(module, ty, path, visit);
        path.pop();
    };
    match module.types[ty].inner {
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            descend(Step::Element(length.get()), base);
        }
        TypeInner::Struct { ref members, .. } => {
            (0..).zip(members).for_each(|(index, member)| descend(Step::Member(index), member.ty));
        }
        _ => visit(path, ty),
    }
}

impl Leaf {
    /// It cannot overflow: naga keeps the size of a type below 2³¹ bytes.
    fn count(&self) -> u32 {
        let length = |step: &Step| if let Step::Element(length) = *step { length } else { 1 };
        self.path.iter().map(length).product()
    }

    /// Stores zero to the instance with the number `element`.
    fn zero(&self, b: &Builder<'_>, element: Value, division: UnsignedDivision) {
        let (mut pointer, total) = (b.global(self.variable), self.count());
        let mut inside = total;
        for &step in &self.path {
            pointer = match step {
                Step::Member(index) => b.field(pointer, index),
                Step::Element(1) => b.field(pointer, 0),
                Step::Element(length) => {
                    let is_outermost = inside == total;
                    inside /= length;
                    let mut index =
                        division.by_constant(b, BinaryOperator::Divide, element, inside);
                    if !is_outermost {
                        index = division.by_constant(b, BinaryOperator::Modulo, index, length);
                    }
                    if division == UnsignedDivision::Miscompiled
                        && !total.is_power_of_two()
                        && total != length
                    {
                        index = b.min(index, length - 1);
                    }
                    b.element(pointer, index)
                }
            };
        }
        let ty = match b.inspect(|module, _| module.types[self.ty].inner.clone()) {
            TypeInner::Atomic(scalar) => b.ty(TypeInner::Scalar(scalar)),
            _ => self.ty,
        };
        b.store(pointer, b.zero(ty));
    }
}

/// Runs `visit` for each number below `count`, in one of the invocations.
fn share_out(b: &Builder<'_>, count: u32, lane: Value, invocations: u32, visit: impl Fn(Value)) {
    let visit_if_below = |element| match count % invocations {
        0 => visit(element),
        _ => b.if_then(b.less(element, count), || visit(element)),
    };
    if count <= invocations {
        return visit_if_below(lane);
    }
    // All invocations loop alike, a constant number of times, so a compiler can unroll it.
    let first = b.local("first_zeroed", b.ty(TypeInner::Scalar(Scalar::U32)));
    let body = b.block(|| visit_if_below(b.add(b.load(first), lane)));
    let mut break_if = None;
    let continuing = b.block(|| {
        let next = b.add(b.load(first), invocations);
        b.store(first, next);
        break_if = Some(b.greater_equal(next, count));
    });
    b.push(Statement::Loop { body, continuing, break_if });
}

/// The entry point's `local_invocation_index`, which is added if it has none.
fn local_invocation_index(b: &Builder<'_>) -> Value {
    let binding = Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex));
    let found = b.inspect(|module, function| {
        (0..).zip(&function.arguments).find_map(|(position, argument)| {
            let members = types::members(&module.types[argument.ty].inner);
            let member = members.iter().position(|member| member.binding == binding);
            (argument.binding == binding || member.is_some()).then_some((position, member))
        })
    });
    let Some((position, member)) = found else {
        let (name, ty) = (Some("local_index".to_owned()), b.ty(TypeInner::Scalar(Scalar::U32)));
        return b.argument(FunctionArgument { name, ty, binding });
    };
    let argument = b.append(Expression::FunctionArgument(position));
    member.map_or(argument, |member| b.field(argument, member as u32))
}
