//! The values of one running function.

use naga::{
    AddressSpace, BinaryOperator, Binding, BuiltIn, Expression as E, Function, Handle,
    LocalVariable, MathFunction, Module, Scalar, Type, TypeInner, UnaryOperator,
};

use super::Simulation;
use crate::{
    ir::{self, Global, Value, walk},
    passes::safety::{UnsignedDivision, workgroup::lanes::Lanes},
};

/// Expressions that one question may look into.
const BUDGET: u32 = 48;

pub(super) struct Frame<'a> {
    pub(super) function: &'a Function,
    arguments: Vec<Lanes>,
    /// What each load from a variable gave when it last ran.
    loads: naga::FastHashMap<Value, Lanes>,
    /// One that is missing has its initial value.
    locals: naga::FastHashMap<Handle<LocalVariable>, Lanes>,
}

impl<'a> Frame<'a> {
    pub(super) fn new(function: &'a Function, arguments: Vec<Lanes>) -> Self {
        Self { function, arguments, loads: Default::default(), locals: Default::default() }
    }
}

/// An argument of an entry point whose workgroups have this `size`.
pub(super) fn input(
    module: &Module,
    size: [u32; 3],
    ty: Handle<Type>,
    binding: Option<&Binding>,
) -> Lanes {
    let [x, y, z] = size;
    let each = |number: &dyn Fn(u32) -> u32| Lanes::Each((0..x * y * z).map(number).collect());
    match (binding, &module.types[ty].inner) {
        (Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex)), _) => each(&|lane| lane),
        (Some(Binding::BuiltIn(BuiltIn::LocalInvocationId)), _) => Lanes::Parts(
            [each(&|lane| lane % x), each(&|lane| lane / x % y), each(&|lane| lane / (x * y))]
                .into(),
        ),
        (Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups)), _) => {
            Lanes::Uniform
        }
        (None, TypeInner::Struct { members, .. }) => Lanes::Parts(
            members
                .iter()
                .map(|each| input(module, size, each.ty, each.binding.as_ref()))
                .collect(),
        ),
        _ => Lanes::Unknown,
    }
}

/// A variable that each invocation has its own copy of.
#[derive(Clone, Copy)]
enum Variable {
    Local(Handle<LocalVariable>),
    Private(Global),
}

impl Simulation<'_> {
    fn variable(&self, frame: &Frame<'_>, pointer: Value) -> Option<Variable> {
        match frame.function.expressions[ir::access_root(frame.function, pointer)] {
            E::LocalVariable(local) => Some(Variable::Local(local)),
            E::GlobalVariable(global)
                if self.module.global_variables[global].space == AddressSpace::Private =>
            {
                Some(Variable::Private(global))
            }
            _ => None,
        }
    }

    fn contents(&mut self, frame: &Frame<'_>, variable: Variable) -> Lanes {
        let local = match variable {
            Variable::Private(global) => {
                return self.privates.get(&global).cloned().unwrap_or(Lanes::Unknown);
            }
            Variable::Local(local) => local,
        };
        let LocalVariable { ty, init, .. } = frame.function.local_variables[local];
        match (frame.locals.get(&local), init, &self.module.types[ty].inner) {
            (Some(known), ..) => known.clone(),
            (None, Some(init), _) => self.evaluate(frame, init),
            (None, None, TypeInner::Scalar(Scalar::U32 | Scalar::I32 | Scalar::BOOL)) => {
                Lanes::Same(0)
            }
            (None, None, _) => Lanes::Uniform,
        }
    }

    fn assign(&mut self, frame: &mut Frame<'_>, variable: Variable, value: Lanes) {
        match variable {
            Variable::Local(local) => frame.locals.insert(local, value),
            Variable::Private(global) => self.privates.insert(global, value),
        };
    }

    /// Notes that what `pointer` points at may have become anything.
    pub(super) fn clobber(&mut self, frame: &mut Frame<'_>, pointer: Value) {
        let function = frame.function;
        match (
            self.variable(frame, pointer),
            &function.expressions[ir::access_root(function, pointer)],
        ) {
            (Some(variable), _) => self.assign(frame, variable, Lanes::Unknown),
            (None, &E::FunctionArgument(index)) => {
                let ty = &self.module.types[function.arguments[index as usize].ty].inner;
                if ty.pointer_space() == Some(AddressSpace::Private) {
                    self.privates.clear();
                }
            }
            (None, _) => {}
        }
    }

    /// A store to anything but workgroup memory.
    pub(super) fn store_variable(&mut self, frame: &mut Frame<'_>, pointer: Value, value: Value) {
        match self.variable(frame, pointer) {
            Some(variable) if ir::access_base(frame.function, pointer).is_none() => {
                let new = self.evaluate(frame, value);
                let merged = self.contents(frame, variable).overwritten(new, &self.active);
                self.assign(frame, variable, merged);
            }
            _ => self.clobber(frame, pointer),
        }
    }

    /// Notes what the load `value` gives, if it is from a variable.
    pub(super) fn load_variable(&mut self, frame: &mut Frame<'_>, value: Value, pointer: Value) {
        let Some(variable) = self.variable(frame, pointer) else { return };
        let whole = self.contents(frame, variable);
        let function = frame.function;
        let loaded = match function.expressions[pointer] {
            E::AccessIndex { base, index } if ir::access_base(function, base).is_none() => {
                whole.part(index)
            }
            E::AccessIndex { .. } | E::Access { .. } => Lanes::Unknown,
            _ => whole,
        };
        frame.loads.insert(value, loaded);
    }

    pub(super) fn evaluate(&mut self, frame: &Frame<'_>, value: Value) -> Lanes {
        let mut budget = BUDGET;
        let lanes = self.compute(frame, value, &mut budget);
        self.spend(BUDGET - budget);
        lanes
    }

    fn compute(&self, frame: &Frame<'_>, value: Value, budget: &mut u32) -> Lanes {
        let Some(left) = budget.checked_sub(1) else { return Lanes::Unknown };
        *budget = left;
        let (module, function) = (self.module, frame.function);
        let mut operand = |value| self.compute(frame, value, budget);
        let is_integer = |scalar| matches!(scalar, Some(Scalar::U32 | Scalar::I32));
        match function.expressions[value] {
            E::Literal(_) | E::Constant(_) | E::ZeroValue(_) | E::Override(_) => {
                ir::constant_scalar(module, function, value)
                    .map_or(Lanes::Uniform, Lanes::of_literal)
            }
            E::FunctionArgument(index) => {
                frame.arguments.get(index as usize).cloned().unwrap_or(Lanes::Unknown)
            }
            // A pointer is uniform if its indices are.
            E::GlobalVariable(_) => Lanes::Uniform,
            E::ArrayLength(pointer) => operand(pointer),
            E::Load { pointer } => match ir::root_global(function, pointer) {
                Some(global)
                    if matches!(
                        module.global_variables[global].space,
                        AddressSpace::Uniform | AddressSpace::Immediate
                    ) =>
                {
                    operand(pointer)
                }
                _ => frame.loads.get(&value).cloned().unwrap_or(Lanes::Unknown),
            },
            E::AccessIndex { base, index } => operand(base).part(index),
            E::Compose { ty, ref components } => {
                let parts: Vec<_> = components.iter().map(|&each| operand(each)).collect();
                match module.types[ty].inner {
                    // It is composed of smaller vectors.
                    TypeInner::Vector { size, .. } if size as usize != parts.len() => {
                        Lanes::computed_from(&parts)
                    }
                    _ => Lanes::Parts(parts.into()),
                }
            }
            E::Swizzle { size, vector, pattern } => {
                let vector = operand(vector);
                let components = pattern[..size as usize].iter();
                Lanes::Parts(components.map(|&each| vector.part(each as u32)).collect())
            }
            // Only 32-bit integers and booleans are ever known.
            E::As { expr, target } if is_integer(Some(target)) => operand(expr),
            E::Bitcast { expr, ty } if is_integer(module.types[ty].inner.scalar()) => operand(expr),
            E::Unary { op: UnaryOperator::LogicalNot, expr } => {
                operand(expr).binary(BinaryOperator::Equal, &Lanes::Same(0))
            }
            E::Binary { op, left, right } => {
                let (left, right) = (operand(left), operand(right));
                let is_unreliable = matches!(op, BinaryOperator::Divide | BinaryOperator::Modulo)
                    && self.unsigned_division == UnsignedDivision::Miscompiled
                    && !matches!(right, Lanes::Same(divisor) if divisor.is_power_of_two());
                if is_unreliable {
                    Lanes::computed_from([&left, &right])
                } else {
                    left.binary(op, &right)
                }
            }
            E::Math { fun: MathFunction::Min, arg, arg1: Some(other), .. } => {
                operand(arg).zip(&operand(other), |one, other| Some(one.min(other)))
            }
            ref pure @ (E::Access { .. }
            | E::Splat { .. }
            | E::As { .. }
            | E::Bitcast { .. }
            | E::Unary { .. }
            | E::Select { .. }
            | E::Relational { .. }
            | E::Math { .. }) => {
                let mut operands = Vec::new();
                walk::operands(pure, |each| operands.push(operand(each)));
                Lanes::computed_from(&operands)
            }
            _ => Lanes::Unknown,
        }
    }
}
