//! Evaluating override expressions.
//!
//! naga's `process_overrides` folds inside functions, where a result can be an earlier expression.
//! It then moves the ends of `Emit` ranges there, and breaks valid code. Here all folding is done at
//! module scope, which has no `Emit`.

use naga::{
    Arena, BinaryOperator, Constant, Expression, FastIndexMap, Function, Handle, Literal, Module,
    Override, Span, Type, TypeInner,
    front::Typifier,
    proc::{
        ConstantEvaluator, ConstantEvaluatorError, ExpressionKindTracker, Layouter, ResolveContext,
        TypeResolution,
    },
};

use super::{
    builtins::{self, Components},
    let_values, scalars, short_circuit,
};
use crate::{
    Error, ErrorKind, Result,
    ir::{
        self, FunctionId, Rules, TypeCache, Value, types,
        walk::{self, Reference},
    },
};

/// What becomes of an override.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Given(Literal),
    Default,
    /// It stays an override, and what is computed from it stays as it is.
    Open,
}

pub(super) struct Folder<'m> {
    pub(super) module: &'m mut Module,
    kinds: ExpressionKindTracker,
    layouter: Layouter,
    typifier: Typifier,
    /// What each original expression at module scope has become. A failure counts only where the
    /// value is needed: not behind a short circuit, nor as the default of an override that is given.
    folded: Vec<Result<Value>>,
    /// The value that was given to each override.
    given: Vec<Option<Value>>,
    settings: &'m [Setting],
}

impl<'m> Folder<'m> {
    /// Folds the expressions at module scope. `settings` has an entry for each override.
    pub(super) fn new(module: &'m mut Module, settings: &'m [Setting]) -> Self {
        let originals: Vec<_> = module.global_expressions.iter().map(|(value, _)| value).collect();
        let given = settings.iter().map(|&setting| {
            let Setting::Given(literal) = setting else { return None };
            Some(module.global_expressions.append(Expression::Literal(literal), Span::UNDEFINED))
        });
        let given = given.collect();
        let kinds = ExpressionKindTracker::from_arena(&module.global_expressions);
        let (layouter, typifier) = Default::default();
        let mut folder =
            Self { module, kinds, layouter, typifier, folded: Vec::new(), given, settings };
        for original in originals {
            let folded = folder.fold_at_module_scope(original);
            folder.folded.push(folded);
        }
        folder
    }

    fn fold_at_module_scope(&mut self, original: Value) -> Result<Value> {
        let span = self.module.global_expressions.get_span(original);
        let mut expression = self.module.global_expressions[original].clone();
        match expression {
            _ if self.kinds.is_const(original) => return Ok(original),
            // An open one is appended again, so that it still follows its default.
            Expression::Override(handle) if !self.is_open(handle) => return self.value_of(handle),
            Expression::Binary {
                op: op @ (BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr),
                left,
                ..
            } => {
                let left = self.at_module_scope(left)?;
                let decisive = Some(Literal::Bool(op == BinaryOperator::LogicalOr));
                if scalars::of(self.module, &self.module.global_expressions, left) == [decisive] {
                    return Ok(left);
                }
            }
            _ => {}
        }
        map_operands(&mut expression, |operand| self.at_module_scope(operand))?;
        self.evaluate(expression, span).map_err(|cause| failure(&cause, span))
    }

    /// The folded form of an expression at module scope.
    pub(super) fn at_module_scope(&self, original: Value) -> Result<Value> {
        self.folded.get(original.index()).cloned().unwrap_or(Ok(original))
    }

    pub(super) fn is_open(&self, handle: Handle<Override>) -> bool {
        self.settings[handle.index()] == Setting::Open
    }

    pub(super) fn value_of(&self, handle: Handle<Override>) -> Result<Value> {
        match (self.given[handle.index()], self.module.overrides[handle].init) {
            (Some(value), _) => Ok(value),
            (None, Some(default)) => self.at_module_scope(default),
            (None, None) => Err(super::missing(self.module, handle)),
        }
    }

    fn evaluate(
        &mut self,
        expression: Expression,
        span: Span,
    ) -> Result<Value, ConstantEvaluatorError> {
        let outcome = self.evaluate_with_naga(expression.clone(), span);
        if let Err(ConstantEvaluatorError::NotImplemented(_)) = outcome
            && let Some(ty) = self.type_of(&expression)
        {
            let rows = match self.module.types[ty].inner {
                TypeInner::Matrix { rows, .. } => rows as usize,
                _ => 1,
            };
            if let Some(components) = builtins::evaluate(self.module, &expression, rows) {
                return self.construct(ty, &mut components?, span);
            }
        }
        outcome
    }

    fn evaluate_with_naga(
        &mut self,
        expression: Expression,
        span: Span,
    ) -> Result<Value, ConstantEvaluatorError> {
        ConstantEvaluator::for_wgsl_module(self.module, &mut self.kinds, &mut self.layouter, true)
            .try_eval_and_append(expression, span)
    }

    /// The type of an expression whose operands are at module scope.
    fn type_of(&mut self, expression: &Expression) -> Option<Handle<Type>> {
        let (arena, no_variables) = (&self.module.global_expressions, Arena::new());
        let context = ResolveContext::with_locals(self.module, &no_variables, &[]);
        self.typifier.grow(arena.iter().next_back()?.0, arena, &context).ok()?;
        let resolution = context.resolve(expression, |operand| Ok(&self.typifier[operand])).ok()?;
        Some(declare(self.module, resolution))
    }

    /// A constant of type `ty`, made of the next `components`.
    fn construct(
        &mut self,
        ty: Handle<Type>,
        components: &mut Components,
        span: Span,
    ) -> Result<Value, ConstantEvaluatorError> {
        let parts = match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) => {
                let overflow = || ConstantEvaluatorError::Overflow("built-in".to_owned());
                let literal = components.next_as(scalar).ok_or_else(overflow)?;
                return self.evaluate_with_naga(Expression::Literal(literal), span);
            }
            TypeInner::Vector { size, scalar } => {
                vec![types::intern(self.module, TypeInner::Scalar(scalar)); size as usize]
            }
            TypeInner::Matrix { columns, rows, scalar } => {
                vec![
                    types::intern(self.module, types::numeric(scalar, Some(rows)));
                    columns as usize
                ]
            }
            ref other => types::members(other).iter().map(|member| member.ty).collect(),
        };
        let parts = parts.into_iter().map(|part| self.construct(part, components, span));
        let components = parts.collect::<Result<_, _>>()?;
        self.evaluate_with_naga(Expression::Compose { ty, components }, span)
    }

    /// Replaces each override expression of a function by a constant. `named` has the constant for
    /// each override that is not open.
    pub(super) fn fold_function(
        &mut self,
        id: FunctionId,
        named: &[Option<Handle<Constant>>],
    ) -> Result<()> {
        let function = id.get(self.module);
        if function.expressions.fetch_if(|each| matches!(each, Expression::Override(_))).is_none() {
            return Ok(());
        }
        let kinds = ExpressionKindTracker::from_arena(&function.expressions);
        let (from_let, in_initializer) = (let_values::derived(function), in_initializers(function));
        let foldable = function.expressions.iter().filter(|&(value, expression)| {
            let mut uses_let = false;
            walk::operands(expression, |operand| uses_let |= from_let[operand.index()]);
            kinds.is_const_or_override(value) && (!uses_let || in_initializer[value.index()])
        });
        let foldable: Vec<_> = foldable.map(|(value, _)| value).collect();
        let mut copies = vec![None; function.expressions.len()];
        let (mut types, mut failures) = (TypeCache::default(), FastIndexMap::default());

        for value in foldable {
            let expressions = &id.get(self.module).expressions;
            let (mut expression, span) = (expressions[value].clone(), expressions.get_span(value));
            let constant = if let Expression::Override(handle) = expression {
                let Some(constant) = named[handle.index()] else { continue };
                copies[value.index()] = Some(self.value_of(handle)?);
                constant
            } else {
                if map_operands(&mut expression, |each| copies[each.index()].ok_or(())).is_err() {
                    continue;
                }
                let init = match self.evaluate(expression, span) {
                    Ok(init) => init,
                    Err(cause) => {
                        let can_wait = kinds.is_const(value) || is_left_to_run_time(&cause);
                        if in_initializer[value.index()] || !can_wait {
                            failures.insert(value, failure(&cause, span));
                        }
                        continue;
                    }
                };
                copies[value.index()] = Some(init);
                let ty = match types.resolve(self.module, id.get(self.module), value).cloned() {
                    Some(resolution) if !kinds.is_const(value) => declare(self.module, resolution),
                    _ => continue,
                };
                self.module.constants.append(Constant { name: None, ty, init }, span)
            };
            *id.get_mut(self.module).expressions.get_mut(value) = Expression::Constant(constant);
        }

        // What may be skipped is left to run time. Its operands become `let`s, so that a zero
        // divisor or a bad index among them is no error either.
        for value in short_circuit::skippable(self.module, id.get(self.module)) {
            failures.swap_remove(&value);
            let Function { expressions, named_expressions, .. } = id.get_mut(self.module);
            walk::operands(&expressions[value], |operand| {
                if matches!(expressions[operand], Expression::Constant(_))
                    && !kinds.is_const(operand)
                {
                    named_expressions.entry(operand).or_insert_with(|| "operand".to_owned());
                }
            });
        }
        if let Some((_, error)) = failures.into_iter().min_by_key(|&(value, _)| value) {
            return Err(error);
        }

        // Constants must be outside every `Emit`, and a rewrite puts them there.
        struct Unchanged;
        impl Rules for Unchanged {}
        ir::rewrite(self.module, id, &mut Unchanged);
        Ok(())
    }
}

/// For each expression, by its index: whether the initializer of a variable needs it. The writers
/// take only constants there.
fn in_initializers(function: &Function) -> Vec<bool> {
    let mut is_needed = vec![false; function.expressions.len()];
    for init in function.local_variables.iter().filter_map(|(_, variable)| variable.init) {
        is_needed[init.index()] = true;
    }
    for (value, expression) in function.expressions.iter().rev() {
        if is_needed[value.index()] {
            walk::operands(expression, |operand| is_needed[operand.index()] = true);
        }
    }
    is_needed
}

fn declare(module: &mut Module, resolution: TypeResolution) -> Handle<Type> {
    match resolution {
        TypeResolution::Handle(ty) => ty,
        TypeResolution::Value(inner) => types::intern(module, inner),
    }
}

/// Stops at the first error.
fn map_operands<E>(
    expression: &mut Expression,
    mut map: impl FnMut(Value) -> Result<Value, E>,
) -> Result<(), E> {
    let mut outcome = Ok(());
    walk::expression(expression, |reference| {
        if let (Reference::Operand(operand), Ok(())) = (reference, &outcome) {
            outcome = map(*operand).map(|mapped| *operand = mapped);
        }
    });
    outcome
}

/// Some operations of naga's IR are not WGSL's, and have no evaluation here.
fn is_left_to_run_time(cause: &ConstantEvaluatorError) -> bool {
    matches!(
        cause,
        ConstantEvaluatorError::NotImplemented(_) | ConstantEvaluatorError::InvalidBinaryOpArgs
    )
}

fn failure(cause: &ConstantEvaluatorError, span: Span) -> Error {
    Error::from_cause(ErrorKind::Override, cause).label(span, "with these values of the overrides")
}
