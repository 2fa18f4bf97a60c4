//! Local variables that only ever hold one table.

use naga::{Expression, FastHashMap, Function, Handle, LocalVariable, Module, Statement};

use super::{is_table, is_table_type};
use crate::ir::{
    self, FunctionId, Value,
    walk::{self, Reference},
};

/// What has been seen of an array variable, in the order of the code.
#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Zero,
    /// It holds this table in the code at hand.
    Table(Value),
    /// The code that the one store of this table dominates is over.
    OutOfScope(Value),
    Unknown,
}

/// The variables that hold one table wherever they are read, each with that table.
pub(super) fn constant_variables(
    module: &Module,
    id: FunctionId,
) -> Vec<(Handle<LocalVariable>, Value)> {
    let function = id.get(module);
    let locals = || function.local_variables.iter();
    if !locals().any(|(_, variable)| is_table_type(module, variable.ty)) {
        return Vec::new();
    }
    let initial = |(_, variable): (_, &LocalVariable)| match variable.init {
        None => Contents::Zero,
        Some(value) if is_table(module, function, value) => Contents::Table(value),
        Some(_) => Contents::Unknown,
    };
    let mut contents: Vec<_> = locals().map(initial).collect();
    follow(module, function, &function.body, &mut contents);
    let table = |(local, _): (Handle<LocalVariable>, _)| match contents[local.index()] {
        Contents::Table(value) | Contents::OutOfScope(value) => Some((local, value)),
        Contents::Zero | Contents::Unknown => None,
    };
    locals().filter_map(table).collect()
}

fn follow(module: &Module, function: &Function, block: &[Statement], contents: &mut [Contents]) {
    let local_of = |pointer| match function.expressions[ir::access_root(function, pointer)] {
        Expression::LocalVariable(local) => Some(local.index()),
        _ => None,
    };
    let mut stored_here = Vec::new();
    for statement in block {
        match *statement {
            Statement::Emit(ref range) => {
                for value in range.clone() {
                    let (pointer, is_plain) = match function.expressions[value] {
                        Expression::Load { pointer } => (pointer, true),
                        Expression::CooperativeLoad { ref data, .. } => (data.pointer, false),
                        _ => continue,
                    };
                    if let Some(local) = local_of(pointer)
                        && !(is_plain && matches!(contents[local], Contents::Table(_)))
                    {
                        contents[local] = Contents::Unknown;
                    }
                }
            }
            Statement::Store { pointer, value } => {
                let Some(local) = local_of(pointer) else { continue };
                let is_whole = ir::access_base(function, pointer).is_none();
                contents[local] = match contents[local] {
                    Contents::Zero if is_whole && is_table(module, function, value) => {
                        stored_here.push(local);
                        Contents::Table(value)
                    }
                    _ => Contents::Unknown,
                };
            }
            _ if walk::has_blocks(statement) => {
                walk::blocks(statement).for_each(|inner| follow(module, function, inner, contents));
            }
            _ => walk::statement(&mut statement.clone(), |reference| {
                if let Reference::Operand(&mut operand) = reference
                    && let Some(local) = local_of(operand)
                {
                    contents[local] = Contents::Unknown;
                }
            }),
        }
    }
    for local in stored_here {
        if let Contents::Table(value) = contents[local] {
            contents[local] = Contents::OutOfScope(value);
        }
    }
}

/// No expression may refer to the variables for which `is_removed` holds.
pub(super) fn remove_variables(
    function: &mut Function,
    is_removed: impl Fn(Handle<LocalVariable>) -> bool,
) {
    let mut renumbered = FastHashMap::default();
    for (local, variable, span) in function.local_variables.take().drain() {
        if !is_removed(local) {
            renumbered.insert(local, function.local_variables.append(variable, span));
        }
    }
    for (_, expression) in function.expressions.iter_mut() {
        if let Expression::LocalVariable(local) = expression {
            *local = renumbered[local];
        }
    }
}
