//! naga brackets every operand that it writes inline, and Metal's compiler refuses brackets that
//! nest over 256 deep.

use naga::{
    Expression, Function, Module,
    valid::{FunctionInfo, ModuleInfo},
};

use super::{function_ids, name_all};
use crate::ir::{Value, walk};

/// naga writes up to four brackets for one operation.
const DEEPEST_INLINE: u8 = 48;

/// Cuts long chains of operations into pieces.
///
/// ```wgsl
/// a + b + /* many more */ + y + z                     // before
/// let value = a + b + /* many more */; value + y + z  // after
/// ```
pub(super) fn cut(module: &mut Module, info: &ModuleInfo) {
    for id in function_ids(module) {
        if id.get(module).expressions.len() > DEEPEST_INLINE.into() {
            let cuts = cuts(module, id.get(module), id.info(info));
            name_all(id.get_mut(module), cuts);
        }
    }
}

fn cuts(module: &Module, function: &Function, info: &FunctionInfo) -> Vec<Value> {
    let can_be_named = |value: Value| {
        let shape = info[value].ty.inner_with(&module.types);
        shape.pointer_space().is_none() && !shape.is_handle()
    };
    let mut cuts = Vec::new();
    let mut depths = vec![0_u8; function.expressions.len()];
    for (value, expression) in function.expressions.iter() {
        let mut deepest_operand = 0;
        let mut visit =
            |operand: Value| deepest_operand = depths[operand.index()].max(deepest_operand);
        match *expression {
            // The writer gives every load a variable.
            Expression::Load { .. } => continue,
            _ if expression.needs_pre_emit() => continue,
            // The commonest two, without the walker's copy.
            Expression::AccessIndex { base, .. } => visit(base),
            Expression::Binary { left, right, .. } => [left, right].into_iter().for_each(visit),
            _ => walk::operands(expression, visit),
        }
        if deepest_operand >= DEEPEST_INLINE && can_be_named(value) {
            cuts.push(value);
        } else {
            depths[value.index()] = deepest_operand.saturating_add(1);
        }
    }
    cuts
}
