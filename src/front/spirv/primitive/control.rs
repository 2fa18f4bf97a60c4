//! Where a control stage keeps its outputs.
//!
//! The invocations of a patch share them, so in general they go to workgroup memory. That ties a
//! workgroup to one patch, and most shaders do not need it:
//!
//! - Without a barrier, no invocation can rely on what another wrote. Each keeps its own point.
//! - The per-patch outputs are then taken from invocation 0. They can stay private if it writes all
//!   that any invocation writes, which is as if it had run last.

use indexmap::IndexSet;
use naga::{
    AddressSpace, Barrier, BinaryOperator, Constant, Expression, Function, Module, Span, Statement,
};

use super::PrimitiveEntryPoint;
use crate::{
    ir::{self, Builder, Global, Value, walk},
    stage::primitive::PrimitiveInput,
};

impl PrimitiveEntryPoint {
    /// The outputs that must be in workgroup memory.
    pub(super) fn shared_outputs(&self, module: &Module) -> IndexSet<Global> {
        let variables = &self.variables;
        let of_patch = variables.patch_outputs.iter().map(|piece| piece.variable);
        let of_patch = of_patch.chain(variables.levels.iter().map(|&(id, _)| id));
        let mut outputs: IndexSet<_> = of_patch.map(|id| self.globals[&id]).collect();

        let is_barrier = |_: &Function, it: &Statement| matches!(it, Statement::ControlBarrier(_));
        if functions_that(module, is_barrier)[self.function.index()] {
            outputs.extend(variables.vertex_outputs.iter().map(|it| self.globals[&it.variable]));
            return outputs;
        }
        let invocation_ids = (variables.system_inputs.iter())
            .filter(|(_, input)| *input == PrimitiveInput::InvocationId)
            .map(|(id, _)| self.globals[id]);
        let writes = PatchWrites::of(module, &outputs, invocation_ids.collect());
        if writes.are_all_made_by_first[self.function.index()] { IndexSet::new() } else { outputs }
    }
}

/// Moves `outputs` to workgroup memory, which invocation 0 initializes where they ask for that.
pub(super) fn share(b: &Builder<'_>, outputs: &IndexSet<Global>, invocation_id: Value) {
    let initializers: Vec<_> = b.with_module(|module| {
        for (_, function) in module.functions.iter_mut() {
            // In a control stage, every barrier of the whole patch orders the outputs.
            walk::statements_mut(&mut function.body, |statement| match statement {
                Statement::ControlBarrier(memory) if !memory.contains(Barrier::SUB_GROUP) => {
                    memory.insert(Barrier::WORK_GROUP);
                }
                _ => {}
            });
        }
        let moved = outputs.iter().filter_map(|&output| {
            let variable = &mut module.global_variables[output];
            variable.space = AddressSpace::WorkGroup;
            let constant = Constant { name: None, ty: variable.ty, init: variable.init.take()? };
            Some((output, module.constants.append(constant, Span::UNDEFINED)))
        });
        moved.collect()
    });
    if !initializers.is_empty() {
        b.if_then(b.equal(invocation_id, 0_u32), || {
            for (output, constant) in initializers {
                b.store(b.global(output), b.append(Expression::Constant(constant)));
            }
        });
        b.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
    }
}

/// For each function, by its index: whether it, or one that it calls, has such a statement.
fn functions_that(module: &Module, is_wanted: impl Fn(&Function, &Statement) -> bool) -> Vec<bool> {
    let mut found = Vec::with_capacity(module.functions.len());
    for (_, function) in module.functions.iter() {
        found.push(walk::statements(&function.body).any(|statement| match statement {
            Statement::Call { function: callee, .. } => found[callee.index()],
            _ => is_wanted(function, statement),
        }));
    }
    found
}

/// The stores to per-patch outputs.
struct PatchWrites<'a> {
    module: &'a Module,
    outputs: &'a IndexSet<Global>,
    invocation_ids: Vec<Global>,
    /// By function.
    has_any: Vec<bool>,
    /// By function, when every invocation calls it: whether invocation 0 makes each of its stores.
    are_all_made_by_first: Vec<bool>,
}

impl<'a> PatchWrites<'a> {
    fn of(module: &'a Module, outputs: &'a IndexSet<Global>, invocation_ids: Vec<Global>) -> Self {
        let has_any = functions_that(module, |function, it| is_store_to(outputs, function, it));
        let mut writes =
            Self { module, outputs, invocation_ids, has_any, are_all_made_by_first: Vec::new() };
        for (_, function) in module.functions.iter() {
            let own = writes.are_made_by_first(function, &function.body);
            writes.are_all_made_by_first.push(own);
        }
        writes
    }

    fn are_in(&self, function: &Function, block: &[Statement]) -> bool {
        walk::statements(block).any(|statement| match statement {
            Statement::Call { function: callee, .. } => self.has_any[callee.index()],
            _ => is_store_to(self.outputs, function, statement),
        })
    }

    /// Every invocation enters `block`.
    fn are_made_by_first(&self, function: &Function, block: &[Statement]) -> bool {
        let mut some_have_left = false;
        block.iter().all(|statement| {
            let alone = std::slice::from_ref(statement);
            let is_made_by_first = match *statement {
                _ if !self.are_in(function, alone) => true,
                Statement::If { condition, ref accept, ref reject } => {
                    match self.comparison_with_first(function, condition) {
                        Some(BinaryOperator::Equal) => !self.are_in(function, reject),
                        Some(BinaryOperator::NotEqual) => !self.are_in(function, accept),
                        _ => false,
                    }
                }
                _ if some_have_left => false,
                Statement::Store { pointer, .. } => self.is_fixed(function, pointer),
                Statement::Call { function, .. } => self.are_all_made_by_first[function.index()],
                Statement::Block(ref inner) => self.are_made_by_first(function, inner),
                _ => false,
            };
            some_have_left |=
                walk::statements(alone).any(|it| matches!(it, Statement::Return { .. }));
            is_made_by_first
        })
    }

    /// Whether every index in `pointer` is a constant.
    fn is_fixed(&self, function: &Function, pointer: Value) -> bool {
        let mut steps = std::iter::successors(Some(pointer), |&it| ir::access_base(function, it));
        steps.all(|step| match function.expressions[step] {
            Expression::Access { index, .. } => {
                ir::constant_integer(self.module, function, index).is_some()
            }
            _ => true,
        })
    }

    /// The operator, if `condition` compares the invocation id with zero.
    fn comparison_with_first(
        &self,
        function: &Function,
        condition: Value,
    ) -> Option<BinaryOperator> {
        let Expression::Binary { op, left, right } = function.expressions[condition] else {
            return None;
        };
        // A comparison of mixed signs has its operands cast.
        let uncast = |value: Value| match function.expressions[value] {
            Expression::Bitcast { expr, .. } => expr,
            _ => value,
        };
        let is_zero = |value| ir::constant_integer(self.module, function, uncast(value)) == Some(0);
        let is_id = |value| match function.expressions[uncast(value)] {
            Expression::Load { pointer } => ir::root_global(function, pointer)
                .is_some_and(|it| self.invocation_ids.contains(&it)),
            _ => false,
        };
        (is_id(left) && is_zero(right) || is_zero(left) && is_id(right)).then_some(op)
    }
}

fn is_store_to(outputs: &IndexSet<Global>, function: &Function, statement: &Statement) -> bool {
    let Statement::Store { pointer, .. } = *statement else { return false };
    ir::root_global(function, pointer).is_some_and(|global| outputs.contains(&global))
}
