//! `OpAtomicCompareExchange`, which stores whenever it finds the expected value.
//!
//! naga's reader turns it into the IR's weak exchange, which on Metal may find that value and
//! still not store. The shader only sees the value, and would believe it had. So it tries again:
//!
//! ```wgsl
//! loop {
//!     outcome = atomicCompareExchangeWeak(&lock, expected, value);
//!     if outcome.exchanged || outcome.old_value != expected { break; }
//! }
//! ```

use std::collections::HashSet;

use naga::{AtomicFunction, Block, Expression, Module, Statement};

use crate::ir::{self, Builder, Rules, Value, walk};

pub(super) fn fix(module: &mut Module) {
    let users = ir::functions(module).filter(|(_, function)| {
        walk::statements(&function.body).any(|each| as_exchange(each).is_some())
    });
    for id in users.map(|(id, _)| id).collect::<Vec<_>>() {
        ir::rewrite(module, id, &mut Retry::default());
    }
}

/// The expected value and the result.
fn as_exchange(statement: &Statement) -> Option<(Value, Value)> {
    match *statement {
        Statement::Atomic { fun: AtomicFunction::Exchange { compare }, result, .. } => {
            compare.zip(result)
        }
        _ => None,
    }
}

#[derive(Default)]
struct Retry {
    /// The value that replaces each result. The reader only takes the old value out of one,
    /// and WGSL could not name the type of a variable that held it whole.
    old_values: HashSet<Value>,
}

impl Rules for Retry {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        match expression {
            Expression::AccessIndex { base, .. } if self.old_values.contains(&base) => base,
            other => b.append(other),
        }
    }

    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        let Some((expected, result)) = as_exchange(&statement) else {
            b.push(statement);
            return None;
        };
        let found = b.local("found", b.ty(b.shape_of(expected)?));
        let body = b.block(|| {
            b.push(statement);
            let (old_value, exchanged) = (b.field(result, 0), b.field(result, 1));
            b.store(found, old_value);
            b.if_then(b.either(exchanged, b.not_equal(old_value, expected)), || {
                b.push(Statement::Break)
            });
        });
        b.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        let old_value = b.load(found);
        self.old_values.insert(old_value);
        Some(old_value)
    }
}
