//! How the code of an entry point gets into its new wrapper: by a call, or by a copy.

use naga::{
    Binding, BuiltIn, EntryPoint, Expression, Function, Handle, Module, ShaderStage, Span,
    Statement, TypeInner,
};

use super::composites::Returned;
use crate::ir::{self, Builder, Rules, Value, types, walk};

/// What the wrapper runs.
pub(super) enum Body {
    /// The user's code, which has become this ordinary function.
    Call(Handle<Function>),
    /// An earlier wrapper, which is absorbed, or code that has to stay in the entry point.
    Inline(Box<Function>),
}

impl Body {
    /// Takes the code out of the entry point at `index`.
    pub(super) fn take(module: &mut Module, index: usize) -> Self {
        let entry_point = &module.entry_points[index];
        let inline = has_wrapper(module, entry_point) || needs_own_arguments(module, entry_point);
        let entry_point = &mut module.entry_points[index];
        let mut function = std::mem::take(&mut entry_point.function);
        if inline {
            return Self::Inline(Box::new(function));
        }
        function.name = Some(format!("{}_inner", entry_point.name));
        function.arguments.iter_mut().for_each(|argument| argument.binding = None);
        function.result.iter_mut().for_each(|result| result.binding = None);
        Self::Call(module.functions.append(function, Span::UNDEFINED))
    }

    /// Appends the code that runs it on `arguments`.
    pub(super) fn run(self, b: &Builder<'_>, arguments: Vec<Value>) -> Option<Returned> {
        match self {
            Self::Call(inner) => b.call(inner, arguments).map(Returned::Whole),
            Self::Inline(mut function) => {
                let mut inliner = Inliner {
                    arguments,
                    output_struct: output_struct(b, &function),
                    returned: None,
                };
                if let Some(Statement::Return { value: None }) = function.body.last() {
                    function.body.cull(function.body.len() - 1..);
                }
                let Function { expressions, named_expressions, .. } = &mut *function;
                named_expressions.retain(|&value, _| !expressions[value].needs_pre_emit());
                ir::copy_body(b, *function, &mut inliner);
                inliner.returned
            }
        }
    }
}

/// Whether the entry point calls its `<name>_inner` and returns only at its very end.
///
/// A user's function may look like that too. No harm is done: the second half is all that copying
/// it into a new wrapper relies on.
pub(crate) fn has_wrapper(module: &Module, entry_point: &EntryPoint) -> bool {
    let body = &entry_point.function.body;
    let calls_inner = body.iter().any(|statement| {
        matches!(statement, Statement::Call { function, .. }
            if module.functions[*function].name.as_deref().and_then(|name| name.strip_suffix("_inner"))
                == Some(&entry_point.name))
    });
    let is_return = |statement: &Statement| matches!(statement, Statement::Return { .. });
    let returns_at_end = body.last().is_some_and(is_return);
    calls_inner
        && (returns_at_end || entry_point.function.result.is_none())
        && walk::statements(body).filter(|each| is_return(each)).count()
            == usize::from(returns_at_end)
}

/// Whether the code relies on `workgroup_id` or the like being uniform, which naga believes only
/// of an entry point's own arguments.
pub(super) fn needs_own_arguments(module: &Module, entry_point: &EntryPoint) -> bool {
    let function = &entry_point.function;
    let is_uniform = |index: u32| {
        let binding = function.arguments.get(index as usize).and_then(|each| each.binding.as_ref());
        matches!(
            binding,
            Some(Binding::BuiltIn(
                BuiltIn::WorkGroupId | BuiltIn::WorkGroupSize | BuiltIn::NumWorkGroups
            ))
        )
    };
    if entry_point.stage != ShaderStage::Compute
        || !(0..function.arguments.len() as u32).any(is_uniform)
    {
        return false;
    }
    let is_cooperative = |expression: &Expression| {
        matches!(
            expression,
            Expression::CooperativeLoad { .. } | Expression::CooperativeMultiplyAdd { .. }
        )
    };
    if types::has_type(module, |inner| matches!(inner, TypeInner::CooperativeMatrix { .. }))
        || function.expressions.fetch_if(is_cooperative).is_some()
    {
        return true;
    }

    if !types::has_binding_array(module) {
        return false;
    }
    let derived = walk::derived(
        &function.expressions,
        |expression, _| matches!(*expression, Expression::FunctionArgument(index) if is_uniform(index)),
    );
    (function.expressions.iter())
        .filter_map(|(_, expression)| ir::binding_array_access(module, function, expression))
        .any(|(_, index)| derived[index.index()])
}

/// The struct that `function` composes as its last act, and that nothing but its `return` uses.
fn output_struct(b: &Builder<'_>, function: &Function) -> Option<Value> {
    let [.., Statement::Emit(range), Statement::Return { value: Some(value) }] = &function.body[..]
    else {
        return None;
    };
    let Expression::Compose { ty, .. } = function.expressions[*value] else { return None };
    let is_struct =
        b.inspect(|module, _| matches!(module.types[ty].inner, TypeInner::Struct { .. }));
    let is_last = range.first_and_last()?.1 == *value;
    (is_struct && is_last && !function.named_expressions.contains_key(value)).then_some(*value)
}

struct Inliner {
    arguments: Vec<Value>,
    output_struct: Option<Value>,
    returned: Option<Returned>,
}

impl Rules for Inliner {
    fn expression(&mut self, b: &Builder<'_>, original: Value, expression: Expression) -> Value {
        match expression {
            Expression::FunctionArgument(index) if (index as usize) < self.arguments.len() => {
                self.arguments[index as usize]
            }
            Expression::Compose { components, .. }
                if self.output_struct == Some(original) && !components.is_empty() =>
            {
                // Only the `return` sees this stand-in, and it is dropped below.
                let stand_in = components[0];
                self.returned = Some(Returned::Members(components));
                stand_in
            }
            other => b.append(other),
        }
    }

    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        match statement {
            Statement::Return { value: Some(value) } => {
                self.returned.get_or_insert(Returned::Whole(value));
            }
            other => b.push(other),
        }
        None
    }
}
