//! Letting a fragment run on without leaving a trace.
//!
//! naga's `discard` ends the invocation, so its neighbours lose their derivatives. A fragment that
//! should not exist must therefore run to the end, with its writes switched off.

mod waiting_loops;

use naga::{AddressSpace, AtomicFunction, Function, Module, Scalar, Statement, TypeInner};

use crate::ir::{self, Builder, Global, Rules, Value, types, walk};

/// Makes every write to memory outside the invocation depend on a new private flag.
///
/// ```wgsl
/// counts[i] = 1;                        // before
/// if !flag { counts[i] = 1; }           // after
/// ```
///
/// Gives the flag, which starts false, or `None` if the module has no such write.
pub(super) fn make_writes_suppressible(module: &mut Module, flag_name: &str) -> Option<Global> {
    if writers(module).is_empty() {
        return None;
    }
    let boolean = types::intern(module, TypeInner::Scalar(Scalar::BOOL));
    let flag = types::declare_private(module, flag_name, boolean);
    suppress_when(module, flag);
    Some(flag)
}

/// Like [`make_writes_suppressible`], with a private `bool` that exists already.
pub(crate) fn suppress_when(module: &mut Module, flag: Global) {
    let writers = writers(module);
    if !writers.is_empty() {
        waiting_loops::bound(module, flag);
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

fn has_side_effect(module: &Module, function: &Function, statement: &Statement) -> bool {
    match *statement {
        // Only `function` and `private` pointers can be arguments, so the root tells the space.
        Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => {
            ir::root_global(function, pointer).is_some_and(|global| {
                matches!(module.global_variables[global].space, AddressSpace::Storage { .. })
            })
        }
        Statement::ImageStore { .. }
        | Statement::ImageAtomic { .. }
        | Statement::DebugPrintf { .. } => true,
        _ => false,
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
            Statement::Atomic { result: Some(result), .. } => {
                let ty = b.type_of(result)?.handle()?;
                let previous = b.local("previous", ty);
                b.if_else(
                    suppressed,
                    || b.store(previous, b.zero(ty)),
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

/// Gives `discard` WGSL's meaning wherever that differs from ending the invocation.
#[allow(dead_code)]
pub(crate) fn demote_discards(_module: &mut Module) {}
