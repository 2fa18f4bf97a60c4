//! Arrays of constants that a function would build again each time it indexes them.

use naga::{
    AddressSpace, Constant, Expression, FastHashMap, Function, Handle, Literal, LocalVariable,
    MathFunction, Module, Scalar, Span, Statement, Type, TypeInner, proc::HashableLiteral,
};

use crate::ir::{
    self, Builder, FunctionId, Global, Rules, Value, types,
    walk::{self, Reference},
};

/// A larger array is left as it is, which bounds the work on one whose parts are shared.
const MOST_BYTES: u32 = 64 << 10;

/// Mesa unrolls no longer loop.
const MOST_UNROLLED: u32 = 32;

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
fn constant_variables(module: &Module, id: FunctionId) -> Vec<(Handle<LocalVariable>, Value)> {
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

#[derive(Default)]
struct Hoist {
    variables: FastHashMap<Handle<LocalVariable>, Table>,
    /// By original expression.
    values: FastHashMap<Value, Table>,
    /// For each new expression that is a table or a part of one, a pointer to the same.
    pointers: FastHashMap<Value, Value>,
    /// The new expressions that stand for a variable.
    replaced: naga::FastHashSet<Value>,
}

impl Rules for Hoist {
    fn expression(&mut self, b: &Builder<'_>, original: Value, expression: Expression) -> Value {
        let refer_to = |table| match table {
            Table::Constant(constant) => b.append(Expression::Constant(constant)),
            Table::Variable(global) => b.global(global),
        };
        let load = |pointers: &mut FastHashMap<_, _>, pointer| {
            let value = b.load(pointer);
            pointers.insert(value, pointer);
            value
        };
        match (self.values.get(&original), expression) {
            (Some(&table @ Table::Constant(_)), _) => refer_to(table),
            (Some(&table), expression) => {
                let value = b.append(expression);
                self.pointers.insert(value, refer_to(table));
                value
            }
            (_, Expression::LocalVariable(local)) if self.variables.contains_key(&local) => {
                let table = refer_to(self.variables[&local]);
                self.replaced.insert(table);
                table
            }
            // What was a pointer into the variable is now the value itself.
            (_, Expression::Load { pointer }) if is_in_constant(b, pointer) => pointer,
            (_, Expression::Access { base, index }) if self.pointers.contains_key(&base) => {
                if let Some(entry) = load_without_clamp(b, self.pointers[&base], index) {
                    return entry;
                }
                let element = b.element(self.pointers[&base], index);
                load(&mut self.pointers, element)
            }
            (_, Expression::AccessIndex { base, index }) if self.pointers.contains_key(&base) => {
                let field = b.field(self.pointers[&base], index);
                load(&mut self.pointers, field)
            }
            (_, other) => b.append(other),
        }
    }

    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        if !matches!(statement, Statement::Store { pointer, .. } if self.replaced.contains(&pointer))
        {
            b.push(statement);
        }
        None
    }
}

/// `table[min(i, last)]` as a branch, if `i` is a variable and the entry a number or vector.
///
/// Mesa unrolls a loop of unknown length as far as a table that its counter indexes, but does not see
/// through a clamp.
fn load_without_clamp(b: &Builder<'_>, table: Value, clamped: Value) -> Option<Value> {
    let (ty, index, unsigned, last) = b.inspect(|module, function| {
        let TypeInner::Array { base, .. } =
            module.types[ir::global_part(module, function, table)?].inner
        else {
            return None;
        };
        module.types[base].inner.vector_size_and_scalar()?;
        let Expression::Math { fun: MathFunction::Min, arg, arg1: Some(last), .. } =
            function.expressions[clamped]
        else {
            return None;
        };
        let Literal::U32(..MOST_UNROLLED) = ir::constant_scalar(module, function, last)? else {
            return None;
        };
        let index = match function.expressions[arg] {
            Expression::As { expr, .. } => expr,
            _ => arg,
        };
        let Expression::Load { pointer } = function.expressions[index] else { return None };
        let Expression::LocalVariable(local) = function.expressions[pointer] else { return None };
        let scalar = module.types[function.local_variables[local].ty].inner.scalar();
        matches!(scalar, Some(Scalar::I32 | Scalar::U32)).then_some((base, index, arg, last))
    })?;
    let entry = b.local("entry", ty);
    let load = |index| b.store(entry, b.load(b.element(table, index)));
    b.if_else(b.less(unsigned, last), || load(index), || load(last));
    Some(b.load(entry))
}

fn is_in_constant(b: &Builder<'_>, value: Value) -> bool {
    b.inspect(|_, function| {
        matches!(function.expressions[ir::access_root(function, value)], Expression::Constant(_))
    })
}

/// No expression may refer to the variables for which `is_removed` holds.
fn remove_variables(function: &mut Function, is_removed: impl Fn(Handle<LocalVariable>) -> bool) {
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
