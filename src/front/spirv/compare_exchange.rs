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

use naga::{AtomicFunction, Block, Module, Statement};

use crate::ir::{self, Builder, Rules, Value, walk};

pub(super) fn mend(module: &mut Module) {
    let users = ir::functions(module).filter(|(_, function)| {
        walk::statements(&function.body).any(|each| as_exchange(each).is_some())
    });
    for id in users.map(|(id, _)| id).collect::<Vec<_>>() {
        ir::rewrite(module, id, &mut Retry);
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

struct Retry;

impl Rules for Retry {
    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        let Some((expected, result)) = as_exchange(&statement) else {
            b.push(statement);
            return None;
        };
        let outcome = b.local("outcome", b.type_of(result)?.handle()?);
        let body = b.block(|| {
            b.push(statement);
            b.store(outcome, result);
            let is_final = b.either(b.field(result, 1), b.not_equal(b.field(result, 0), expected));
            b.if_then(is_final, || b.push(Statement::Break));
        });
        b.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        Some(b.load(outcome))
    }
}
