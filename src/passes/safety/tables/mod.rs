//! Arrays of constants that a function would build again each time it indexes them.

mod hoist;
mod variables;

use naga::{
    AddressSpace, Constant, Expression, FastHashMap, Function, Handle, Module, Span, Type,
    TypeInner, proc::HashableLiteral,
};

use self::{
    hoist::Hoist,
    variables::{constant_variables, remove_variables},
};
use crate::ir::{
    self, FunctionId, Global, Value, types,
    walk::{self, Reference},
};

/// A larger array is left as it is, which bounds the work on one whose parts are shared.
const MOST_BYTES: u32 = 64 << 10;

/// Where a table is best kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableStorage {
    /// In a constant, which MSL, WGSL, HLSL and GLSL can index.
    Constant,
    /// In a private variable that is never written. SPIR-V can only index a variable, so naga's
    /// writer copies a constant into one at each access.
    Variable,
}

/// Moves constant arrays that are indexed at run time to module scope, equal ones to one place.
///
/// ```wgsl
/// for (...) { var taps = array(1, 2, 1); sum += taps[i]; }    // before, as glslang writes it
///
/// const taps = array(1, 2, 1);                                // after
/// for (...) { sum += taps[i]; }
/// ```
pub fn hoist_constant_tables(module: &mut Module, mut storage: TableStorage) {
    // naga takes no load from a variable to be uniform, which these two may need.
    let needs_uniformity = |ty: &TypeInner| {
        matches!(ty, TypeInner::BindingArray { .. } | TypeInner::CooperativeMatrix { .. })
    };
    let is_cooperative = |each: &Expression| matches!(each, Expression::CooperativeLoad { .. });
    if !module.types.iter().any(|(ty, _)| is_table_type(module, ty)) {
        return;
    }
    if storage == TableStorage::Variable
        && (types::has_type(module, needs_uniformity)
            || ir::expressions(module).any(is_cooperative))
    {
        storage = TableStorage::Constant;
    }

    let mut tables = Tables::default();
    for id in ir::functions(module).map(|(id, _)| id).collect::<Vec<_>>() {
        let variables = constant_variables(module, id);
        let function = id.get(module);
        let indexed = function.expressions.iter().filter_map(|(_, expression)| {
            let Expression::Access { base, .. } = *expression else { return None };
            let root = ir::access_root(function, base);
            let is_in_place = storage == TableStorage::Constant
                && matches!(function.expressions[root], Expression::Constant(constant)
                    if module.constants[constant].name.is_some());
            (!is_in_place && is_table(module, function, root)).then_some(root)
        });
        let mut values: Vec<_> = indexed.collect();
        if variables.is_empty() && values.is_empty() {
            continue;
        }
        values.sort_unstable();
        values.dedup();

        let mut hoist = Hoist::default();
        for &(local, value) in &variables {
            let name = id.get(module).local_variables[local].name.clone();
            hoist.variables.insert(local, tables.declare(module, id, value, name, storage));
        }
        for value in values {
            let name = id.get_mut(module).named_expressions.shift_remove(&value);
            hoist.values.insert(value, tables.declare(module, id, value, name, storage));
        }
        ir::rewrite(module, id, &mut hoist);
        remove_variables(id.get_mut(module), |local| hoist.variables.contains_key(&local));
    }
}

fn is_table_type(module: &Module, ty: Handle<Type>) -> bool {
    matches!(module.types[ty].inner, TypeInner::Array { size: naga::ArraySize::Constant(_), .. })
        && types::size_of(module, ty) <= MOST_BYTES
}

fn is_table(module: &Module, function: &Function, value: Value) -> bool {
    let ty = match function.expressions[value] {
        Expression::Constant(constant) => module.constants[constant].ty,
        Expression::Compose { ty, .. } => ty,
        _ => return false,
    };
    is_table_type(module, ty) && is_constant(function, value)
}

fn is_constant(function: &Function, value: Value) -> bool {
    match function.expressions[value] {
        Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => true,
        Expression::Splat { value, .. } => is_constant(function, value),
        Expression::Compose { ref components, .. } => {
            components.iter().all(|&each| is_constant(function, each))
        }
        _ => false,
    }
}

#[derive(Clone, Copy)]
enum Table {
    Constant(Handle<Constant>),
    Variable(Global),
}

/// Equal keys are equal constants.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Literal(HashableLiteral),
    Zero(Handle<Type>),
    Splat(naga::VectorSize, Value),
    Compose(Handle<Type>, Vec<Value>),
}

/// What has been put at module scope.
#[derive(Default)]
struct Tables {
    expressions: FastHashMap<Key, Value>,
    by_initializer: FastHashMap<Value, Table>,
}

impl Tables {
    fn declare(
        &mut self,
        module: &mut Module,
        id: FunctionId,
        value: Value,
        name: Option<String>,
        storage: TableStorage,
    ) -> Table {
        let init = self.copy(module, id, value);
        let (ty, existing) = match id.get(module).expressions[value] {
            Expression::Constant(constant) => (module.constants[constant].ty, Some(constant)),
            Expression::Compose { ty, .. } => (ty, None),
            _ => unreachable!("`is_table` admits no other expression"),
        };
        let name = (existing.and_then(|constant| module.constants[constant].name.clone()))
            .or(name)
            .unwrap_or_else(|| "table".to_owned());
        *self.by_initializer.entry(init).or_insert_with(|| match (storage, existing) {
            // The text writers spell a constant without a name out at each use.
            (TableStorage::Constant, Some(constant)) => {
                module.constants[constant].name = Some(name);
                Table::Constant(constant)
            }
            (TableStorage::Constant, None) => {
                let constant = Constant { name: Some(name), ty, init };
                Table::Constant(module.constants.append(constant, Span::UNDEFINED))
            }
            (TableStorage::Variable, _) => {
                let global = types::declare_global(module, name, AddressSpace::Private, None, ty);
                module.global_variables[global].init = Some(init);
                Table::Variable(global)
            }
        })
    }

    /// The module's expression for the constant `value` of a function.
    fn copy(&mut self, module: &mut Module, id: FunctionId, value: Value) -> Value {
        let mut expression = id.get(module).expressions[value].clone();
        walk::expression(&mut expression, |reference| {
            if let Reference::Operand(operand) = reference {
                *operand = self.copy(module, id, *operand);
            }
        });
        let key = match expression {
            Expression::Constant(constant) => return module.constants[constant].init,
            Expression::Literal(literal) => Key::Literal(literal.into()),
            Expression::ZeroValue(ty) => Key::Zero(ty),
            Expression::Splat { size, value } => Key::Splat(size, value),
            Expression::Compose { ty, ref components } => Key::Compose(ty, components.clone()),
            _ => unreachable!("`is_constant` admits no other expression"),
        };
        let append = || module.global_expressions.append(expression, Span::UNDEFINED);
        *self.expressions.entry(key).or_insert_with(append)
    }
}
