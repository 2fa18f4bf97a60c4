//! Which local variables can be followed, and which of them a loop or switch stores to.

use naga::{
    BinaryOperator as Op, Expression, FastIndexMap, Function, Handle, LocalVariable, Module,
    Scalar, Statement, TypeInner,
};

use super::interval::Integer;
use crate::ir::{
    self, Value,
    walk::{self, Reference},
};

/// A scalar variable, or one component of a vector variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Slot(usize);

const SLOTS_PER_VARIABLE: usize = 4;

impl Slot {
    pub(super) fn count(function: &Function) -> usize {
        function.local_variables.len() * SLOTS_PER_VARIABLE
    }

    pub(super) fn index(self) -> usize {
        self.0
    }
}

/// The variables that are followed: integers, vectors of them and booleans, unless a pointer to
/// them is passed on.
pub(in crate::passes::safety) struct Variables {
    /// By variable: its scalar type and number of components.
    shapes: Vec<Option<(Scalar, usize)>>,
}

/// What a pointer into a followed variable points at.
pub(super) enum Place {
    Scalar(Slot),
    Vector(Handle<LocalVariable>),
    /// A component that is chosen at run time.
    SomeComponent(Handle<LocalVariable>),
}

impl Variables {
    /// `module` is mutable only for the walker's sake.
    pub(in crate::passes::safety) fn of(module: &mut Module, id: ir::FunctionId) -> Self {
        let shape = |variable: &LocalVariable| match module.types[variable.ty].inner {
            TypeInner::Scalar(scalar @ (Scalar::U32 | Scalar::I32 | Scalar::BOOL)) => {
                Some((scalar, 1))
            }
            TypeInner::Vector { size, scalar: scalar @ (Scalar::U32 | Scalar::I32) } => {
                Some((scalar, size as usize))
            }
            _ => None,
        };
        let locals = id.get(module).local_variables.iter();
        let mut shapes: Vec<_> = locals.map(|(_, variable)| shape(variable)).collect();
        if shapes.iter().any(Option::is_some) {
            let function = id.get_mut(module);
            let mut body = std::mem::take(&mut function.body);
            walk::statements_mut(&mut body, |statement| {
                if !matches!(statement, Statement::Store { .. } | Statement::Emit(_)) {
                    walk::statement(statement, |reference| {
                        if let Reference::Operand(&mut operand) = reference
                            && let Some(local) = root_local(function, operand)
                        {
                            shapes[local.index()] = None;
                        }
                    });
                }
            });
            function.body = body;
        }
        Self { shapes }
    }

    /// None, if the variable is not followed.
    pub(super) fn slots(&self, local: Handle<LocalVariable>) -> impl Iterator<Item = Slot> + use<> {
        let first = local.index() * SLOTS_PER_VARIABLE;
        (first..first + self.shapes[local.index()].map_or(0, |(_, count)| count)).map(Slot)
    }

    pub(super) fn scalar(&self, slot: Slot) -> Option<Scalar> {
        self.shapes[slot.0 / SLOTS_PER_VARIABLE].map(|(scalar, _)| scalar)
    }

    pub(super) fn integer(&self, slot: Slot) -> Option<Integer> {
        self.scalar(slot).and_then(Integer::of)
    }

    pub(super) fn place(
        &self,
        module: &Module,
        function: &Function,
        pointer: Value,
    ) -> Option<Place> {
        let local = root_local(function, pointer)?;
        let (_, components) = self.shapes[local.index()]?;
        let slot = |component| Slot(local.index() * SLOTS_PER_VARIABLE + component);
        Some(match function.expressions[pointer] {
            Expression::LocalVariable(_) if components == 1 => Place::Scalar(slot(0)),
            Expression::LocalVariable(_) => Place::Vector(local),
            Expression::AccessIndex { index, .. } => Place::Scalar(slot(index as usize)),
            Expression::Access { index, .. } => match ir::constant_integer(module, function, index)
            {
                Some(index @ 0..) if index < components as i64 => {
                    Place::Scalar(slot(index as usize))
                }
                _ => Place::SomeComponent(local),
            },
            _ => Place::SomeComponent(local),
        })
    }

    /// The slots that the blocks of a loop or switch store to.
    pub(super) fn stores(&self, module: &Module, function: &Function, of: &Statement) -> Stores {
        let mut stores = Stores::default();
        for statement in walk::statements(std::slice::from_ref(of)) {
            let Statement::Store { pointer, value } = *statement else { continue };
            let mut note = |slot, trend| {
                let known = stores.entry(slot).or_insert(trend);
                *known = trend.filter(|_| *known == trend);
            };
            match self.place(module, function, pointer) {
                Some(Place::Scalar(slot)) => note(slot, trend(module, function, value)),
                Some(Place::Vector(local) | Place::SomeComponent(local)) => {
                    self.slots(local).for_each(|slot| note(slot, None));
                }
                None => {}
            }
        }
        stores
    }
}

/// Each slot that is stored to, with its trend if all its stores have the same.
pub(super) type Stores = FastIndexMap<Slot, Option<Trend>>;

/// How a variable seems to move. It is only a hint, on which no proof rests.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Trend {
    pub(super) is_upward: bool,
    /// A power of two that each step is a multiple of.
    pub(super) spacing: i64,
}

fn trend(module: &Module, function: &Function, stored: Value) -> Option<Trend> {
    let unconverted = |value| match function.expressions[value] {
        Expression::As { expr, .. } | Expression::Bitcast { expr, .. } => expr,
        _ => value,
    };
    let Expression::Binary { op, right, .. } = function.expressions[unconverted(stored)] else {
        return None;
    };
    let amount = ir::constant_integer(module, function, unconverted(right)).filter(|&n| n != 0)?;
    let spacing = 1 << amount.trailing_zeros().min(31);
    match op {
        Op::Add => Some(Trend { is_upward: amount > 0, spacing }),
        Op::Subtract => Some(Trend { is_upward: amount < 0, spacing }),
        Op::Multiply | Op::ShiftLeft => Some(Trend { is_upward: true, spacing: 1 }),
        Op::Divide | Op::ShiftRight => Some(Trend { is_upward: false, spacing: 1 }),
        _ => None,
    }
}

fn root_local(function: &Function, pointer: Value) -> Option<Handle<LocalVariable>> {
    match function.expressions[ir::access_root(function, pointer)] {
        Expression::LocalVariable(local) => Some(local),
        _ => None,
    }
}
