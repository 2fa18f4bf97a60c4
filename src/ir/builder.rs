//! Writing a function's statements and blocks.

use std::cell::RefCell;

use naga::{
    AtomicFunction, Block, Expression, Function, FunctionArgument, Handle, Literal, LocalVariable,
    Module, PredeclaredType, Scalar, Span, Statement, Type, TypeInner, proc::TypeResolution,
};

use super::{TypeCache, Value, types};

/// Appends code to a function, and manages `Emit` statements and spans.
///
/// Its methods take `&self`, so that calls nest as the expressions do:
///
/// ```
/// # use naga_pipeline::{ir::Builder, naga};
/// # let mut module = naga::Module::default();
/// let b = Builder::new(&mut module, naga::Function::default());
/// let word = b.value(0x80ff_u32);
/// let byte = b.and(b.shift_right(word, 8_u32), 0xff_u32);
/// let unorm = b.divide(b.to_f32(byte), 255.0);
/// b.if_then(b.less(unorm, 0.5), || b.push(naga::Statement::Kill));
/// let function = b.finish();
/// # module.functions.append(function, naga::Span::UNDEFINED);
/// # naga_pipeline::ir::validate(&module).unwrap();
/// ```
#[derive(Debug)]
pub struct Builder<'m> {
    state: RefCell<State<'m>>,
}

#[derive(Debug)]
struct State<'m> {
    module: &'m mut Module,
    /// Its `body` is the innermost open block.
    function: Function,
    /// Expressions from this index on still need their `Emit`.
    unemitted: usize,
    span: Span,
    types: TypeCache,
    /// The blocks being written, outermost first, by the order in which they were opened.
    open_blocks: Vec<usize>,
    blocks_opened: usize,
}

/// A block under construction. What was computed in it can be used until it is closed.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    depth: usize,
    block: usize,
}

/// An expression, or a Rust number or `bool` that stands for its literal.
pub trait Operand: Copy {
    /// The expression, appended to `b` if it is new.
    fn into_value(self, b: &Builder<'_>) -> Value;
}

impl Operand for Value {
    fn into_value(self, _: &Builder<'_>) -> Value {
        self
    }
}

impl Operand for u32 {
    fn into_value(self, b: &Builder<'_>) -> Value {
        b.append(Expression::Literal(Literal::U32(self)))
    }
}

impl Operand for i32 {
    fn into_value(self, b: &Builder<'_>) -> Value {
        b.append(Expression::Literal(Literal::I32(self)))
    }
}

impl Operand for f32 {
    fn into_value(self, b: &Builder<'_>) -> Value {
        b.append(Expression::Literal(Literal::F32(self)))
    }
}

impl Operand for bool {
    fn into_value(self, b: &Builder<'_>) -> Value {
        b.append(Expression::Literal(Literal::Bool(self)))
    }
}

impl State<'_> {
    fn emit_pending(&mut self) {
        let expressions = &self.function.expressions;
        if self.unemitted < expressions.len() {
            let range = expressions.range_from(self.unemitted);
            self.unemitted = expressions.len();
            self.function.body.push(Statement::Emit(range), self.span);
        }
    }
}

impl<'m> Builder<'m> {
    /// A builder that appends to the body of `function`, whose types and callees are `module`'s.
    pub fn new(module: &'m mut Module, function: Function) -> Self {
        let state = State {
            module,
            unemitted: function.expressions.len(),
            function,
            span: Span::UNDEFINED,
            types: TypeCache::default(),
            open_blocks: vec![0],
            blocks_opened: 1,
        };
        Self { state: RefCell::new(state) }
    }

    /// The function as written.
    pub fn finish(self) -> Function {
        self.finish_with_module().0
    }

    /// The function as written, and the module to put it in.
    pub fn finish_with_module(self) -> (Function, &'m mut Module) {
        let mut state = self.state.into_inner();
        state.emit_pending();
        (state.function, state.module)
    }

    /// Gives access to the module, for instance to declare a type. `action` must not use `self`.
    pub fn with_module<T>(&self, action: impl FnOnce(&mut Module) -> T) -> T {
        action(self.state.borrow_mut().module)
    }

    /// Looks at the module and at the function so far. `action` must not change `self`.
    pub fn inspect<T>(&self, action: impl FnOnce(&Module, &Function) -> T) -> T {
        let state = self.state.borrow();
        action(state.module, &state.function)
    }

    /// The module's nameless type of that shape.
    pub fn ty(&self, inner: TypeInner) -> Handle<Type> {
        self.with_module(|module| types::intern(module, inner))
    }

    /// The type of `value`, or `None` if it is ill-typed.
    pub fn type_of(&self, value: Value) -> Option<TypeResolution> {
        let state = &mut *self.state.borrow_mut();
        state.types.resolve(state.module, &state.function, value).cloned()
    }

    /// Like [`type_of`](Self::type_of), with a type handle looked up.
    pub fn shape_of(&self, value: Value) -> Option<TypeInner> {
        let state = &mut *self.state.borrow_mut();
        state.types.inner(state.module, &state.function, value).cloned()
    }

    /// Attributes the code that follows to `span` of the source.
    pub fn set_span(&self, span: Span) {
        self.state.borrow_mut().span = span;
    }

    /// `operand` as an expression.
    pub fn value(&self, operand: impl Operand) -> Value {
        operand.into_value(self)
    }

    /// Appends any expression, to be evaluated at this point.
    pub fn append(&self, expression: Expression) -> Value {
        if !needs_emit(&expression) {
            return self.append_unemitted(expression);
        }
        let state = &mut *self.state.borrow_mut();
        state.function.expressions.append(expression, state.span)
    }

    /// Appends an expression outside every `Emit`, as a variable's initializer may be.
    pub(super) fn append_unemitted(&self, expression: Expression) -> Value {
        let state = &mut *self.state.borrow_mut();
        state.emit_pending();
        state.unemitted += 1;
        state.function.expressions.append(expression, state.span)
    }

    /// Makes the writers bind `value` to a name, as `let` does.
    pub fn named(&self, name: impl Into<String>, value: Value) -> Value {
        self.state.borrow_mut().function.named_expressions.insert(value, name.into());
        value
    }

    /// Adds a parameter to the function, and returns its value.
    pub fn argument(&self, argument: FunctionArgument) -> Value {
        let index = {
            let arguments = &mut self.state.borrow_mut().function.arguments;
            arguments.push(argument);
            arguments.len() - 1
        };
        self.append(Expression::FunctionArgument(index as u32))
    }

    /// Declares a variable that is zero when the function starts, and returns a pointer to it.
    pub fn local(&self, name: impl Into<String>, ty: Handle<Type>) -> Value {
        let local = self.declare_local(LocalVariable { name: Some(name.into()), ty, init: None });
        self.append(Expression::LocalVariable(local))
    }

    pub(super) fn declare_local(&self, variable: LocalVariable) -> Handle<LocalVariable> {
        let state = &mut *self.state.borrow_mut();
        state.function.local_variables.append(variable, state.span)
    }

    pub(super) fn initialize_local(&self, local: Handle<LocalVariable>, value: Value) {
        self.state.borrow_mut().function.local_variables[local].init = Some(value);
    }

    /// Appends any statement but `Emit`.
    pub fn push(&self, statement: Statement) {
        let state = &mut *self.state.borrow_mut();
        state.emit_pending();
        state.function.body.push(statement, state.span);
    }

    /// `*pointer = value;`
    pub fn store(&self, pointer: Value, value: impl Operand) {
        self.push(Statement::Store { pointer, value: self.value(value) });
    }

    /// `atomicAdd(pointer, value)` or another atomic operation. Returns the old value, or for a
    /// compare-exchange a struct of that and whether it succeeded.
    pub fn atomic(&self, pointer: Value, fun: AtomicFunction, value: impl Operand) -> Value {
        let value = self.value(value);
        let scalar = self.shape_of(value).and_then(|shape| shape.scalar()).unwrap_or(Scalar::U32);
        let comparison = matches!(fun, AtomicFunction::Exchange { compare: Some(_) });
        let ty = match comparison {
            true => self.with_module(|module| {
                let outcome = PredeclaredType::AtomicCompareExchangeWeakResult(scalar);
                module.generate_predeclared_type(outcome)
            }),
            false => self.ty(TypeInner::Scalar(scalar)),
        };
        let result = self.append(Expression::AtomicResult { ty, comparison });
        self.push(Statement::Atomic { pointer, fun, value, result: Some(result) });
        result
    }

    /// `function(arguments)`, and its result if it has one.
    pub fn call(&self, function: Handle<Function>, arguments: Vec<Value>) -> Option<Value> {
        let returns = self.inspect(|module, _| {
            module.functions.try_get(function).is_ok_and(|callee| callee.result.is_some())
        });
        let result = returns.then(|| self.append(Expression::CallResult(function)));
        self.push(Statement::Call { function, arguments, result });
        result
    }

    /// The block of what `write` appends, for a statement that is pushed next.
    pub fn block(&self, write: impl FnOnce()) -> Block {
        self.continue_block(Block::new(), write)
    }

    pub(super) fn continue_block(&self, block: Block, write: impl FnOnce()) -> Block {
        let (outer, span) = {
            let state = &mut *self.state.borrow_mut();
            state.emit_pending();
            state.open_blocks.push(state.blocks_opened);
            state.blocks_opened += 1;
            (std::mem::replace(&mut state.function.body, block), state.span)
        };
        write();
        let state = &mut *self.state.borrow_mut();
        state.emit_pending();
        state.open_blocks.pop();
        state.span = span;
        std::mem::replace(&mut state.function.body, outer)
    }

    /// `if condition { accept }`
    pub fn if_then(&self, condition: Value, accept: impl FnOnce()) {
        self.if_else(condition, accept, || ());
    }

    /// `if condition { accept } else { reject }`
    pub fn if_else(&self, condition: Value, accept: impl FnOnce(), reject: impl FnOnce()) {
        let (accept, reject) = (self.block(accept), self.block(reject));
        self.push(Statement::If { condition, accept, reject });
    }

    /// `while condition { body }`. The code of `condition` runs before each iteration.
    pub fn while_loop(&self, condition: impl FnOnce() -> Value, body: impl FnOnce()) {
        let body = self.block(|| {
            self.if_else(condition(), || (), || self.push(Statement::Break));
            body();
        });
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
    }

    /// The block being written.
    pub fn scope(&self) -> Scope {
        let blocks = &self.state.borrow().open_blocks;
        Scope { depth: blocks.len() - 1, block: blocks[blocks.len() - 1] }
    }

    /// Whether everything computed in `scope` so far has run by the time code appended now does.
    pub fn is_inside(&self, scope: Scope) -> bool {
        self.state.borrow().open_blocks.get(scope.depth) == Some(&scope.block)
    }
}

/// Whether an `Emit` must cover `expression`. For all others, none may.
pub(super) fn needs_emit(expression: &Expression) -> bool {
    !expression.needs_pre_emit()
        && !matches!(
            expression,
            Expression::CallResult(_)
                | Expression::AtomicResult { .. }
                | Expression::WorkGroupUniformLoadResult { .. }
                | Expression::RayQueryProceedResult
                | Expression::SubgroupBallotResult
                | Expression::SubgroupOperationResult { .. }
        )
}
