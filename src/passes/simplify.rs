//! Making functions smaller. naga's readers repeat an expression for each mention, and every later
//! step, its validator and writers too, pays for each one.

use naga::{
    AddressSpace, Block, Constant, Expression, FastHashMap, Function, Handle, LocalVariable,
    Module, Statement, TypeInner, proc::HashableLiteral,
};

use crate::ir::{
    self, Builder, Global, Rules, Scope, Value,
    walk::{self, Reference},
};

/// Shares the literals, variables, members and loads that a function repeats.
///
/// ```wgsl
/// let _e1 = i; if _e1 < 4 { let _e2 = i; let _e3 = i; a[_e2] = b[_e3]; }   // before
/// let _e1 = i; if _e1 < 4 { a[_e1] = b[_e1]; }                             // after
/// ```
///
/// A load is shared only if nothing can have changed its memory in between, and never if it is
/// atomic or volatile. A value that has a name keeps it. [`Shader`](crate::Shader) has run this pass.
pub fn simplify(module: &mut Module) {
    for id in ir::functions(module).map(|(id, _)| id).collect::<Vec<_>>() {
        let function = id.get_mut(module);
        unnest_last_blocks(&mut function.body);
        // The WGSL reader names the arguments a second time, and no writer looks there.
        function.named_expressions.retain(|&value, _| {
            !matches!(function.expressions[value], Expression::FunctionArgument(_))
        });
        let mut share = Share::new(function);
        ir::rewrite(module, id, &mut share);
    }
}

/// Takes the braces off a block that ends another, such as the body of a `for` loop.
fn unnest_last_blocks(block: &mut Block) {
    while let Some(Statement::Block(inner)) = block.last_mut() {
        let inner = std::mem::take(inner);
        block.cull(block.len() - 1..);
        block.extend_block(inner);
    }
    block.iter_mut().flat_map(walk::blocks_mut).for_each(unnest_last_blocks);
}

/// Two expressions with one key have one value.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Literal(HashableLiteral),
    Constant(Handle<Constant>),
    Global(Global),
    Local(Handle<LocalVariable>),
    Field(Value, u32),
    /// Through this pointer, of memory that last may have changed then.
    Load(Value, Moment),
}

/// Counts the places, in the order of the code, at which memory may change.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Moment(u32);

struct Share {
    is_named: Vec<bool>,
    /// What has been computed, each with the block in which it can be used again.
    computed: FastHashMap<Key, (Value, Scope)>,
    now: Moment,
    /// By local variable.
    last_change: Vec<Moment>,
    /// For all other variables together, as a pointer argument or a binding may be any of them.
    last_outside_change: Moment,
    /// A loop's later statements run before its earlier ones too, so its start changes everything.
    last_loop_start: Moment,
}

impl Share {
    fn new(function: &Function) -> Self {
        let mut is_named = vec![false; function.expressions.len()];
        function.named_expressions.keys().for_each(|value| is_named[value.index()] = true);
        Self {
            is_named,
            computed: FastHashMap::with_capacity_and_hasher(
                function.expressions.len() / 2,
                Default::default(),
            ),
            now: Moment::default(),
            last_change: vec![Moment::default(); function.local_variables.len()],
            last_outside_change: Moment::default(),
            last_loop_start: Moment::default(),
        }
    }

    fn key(&self, module: &Module, function: &Function, expression: &Expression) -> Option<Key> {
        Some(match *expression {
            Expression::Literal(literal) => Key::Literal(literal.into()),
            Expression::Constant(constant) => Key::Constant(constant),
            Expression::GlobalVariable(global) => Key::Global(global),
            Expression::LocalVariable(local) => Key::Local(local),
            // The text writers spell an access out at each use. Of a computed value, that would
            // repeat the computation.
            Expression::AccessIndex { base, index } if root(function, base).needs_pre_emit() => {
                Key::Field(base, index)
            }
            Expression::Load { pointer } => {
                Key::Load(pointer, self.last_change(module, function, pointer)?)
            }
            _ => return None,
        })
    }

    /// `None` if each load through `pointer` has to be made.
    fn last_change(&self, module: &Module, function: &Function, pointer: Value) -> Option<Moment> {
        let change = match *root(function, pointer) {
            Expression::LocalVariable(local) => self.last_change[local.index()],
            Expression::GlobalVariable(global) => {
                let global = &module.global_variables[global];
                let is_atomic = ir::global_part(module, function, pointer)
                    .is_some_and(|ty| matches!(module.types[ty].inner, TypeInner::Atomic(_)));
                match global.space {
                    AddressSpace::Uniform | AddressSpace::Immediate => return Some(Moment(0)),
                    _ if is_atomic || !global.memory_decorations.is_empty() => return None,
                    _ => self.last_outside_change,
                }
            }
            _ => self.last_outside_change,
        };
        Some(change.max(self.last_loop_start))
    }

    fn tick(&mut self) -> Moment {
        self.now.0 += 1;
        self.now
    }
}

impl Rules for Share {
    fn expression(&mut self, b: &Builder<'_>, original: Value, expression: Expression) -> Value {
        let Some(key) = b.inspect(|module, function| self.key(module, function, &expression))
        else {
            return b.append(expression);
        };
        let is_named = self.is_named[original.index()];
        if let Some(&(earlier, scope)) = self.computed.get(&key).filter(|_| !is_named)
            && b.is_inside(scope)
        {
            return earlier;
        }
        let value = b.append(expression);
        // To WGSL, a literal that a `let` names is no constant, and so not the same as others.
        if !is_named || matches!(key, Key::Load(..)) {
            self.computed.insert(key, (value, b.scope()));
        }
        value
    }

    fn enter(&mut self, statement: &Statement) {
        if let Statement::Loop { .. } = statement {
            self.last_loop_start = self.tick();
        }
    }

    fn statement(&mut self, b: &Builder<'_>, mut statement: Statement) -> Option<Value> {
        let local_of = |pointer| {
            b.inspect(|_, function| match *root(function, pointer) {
                Expression::LocalVariable(local) => Some(local),
                _ => None,
            })
        };
        let stays_inside = match statement {
            Statement::Store { pointer, .. } => local_of(pointer).is_some(),
            Statement::Break | Statement::Continue | Statement::Return { .. } => true,
            _ => walk::has_blocks(&statement),
        };
        if !stays_inside {
            self.last_outside_change = self.tick();
        }
        // A local variable can only change where a statement is given a pointer into it.
        walk::statement(&mut statement, |reference| {
            if let Reference::Operand(&mut operand) = reference
                && let Some(local) = local_of(operand)
            {
                self.last_change[local.index()] = self.tick();
            }
        });
        b.push(statement);
        None
    }
}

fn root(function: &Function, value: Value) -> &Expression {
    &function.expressions[ir::access_root(function, value)]
}
