//! Emulates demote-to-helper by suppressing writes.
//!
//! naga's `Kill` ends the invocation, so its neighbours lose their derivatives. A fragment that is
//! discarded, clipped or masked out must instead run to the end, and write nothing on the way.

mod discards;
mod memory;
mod taint;
mod waiting_loops;

use naga::{AtomicFunction, Module, Scalar, Statement, TypeInner};

pub(crate) use self::discards::demote_discards;
use self::memory::has_side_effect;
use crate::{
    intrinsics::{ImageAtomic, Intrinsic},
    ir::{self, Builder, Global, Rules, Value, types, walk},
};

/// Where the flag that suppresses writes is set.
#[derive(Clone, Copy, PartialEq)]
enum SetAt {
    /// Before the module's code runs.
    Start,
    /// At the module's own stores to it.
    Stores,
}

/// Makes every write to memory outside the invocation depend on a new private flag.
///
/// ```wgsl
/// counts[i] = 1;                        // before
/// if !flag { counts[i] = 1; }           // after
/// ```
///
/// Returns the flag, for the caller to set before the shader runs, or `None` if the module has no
/// such write.
pub(super) fn make_writes_suppressible(module: &mut Module, flag_name: &str) -> Option<Global> {
    if writers(module).is_empty() {
        return None;
    }
    let flag = declare_flag(module, flag_name);
    suppress(module, flag, SetAt::Start);
    Some(flag)
}

/// Like [`make_writes_suppressible`], with a private `bool` that the module sets itself.
pub(crate) fn suppress_when(module: &mut Module, flag: Global) {
    suppress(module, flag, SetAt::Stores);
}

fn declare_flag(module: &mut Module, name: &str) -> Global {
    let boolean = types::intern(module, TypeInner::Scalar(Scalar::BOOL));
    types::declare_private(module, name, boolean)
}

fn suppress(module: &mut Module, flag: Global, set_at: SetAt) {
    let writers = writers(module);
    if !writers.is_empty() {
        waiting_loops::bound(module, flag, set_at);
    }
    for id in writers {
        ir::rewrite(module, id, &mut Suppress { flag });
    }
}

fn writers(module: &Module) -> Vec<ir::FunctionId> {
    let writers = ir::functions(module).filter(|(_, function)| {
        walk::statements(&function.body).any(|each| has_side_effect(module, function, each))
    });
    writers.map(|(id, _)| id).collect()
}

/// What a compare-exchange on a texel expects to find. Returning that ends a retry loop.
fn expected_texel(b: &Builder<'_>, statement: &Statement) -> Option<Value> {
    match (b.inspect(|module, _| Intrinsic::called_by(module, statement))?, statement) {
        (
            Intrinsic::ImageAtomic(ImageAtomic::CompareExchange),
            Statement::Call { arguments, .. },
        ) => arguments.last().copied(),
        _ => None,
    }
}

struct Suppress {
    flag: Global,
}

impl Rules for Suppress {
    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        if !b.inspect(|module, function| has_side_effect(module, function, &statement)) {
            b.push(statement);
            return None;
        }
        let suppressed = b.load(b.global(self.flag));
        match statement {
            // A retry loop would never end if this were skipped. Swapping a value for itself
            // changes nothing either, and succeeds.
            Statement::Atomic {
                pointer,
                fun: fun @ AtomicFunction::Exchange { compare: Some(expected) },
                value,
                result,
            } => {
                let value = b.select(suppressed, expected, value);
                b.push(Statement::Atomic { pointer, fun, value, result });
                None
            }
            Statement::Atomic { result: Some(result), .. }
            | Statement::Call { result: Some(result), .. } => {
                let ty = b.type_of(result)?.handle()?;
                let previous = b.local("previous", ty);
                let assumed = expected_texel(b, &statement).unwrap_or_else(|| b.zero(ty));
                b.if_else(
                    suppressed,
                    || b.store(previous, assumed),
                    || {
                        b.push(statement);
                        b.store(previous, result);
                    },
                );
                Some(b.load(previous))
            }
            _ => {
                b.if_then(b.not(suppressed), || b.push(statement));
                None
            }
        }
    }
}
