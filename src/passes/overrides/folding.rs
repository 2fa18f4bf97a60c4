//! Working out every expression that depends on an override.
//!
//! naga's `process_overrides` folds inside functions, where a result can be an earlier expression.
//! It then moves the ends of `Emit` ranges there, and breaks valid code. Here all folding is done at
//! module scope, which has no `Emit`.

use naga::{
    Constant, Expression, Handle, Literal, Module, Override, Span,
    proc::{
        ConstantEvaluator, ConstantEvaluatorError, ExpressionKindTracker, Layouter, TypeResolution,
    },
};

use crate::{
    Error, ErrorKind, Result,
    ir::{
        self, FunctionId, Rules, TypeCache, Value, types,
        walk::{self, Reference},
    },
};

pub(super) struct Folder<'m> {
    pub(super) module: &'m mut Module,
    kinds: ExpressionKindTracker,
    layouter: Layouter,
    /// What each original expression at module scope has become.
    folded: Vec<Value>,
    /// The value that was given to each override, or else its folded default once that is known.
    values: Vec<Option<Value>>,
}

impl<'m> Folder<'m> {
    /// Folds the expressions at module scope. `given` has an entry for each override, and those
    /// with `None` have a default.
    pub(super) fn new(module: &'m mut Module, given: &[Option<Literal>]) -> Result<Self> {
        let originals: Vec<_> = module.global_expressions.iter().map(|(value, _)| value).collect();
        let mut append = |literal| {
            module.global_expressions.append(Expression::Literal(literal), Span::UNDEFINED)
        };
        let values = given.iter().map(|literal| literal.map(&mut append)).collect();
        let kinds = ExpressionKindTracker::from_arena(&module.global_expressions);
        let mut folder =
            Self { module, kinds, layouter: Layouter::default(), folded: Vec::new(), values };

        for original in originals {
            let span = folder.module.global_expressions.get_span(original);
            let folded = match folder.module.global_expressions[original].clone() {
                _ if folder.kinds.is_const(original) => original,
                Expression::Override(handle) => folder.value_of(handle)?,
                mut expression => {
                    map_operands(&mut expression, |operand| folder.at_module_scope(operand));
                    folder.evaluate(expression, span).map_err(|cause| failure(&cause, span))?
                }
            };
            folder.folded.push(folded);
        }
        Ok(folder)
    }

    /// The folded form of an expression at module scope.
    pub(super) fn at_module_scope(&self, original: Value) -> Value {
        self.folded.get(original.index()).copied().unwrap_or(original)
    }

    pub(super) fn value_of(&self, handle: Handle<Override>) -> Result<Value> {
        let default = || Some(self.at_module_scope(self.module.overrides[handle].init?));
        self.values[handle.index()]
            .or_else(default)
            .ok_or_else(|| super::missing(self.module, handle))
    }

    fn evaluate(
        &mut self,
        expression: Expression,
        span: Span,
    ) -> Result<Value, ConstantEvaluatorError> {
        ConstantEvaluator::for_wgsl_module(self.module, &mut self.kinds, &mut self.layouter, false)
            .try_eval_and_append(expression, span)
    }

    /// Replaces each expression of a function that depends only on overrides by a constant.
    /// `named` has the constant for each override itself.
    pub(super) fn fold_function(
        &mut self,
        id: FunctionId,
        named: &[Handle<Constant>],
    ) -> Result<()> {
        let expressions = &id.get(self.module).expressions;
        if expressions.fetch_if(|each| matches!(each, Expression::Override(_))).is_none() {
            return Ok(());
        }
        let kinds = ExpressionKindTracker::from_arena(expressions);
        let foldable: Vec<_> = expressions
            .iter()
            .map(|(value, _)| value)
            .filter(|&value| kinds.is_const_or_override(value))
            .collect();
        let mut copies = vec![None; expressions.len()];
        let mut types = TypeCache::default();

        for value in foldable {
            let expressions = &id.get(self.module).expressions;
            let (mut expression, span) = (expressions[value].clone(), expressions.get_span(value));
            let mut has_all_operands = true;
            map_operands(&mut expression, |operand| {
                has_all_operands &= copies[operand.index()].is_some();
                copies[operand.index()].unwrap_or(operand)
            });
            let constant = if let Expression::Override(handle) = expression {
                copies[value.index()] = Some(self.value_of(handle)?);
                named[handle.index()]
            } else {
                let init = match has_all_operands.then(|| self.evaluate(expression, span)) {
                    Some(Ok(init)) => init,
                    Some(Err(cause)) if !kinds.is_const(value) && !is_left_to_run_time(&cause) => {
                        return Err(failure(&cause, span));
                    }
                    _ => continue,
                };
                copies[value.index()] = Some(init);
                let ty = match types.resolve(self.module, id.get(self.module), value).cloned() {
                    Some(TypeResolution::Handle(ty)) if !kinds.is_const(value) => ty,
                    Some(TypeResolution::Value(inner)) if !kinds.is_const(value) => {
                        types::intern(self.module, inner)
                    }
                    _ => continue,
                };
                self.module.constants.append(Constant { name: None, ty, init }, span)
            };
            *id.get_mut(self.module).expressions.get_mut(value) = Expression::Constant(constant);
        }

        // Constants must be outside every `Emit`, and a rewrite puts them there.
        struct Unchanged;
        impl Rules for Unchanged {}
        ir::rewrite(self.module, id, &mut Unchanged);
        Ok(())
    }
}

fn map_operands(expression: &mut Expression, mut map: impl FnMut(Value) -> Value) {
    walk::expression(expression, |reference| {
        if let Reference::Operand(operand) = reference {
            *operand = map(*operand);
        }
    });
}

/// naga's evaluator lacks some built-in functions, and products of matrices.
fn is_left_to_run_time(cause: &ConstantEvaluatorError) -> bool {
    matches!(
        cause,
        ConstantEvaluatorError::NotImplemented(_) | ConstantEvaluatorError::InvalidBinaryOpArgs
    )
}

fn failure(cause: &ConstantEvaluatorError, span: Span) -> Error {
    Error::from_cause(ErrorKind::Override, cause).label(span, "with these values of the overrides")
}
