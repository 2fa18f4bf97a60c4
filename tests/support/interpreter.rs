//! Runs the integer part of naga's IR on the CPU, and notices every index that is out of bounds.

use std::collections::HashSet;

use naga_pipeline::naga::{
    AddressSpace, ArraySize, BinaryOperator as Op, Expression as E, Function, GlobalVariable,
    Handle, Literal, MathFunction, Module, RelationalFunction, Scalar, Statement as S, SwitchValue,
    Type, TypeInner, UnaryOperator,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    Bool(bool),
    U32(u32),
    I32(i32),
    Parts(Vec<Datum>),
    /// A cell of memory, and the indices into it.
    Pointer(usize, Vec<usize>),
}

/// What happens at an index that is out of bounds.
#[derive(Clone, Copy, PartialEq)]
pub enum Strays {
    Fail,
    /// It is clamped, as robustness promises: the reference to compare a guarded module with.
    Clamp,
}

#[derive(Debug, PartialEq)]
pub enum Stop {
    OutOfBounds,
    OutOfFuel,
    /// Only with [`Machine::is_strict`]: a loop has come back to a state that it was in before.
    Endless,
    /// Likewise: a division by zero, its overflow, or the remainder of a negative number.
    UndefinedDivision,
}

/// What an invocation does to workgroup memory. A place is a variable and indices into it.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Read(usize, Vec<usize>),
    Write(usize, Vec<usize>),
    /// With the address of its statement.
    Barrier(usize),
}

enum Flow {
    Next,
    Break,
    Continue,
    Return(Option<Datum>),
}

pub struct Machine<'a> {
    module: &'a Module,
    strays: Strays,
    /// The globals, then the locals of each running function.
    pub memory: Vec<Datum>,
    /// Whether to stop at what a driver's compiler may take never to happen.
    pub is_strict: bool,
    pub events: Vec<Event>,
    /// Loop iterations left.
    fuel: u32,
}

struct Frame<'a> {
    function: &'a Function,
    arguments: Vec<Datum>,
    first_local: usize,
    values: Vec<Option<Datum>>,
}

impl Datum {
    fn number(&self) -> i64 {
        match *self {
            Self::Bool(value) => value.into(),
            Self::U32(value) => value.into(),
            Self::I32(value) => value.into(),
            _ => panic!("{self:?} is no scalar"),
        }
    }

    /// `number`, wrapped around into this datum's type.
    fn like(&self, number: i64) -> Self {
        match self {
            Self::U32(_) => Self::U32(number as u32),
            Self::I32(_) => Self::I32(number as i32),
            _ => Self::Bool(number != 0),
        }
    }

    fn parts(&mut self) -> &mut Vec<Self> {
        let Self::Parts(parts) = self else { panic!("{self:?} has no parts") };
        parts
    }
}

/// Applies `scalar` to each component, with a scalar standing for all of its side's.
fn zip(left: &Datum, right: &Datum, scalar: &impl Fn(&Datum, &Datum) -> Datum) -> Datum {
    match (left, right) {
        (Datum::Parts(a), Datum::Parts(b)) => {
            Datum::Parts(a.iter().zip(b).map(|(a, b)| scalar(a, b)).collect())
        }
        (Datum::Parts(a), b) => Datum::Parts(a.iter().map(|a| scalar(a, b)).collect()),
        (a, Datum::Parts(b)) => Datum::Parts(b.iter().map(|b| scalar(a, b)).collect()),
        (a, b) => scalar(a, b),
    }
}

fn is_undefined_division(op: Op, left: &Datum, right: &Datum) -> bool {
    match (op, left.number(), right.number()) {
        (Op::Divide, a, b) => b == 0 || (a, b) == (i32::MIN.into(), -1),
        (Op::Modulo, a, b) => a < 0 || b <= 0,
        _ => false,
    }
}

fn binary(op: Op, left: &Datum, right: &Datum) -> Datum {
    let (a, b) = (left.number(), right.number());
    let is_undefined_division = b == 0 || (a, b) == (i32::MIN.into(), -1);
    left.like(match op {
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a.wrapping_mul(b),
        Op::Divide => {
            if is_undefined_division {
                a
            } else {
                a / b
            }
        }
        Op::Modulo => {
            if is_undefined_division {
                0
            } else {
                a % b
            }
        }
        Op::And | Op::LogicalAnd => a & b,
        Op::InclusiveOr | Op::LogicalOr => a | b,
        Op::ExclusiveOr => a ^ b,
        Op::ShiftLeft => a << (b % 32),
        Op::ShiftRight => a >> (b % 32),
        Op::Equal => return Datum::Bool(a == b),
        Op::NotEqual => return Datum::Bool(a != b),
        Op::Less => return Datum::Bool(a < b),
        Op::LessEqual => return Datum::Bool(a <= b),
        Op::Greater => return Datum::Bool(a > b),
        Op::GreaterEqual => return Datum::Bool(a >= b),
    })
}

impl<'a> Machine<'a> {
    /// Globals have their initial values, and each runtime-sized array has `runtime_length` elements.
    pub fn new(module: &'a Module, strays: Strays, runtime_length: u32) -> Self {
        let initial = |(_, global): (_, &GlobalVariable)| match global.init {
            Some(init) => constant(module, &module.global_expressions[init]),
            None => zero(module, global.ty, runtime_length),
        };
        let memory = module.global_variables.iter().map(initial);
        Self {
            module,
            strays,
            memory: memory.collect(),
            is_strict: false,
            events: Vec::new(),
            fuel: 300,
        }
    }

    pub fn call(
        &mut self,
        function: &'a Function,
        arguments: Vec<Datum>,
    ) -> Result<Option<Datum>, Stop> {
        let (first_local, values) = (self.memory.len(), vec![None; function.expressions.len()]);
        let mut frame = Frame { function, arguments, first_local, values };
        for (_, local) in function.local_variables.iter() {
            let value = local
                .init
                .map_or(Ok(zero(self.module, local.ty, 0)), |init| self.value(&mut frame, init))?;
            self.memory.push(value);
        }
        let flow = self.block(&mut frame, &function.body);
        self.memory.truncate(first_local);
        Ok(if let Flow::Return(value) = flow? { value } else { None })
    }

    fn block(&mut self, frame: &mut Frame<'a>, block: &[S]) -> Result<Flow, Stop> {
        for statement in block {
            match self.statement(frame, statement)? {
                Flow::Next => {}
                other => return Ok(other),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &S) -> Result<Flow, Stop> {
        match statement {
            S::Emit(range) => {
                for value in range.clone() {
                    frame.values[value.index()] = Some(self.evaluate(frame, value)?);
                }
            }
            S::Block(block) => return self.block(frame, block),
            S::If { condition, accept, reject } => {
                let taken = if self.value(frame, *condition)? == Datum::Bool(true) {
                    accept
                } else {
                    reject
                };
                return self.block(frame, taken);
            }
            S::Switch { selector, cases } => {
                let number = self.value(frame, *selector)?.number();
                let find = |value| cases.iter().position(|case| case.value == value);
                let chosen =
                    find(SwitchValue::U32(number as u32)).or(find(SwitchValue::I32(number as i32)));
                for case in &cases[chosen.or(find(SwitchValue::Default)).unwrap()..] {
                    match self.block(frame, &case.body)? {
                        Flow::Next if case.fall_through => {}
                        Flow::Next | Flow::Break => break,
                        other => return Ok(other),
                    }
                }
            }
            S::Loop { body, continuing, break_if } => {
                let mut states = HashSet::new();
                loop {
                    if self.is_strict && !states.insert(self.memory.clone()) {
                        return Err(Stop::Endless);
                    }
                    self.fuel = self.fuel.checked_sub(1).ok_or(Stop::OutOfFuel)?;
                    match self.block(frame, body)? {
                        Flow::Next | Flow::Continue => drop(self.block(frame, continuing)?),
                        Flow::Break => break,
                        returned => return Ok(returned),
                    }
                    let ends = break_if.map(|value| self.value(frame, value)).transpose()?;
                    if ends == Some(Datum::Bool(true)) {
                        break;
                    }
                }
            }
            S::ControlBarrier(_) => {
                self.events.push(Event::Barrier(std::ptr::from_ref(statement).addr()))
            }
            S::Break => return Ok(Flow::Break),
            S::Continue => return Ok(Flow::Continue),
            S::Return { value } => {
                return Ok(Flow::Return(value.map(|value| self.value(frame, value)).transpose()?));
            }
            S::Store { pointer, value } => {
                let (pointer, value) = (self.value(frame, *pointer)?, self.value(frame, *value)?);
                self.note(&pointer, Event::Write);
                *self.place(&pointer) = value;
            }
            S::Call { function, arguments, result } => {
                let arguments = arguments
                    .iter()
                    .map(|&each| self.value(frame, each))
                    .collect::<Result<_, _>>()?;
                let returned = self.call(&self.module.functions[*function], arguments)?;
                result.iter().for_each(|result| frame.values[result.index()] = returned.clone());
            }
            other => panic!("{other:?} is not interpreted"),
        }
        Ok(Flow::Next)
    }

    fn note(&mut self, pointer: &Datum, event: fn(usize, Vec<usize>) -> Event) {
        let Datum::Pointer(cell, path) = pointer else { return };
        let global = self.module.global_variables.iter().nth(*cell);
        if global.is_some_and(|(_, global)| global.space == AddressSpace::WorkGroup) {
            self.events.push(event(*cell, path.clone()));
        }
    }

    fn place(&mut self, pointer: &Datum) -> &mut Datum {
        let Datum::Pointer(cell, path) = pointer else { panic!("{pointer:?} is no pointer") };
        path.iter().fold(&mut self.memory[*cell], |whole, &index| &mut whole.parts()[index])
    }

    fn value(&mut self, frame: &mut Frame<'a>, value: Handle<E>) -> Result<Datum, Stop> {
        frame.values[value.index()].clone().map_or_else(|| self.evaluate(frame, value), Ok)
    }

    fn access(&mut self, mut base: Datum, index: i64) -> Result<Datum, Stop> {
        let length = if let Datum::Pointer(..) = base {
            self.place(&base).parts().len()
        } else {
            base.parts().len()
        };
        let clamped = (index as u32 as usize).min(length - 1);
        if clamped as i64 != index && self.strays == Strays::Fail {
            return Err(Stop::OutOfBounds);
        }
        Ok(match base {
            Datum::Pointer(cell, path) => Datum::Pointer(cell, [path, vec![clamped]].concat()),
            mut whole => whole.parts().swap_remove(clamped),
        })
    }

    fn evaluate(&mut self, frame: &mut Frame<'a>, value: Handle<E>) -> Result<Datum, Stop> {
        let function = frame.function;
        Ok(match function.expressions[value] {
            E::Literal(_) | E::Constant(_) => constant(self.module, &function.expressions[value]),
            E::ZeroValue(ty) => zero(self.module, ty, 0),
            E::FunctionArgument(index) => frame.arguments[index as usize].clone(),
            E::GlobalVariable(global) => Datum::Pointer(global.index(), Vec::new()),
            E::LocalVariable(local) => {
                Datum::Pointer(frame.first_local + local.index(), Vec::new())
            }
            E::Load { pointer } => {
                let pointer = self.value(frame, pointer)?;
                self.note(&pointer, Event::Read);
                self.place(&pointer).clone()
            }
            E::ArrayLength(pointer) => {
                let pointer = self.value(frame, pointer)?;
                Datum::U32(self.place(&pointer).parts().len() as u32)
            }
            E::Access { base, index } => {
                let (base, index) = (self.value(frame, base)?, self.value(frame, index)?);
                self.access(base, index.number())?
            }
            E::AccessIndex { base, index } => {
                let base = self.value(frame, base)?;
                self.access(base, index.into())?
            }
            E::Compose { ref components, .. } => Datum::Parts(
                components.iter().map(|&each| self.value(frame, each)).collect::<Result<_, _>>()?,
            ),
            E::Splat { size, value } => {
                Datum::Parts(vec![self.value(frame, value)?; size as usize])
            }
            E::Swizzle { size, vector, pattern } => {
                let mut vector = self.value(frame, vector)?;
                Datum::Parts(
                    pattern[..size as usize]
                        .iter()
                        .map(|&each| vector.parts()[each as usize].clone())
                        .collect(),
                )
            }
            E::Unary { op, expr } => {
                let value = self.value(frame, expr)?;
                value.like(match op {
                    UnaryOperator::Negate => -value.number(),
                    UnaryOperator::LogicalNot => 1 - value.number(),
                    UnaryOperator::BitwiseNot => !value.number(),
                })
            }
            E::Binary { op, left, right } => {
                let (left, right) = (self.value(frame, left)?, self.value(frame, right)?);
                let is_undefined = std::cell::Cell::new(false);
                let result = zip(&left, &right, &|a, b| {
                    is_undefined.set(is_undefined.get() || is_undefined_division(op, a, b));
                    binary(op, a, b)
                });
                if self.is_strict && is_undefined.get() {
                    return Err(Stop::UndefinedDivision);
                }
                result
            }
            E::Select { condition, accept, reject } => match self.value(frame, condition)? {
                Datum::Parts(conditions) => {
                    let mut sides = [self.value(frame, reject)?, self.value(frame, accept)?];
                    let pick = |(index, condition): (usize, &Datum)| {
                        sides[condition.number() as usize].parts()[index].clone()
                    };
                    Datum::Parts(conditions.iter().enumerate().map(pick).collect())
                }
                condition => self.value(frame, [reject, accept][condition.number() as usize])?,
            },
            E::Relational { fun, argument } => {
                let mut parts = self.value(frame, argument)?;
                let decisive = fun == RelationalFunction::Any;
                Datum::Bool(parts.parts().contains(&Datum::Bool(decisive)) == decisive)
            }
            E::As { expr, target } => {
                zip(&self.value(frame, expr)?, &zero_scalar(target), &|a, b| b.like(a.number()))
            }
            E::Math { fun, arg, arg1: Some(second), arg2, .. } => {
                let min = |a: &Datum, b: &Datum| a.like(a.number().min(b.number()));
                let max = |a: &Datum, b: &Datum| a.like(a.number().max(b.number()));
                let (first, second) = (self.value(frame, arg)?, self.value(frame, second)?);
                match (fun, arg2) {
                    (MathFunction::Min, _) => zip(&first, &second, &min),
                    (MathFunction::Max, _) => zip(&first, &second, &max),
                    (MathFunction::Clamp, Some(high)) => {
                        zip(&zip(&first, &second, &max), &self.value(frame, high)?, &min)
                    }
                    _ => panic!("{fun:?} is not interpreted"),
                }
            }
            ref other => panic!("{other:?} is not interpreted"),
        })
    }
}

fn constant(module: &Module, expression: &E) -> Datum {
    let at = |value| constant(module, &module.global_expressions[value]);
    match *expression {
        E::Literal(Literal::U32(value)) => Datum::U32(value),
        E::Literal(Literal::I32(value)) => Datum::I32(value),
        E::Literal(Literal::Bool(value)) => Datum::Bool(value),
        E::Constant(handle) => at(module.constants[handle].init),
        E::Compose { ref components, .. } => {
            Datum::Parts(components.iter().copied().map(at).collect())
        }
        E::ZeroValue(ty) => zero(module, ty, 0),
        ref other => panic!("{other:?} is not interpreted"),
    }
}

fn zero_scalar(scalar: Scalar) -> Datum {
    match scalar {
        Scalar::U32 => Datum::U32(0),
        Scalar::I32 => Datum::I32(0),
        Scalar::BOOL => Datum::Bool(false),
        other => panic!("{other:?} is not interpreted"),
    }
}

fn zero(module: &Module, ty: Handle<Type>, runtime_length: u32) -> Datum {
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) => zero_scalar(scalar),
        TypeInner::Vector { size, scalar } => {
            Datum::Parts(vec![zero_scalar(scalar); size as usize])
        }
        TypeInner::Array { base, size, .. } => {
            let length =
                if let ArraySize::Constant(length) = size { length.get() } else { runtime_length };
            Datum::Parts(vec![zero(module, base, 0); length as usize])
        }
        ref other => panic!("{other:?} is not interpreted"),
    }
}
