//! Getting a fragment whose writes are off out of a loop that waits for one of them.

use naga::{
    AddressSpace, Expression, Function, ImageClass, Module, SampleLevel, Scalar, Statement,
    StorageAccess, TypeInner,
};

use crate::ir::{self, Builder, FunctionId, Global, Rules, Value, types, walk};

/// Up to this many rounds, a loop gives the values that the neighbours' derivatives expect.
const ROUNDS: u32 = 256;

/// Ends each loop that may wait for a write, once it has gone round too often under `flag`.
///
/// ```wgsl
/// while atomicAdd(&next, 1) < count { ... }            // before
///
/// var rounds = 0u;                                     // after
/// loop {
///     if flag { if rounds >= 256 { break; } rounds += 1; }
///     ...
/// }
/// ```
pub(super) fn bound(module: &mut Module, flag: Global) {
    let mut functions = Vec::new();
    let mut waiting = Vec::new();
    for (id, function) in ir::functions(module) {
        let code = Code { module, function, callees: &functions };
        if walk::statements(&function.body).any(|each| code.may_wait(each)) {
            waiting.push(id);
        }
        if let FunctionId::Ordinary(_) = id {
            let uses = code.uses(&function.body);
            functions.push(uses);
        }
    }
    for id in waiting {
        ir::rewrite(module, id, &mut Bound { flag, callees: &functions });
    }
}

/// What some code does, itself or through its calls.
#[derive(Clone, Copy, Default)]
struct Uses {
    reads_writable_memory: bool,
    takes_derivatives: bool,
}

struct Code<'a> {
    module: &'a Module,
    function: &'a Function,
    /// By the index of the function. Callees come before their callers.
    callees: &'a [Uses],
}

impl Code<'_> {
    /// A loop that takes derivatives must end for all neighbours at once, so it cannot be waiting
    /// for writable memory. A `break` for some of them would make it invalid WGSL.
    fn may_wait(&self, statement: &Statement) -> bool {
        if !matches!(statement, Statement::Loop { .. }) {
            return false;
        }
        let uses = self.uses(std::slice::from_ref(statement));
        uses.reads_writable_memory && !uses.takes_derivatives
    }

    fn uses(&self, statements: &[Statement]) -> Uses {
        let mut uses = Uses::default();
        for statement in walk::statements(statements) {
            match statement {
                Statement::Emit(range) => {
                    for expression in range.clone().map(|each| &self.function.expressions[each]) {
                        uses.reads_writable_memory |= self.reads_writable_memory(expression);
                        uses.takes_derivatives |= takes_derivatives(expression);
                    }
                }
                Statement::Atomic { result: Some(_), .. } => uses.reads_writable_memory = true,
                Statement::Call { function, .. } => {
                    let callee = self.callees.get(function.index()).copied().unwrap_or_default();
                    uses.reads_writable_memory |= callee.reads_writable_memory;
                    uses.takes_derivatives |= callee.takes_derivatives;
                }
                _ => {}
            }
        }
        uses
    }

    fn reads_writable_memory(&self, expression: &Expression) -> bool {
        let (Expression::Load { pointer: from } | Expression::ImageLoad { image: from, .. }) =
            *expression
        else {
            return false;
        };
        let Some(global) = ir::root_global(self.function, from) else { return false };
        let global = &self.module.global_variables[global];
        match (global.space, types::resource_type(&self.module.types, global)) {
            (AddressSpace::Storage { access }, _)
            | (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => {
                access.intersects(StorageAccess::STORE | StorageAccess::ATOMIC)
            }
            _ => false,
        }
    }
}

fn takes_derivatives(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::Derivative { .. }
            | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
    )
}

struct Bound<'a> {
    flag: Global,
    callees: &'a [Uses],
}

impl Rules for Bound<'_> {
    fn statement(&mut self, b: &Builder<'_>, mut statement: Statement) -> Option<Value> {
        let may_wait = b.inspect(|module, function| {
            Code { module, function, callees: self.callees }.may_wait(&statement)
        });
        if let (true, Statement::Loop { body, .. }) = (may_wait, &mut statement) {
            let rounds = b.local("rounds", b.ty(TypeInner::Scalar(Scalar::U32)));
            b.store(rounds, 0_u32);
            let guard = b.block(|| {
                b.if_then(b.load(b.global(self.flag)), || {
                    let so_far = b.load(rounds);
                    b.if_then(b.greater_equal(so_far, ROUNDS), || b.push(Statement::Break));
                    b.store(rounds, b.add(so_far, 1_u32));
                });
            });
            let rest = std::mem::replace(body, guard);
            body.extend_block(rest);
        }
        b.push(statement);
        None
    }
}
