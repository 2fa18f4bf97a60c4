//! Rebuilds a function, which is the only way to put new code in the middle of one: an
//! expression must come after its operands, and naga's arenas only grow at the end.

use naga::{Arena, Block, Expression, Function, Handle, LocalVariable, Module, Statement};

use super::{
    Builder, FunctionId, Value,
    builder::needs_emit,
    walk::{self, Reference},
};

/// What a pass turns each expression and statement into. By default, itself.
///
/// The rules get their input with its operands already rewritten, and `b` appends where the
/// original was evaluated.
///
/// ```
/// use naga_pipeline::{ir::{self, Builder, Value}, naga::{self, Expression, MathFunction}};
///
/// /// `saturate(x)` becomes `min(max(x, 0.0), 1.0)`, for scalars of `f32`.
/// struct SpellOutSaturate;
///
/// impl ir::Rules for SpellOutSaturate {
///     fn expression(&mut self, b: &Builder, _: Value, expression: Expression) -> Value {
///         match expression {
///             Expression::Math { fun: MathFunction::Saturate, arg, .. } => {
///                 b.min(b.max(arg, 0.0), 1.0)
///             }
///             other => b.append(other),
///         }
///     }
/// }
///
/// let mut module = naga::front::wgsl::parse_str("fn f(x: f32) -> f32 { return saturate(x); }")?;
/// let functions: Vec<_> = ir::functions(&module).map(|(id, _)| id).collect();
/// for id in functions {
///     ir::rewrite(&mut module, id, &mut SpellOutSaturate);
/// }
/// ir::validate(&module)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Rules {
    /// Appends what replaces the expression that had the handle `original`.
    ///
    /// Literals, arguments and variables are visited first, at the start of the function.
    fn expression(&mut self, b: &Builder<'_>, original: Value, expression: Expression) -> Value {
        let _ = original;
        b.append(expression)
    }

    /// Called with the original of a statement that holds blocks, before the code in them is visited.
    fn enter(&mut self, statement: &Statement) {
        let _ = statement;
    }

    /// Pushes what replaces a statement, whose blocks are rewritten already. `Emit` is never visited.
    ///
    /// If this returns a value, later code uses that in place of the statement's result.
    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        b.push(statement);
        None
    }
}

/// Rebuilds one function of `module` by `rules`, keeping its names, spans and variables.
pub fn rewrite(module: &mut Module, id: FunctionId, rules: &mut impl Rules) {
    let mut function = std::mem::take(id.get_mut(module));
    // The emptied function keeps its signature and its variables.
    let code = Code::take(&mut function);
    let variables = function.local_variables.iter_mut();
    let locals: Vec<_> = variables.map(|(local, variable)| (local, variable.init.take())).collect();
    let b = Builder::new(module, function);
    code.copy(&b, &locals, rules);
    *id.get_mut(module) = b.finish();
}

/// Rebuilds by `rules` each function for which `applies` holds. The others cost only that test.
pub fn rewrite_where(
    module: &mut Module,
    applies: impl Fn(&Module, &Function) -> bool,
    rules: &mut impl Rules,
) {
    let chosen = super::functions(module).filter(|(_, function)| applies(module, function));
    for id in chosen.map(|(id, _)| id).collect::<Vec<_>>() {
        rewrite(module, id, rules);
    }
}

/// Appends the variables and code of `function` to `b`, by `rules`.
///
/// Unless the two functions have one signature, the rules must replace arguments and returns.
pub fn copy_body(b: &Builder<'_>, mut function: Function, rules: &mut impl Rules) {
    let locals = function.local_variables.drain().map(|(_, mut variable, span)| {
        b.set_span(span);
        let initializer = variable.init.take();
        (b.declare_local(variable), initializer)
    });
    let locals: Vec<_> = locals.collect();
    Code::take(&mut function).copy(b, &locals, rules);
}

/// For each of the original variables, the one that it is now, and its original initializer.
type Locals = [(Handle<LocalVariable>, Option<Value>)];

/// All of a function but its signature and its variables.
struct Code {
    expressions: Arena<Expression>,
    names: Vec<(Value, String)>,
    body: Block,
}

impl Code {
    fn take(function: &mut Function) -> Self {
        let room = room_for(&function.body);
        Self {
            expressions: function.expressions.take(),
            names: function.named_expressions.drain(..).collect(),
            body: std::mem::replace(&mut function.body, room),
        }
    }

    fn copy(self, b: &Builder<'_>, locals: &Locals, rules: &mut impl Rules) {
        let mut copier = Copier {
            b,
            rules,
            locals,
            originals: &self.expressions,
            copies: vec![None; self.expressions.len()],
        };

        for (original, expression) in self.expressions.iter() {
            if expression.needs_pre_emit() {
                copier.evaluate(original);
            }
        }
        for &(local, initializer) in locals {
            if let Some(value) = initializer {
                b.initialize_local(local, copier.initializer(value));
            }
        }
        copier.statements(self.body);
        for (original, name) in self.names {
            if let Some(copy) = copier.copies[original.index()] {
                b.named(name, copy);
            }
        }
    }
}

/// An empty block with room for a copy of `block`, and for the little that rules mostly add.
fn room_for(block: &Block) -> Block {
    Block::with_capacity(block.len() + block.len() / 2 + 2)
}

struct Copier<'a, 'm, R> {
    b: &'a Builder<'m>,
    rules: &'a mut R,
    locals: &'a Locals,
    originals: &'a Arena<Expression>,
    /// What each original expression became, once it has been evaluated.
    copies: Vec<Option<Value>>,
}

impl<R: Rules> Copier<'_, '_, R> {
    fn statements(&mut self, block: Block) {
        for (mut statement, span) in block.span_into_iter() {
            if let Statement::Emit(range) = statement {
                range.for_each(|original| _ = self.evaluate(original));
                continue;
            }
            if walk::has_blocks(&statement) {
                self.rules.enter(&statement);
                for block in walk::blocks_mut(&mut statement).filter(|block| !block.is_empty()) {
                    let original = std::mem::take(block);
                    let copy = room_for(&original);
                    *block = self.b.continue_block(copy, || self.statements(original));
                }
            }
            let mut result = None;
            walk::statement(&mut statement, |reference| match reference {
                Reference::Operand(value) => *value = self.operand(*value),
                Reference::Result(value) => {
                    result = Some(*value);
                    *value = self.evaluate(*value);
                }
                _ => {}
            });
            self.b.set_span(span);
            if let (Some(replacement), Some(result)) =
                (self.rules.statement(self.b, statement), result)
            {
                self.copies[result.index()] = Some(replacement);
            }
        }
    }

    fn evaluate(&mut self, original: Value) -> Value {
        let copy = self.copy(original);
        self.copies[original.index()] = Some(copy);
        copy
    }

    /// naga's SPIR-V reader leaves some operands unemitted. Those are evaluated at each use.
    fn operand(&mut self, original: Value) -> Value {
        self.copies[original.index()].unwrap_or_else(|| self.copy(original))
    }

    fn copy(&mut self, original: Value) -> Value {
        let mut expression = self.originals[original].clone();
        walk::expression(&mut expression, |reference| match reference {
            Reference::Operand(value) => *value = self.operand(*value),
            Reference::Local(local) => *local = self.locals[local.index()].0,
            _ => {}
        });
        self.b.set_span(self.originals.get_span(original));
        self.rules.expression(self.b, original, expression)
    }

    /// An initializer must stay a constant expression, so the rules do not see it.
    fn initializer(&mut self, original: Value) -> Value {
        if !needs_emit(&self.originals[original]) {
            return self.operand(original);
        }
        let mut expression = self.originals[original].clone();
        walk::expression(&mut expression, |reference| {
            if let Reference::Operand(value) = reference {
                *value = self.initializer(*value);
            }
        });
        self.b.set_span(self.originals.get_span(original));
        self.b.append_unemitted(expression)
    }
}
