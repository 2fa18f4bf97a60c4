//! How an edit runs the code that it wraps: by a call, or by a copy.

use naga::{
    Binding, BuiltIn, EntryPoint, Expression, FastHashMap, Function, FunctionResult, Handle,
    Module, ShaderStage, Span, Statement, Type, TypeInner,
};

use super::{
    Origin,
    composites::{self, Returned},
    wrapper::Edited,
};
use crate::ir::{self, Builder, Rules, Value, types, walk};

/// Whether an edit may add code that runs after the shader.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Epilogue {
    Possible,
    None,
}

/// The code that an edit wraps.
pub(super) enum Body {
    /// The user's entry point, which has become this ordinary function.
    Call(Handle<Function>, Signature),
    /// A generated entry point, or code that has to stay in the entry point.
    Inline(Box<Function>),
    /// The earlier edits.
    Edits(Box<Edited>),
}

/// The parameters and the result of an entry point, as declared.
pub(super) struct Signature {
    parameters: Vec<(Handle<Type>, Option<Binding>)>,
    result: Option<FunctionResult>,
}

impl Signature {
    fn of(function: &Function) -> Self {
        let parameters = function.arguments.iter().map(|each| (each.ty, each.binding.clone()));
        Self { parameters: parameters.collect(), result: function.result.clone() }
    }

    /// Builds the arguments from the flat `inputs`, and flattens what `run` returns for them.
    fn run(
        &self,
        b: &Builder<'_>,
        inputs: &[Value],
        run: impl FnOnce(Vec<Value>) -> Option<Returned>,
    ) -> Vec<Value> {
        let mut inputs = inputs.iter();
        let arguments = (self.parameters.iter()).filter_map(|(ty, binding)| {
            composites::assemble(b, *ty, binding.as_ref(), &mut inputs)
        });
        let mut outputs = Vec::new();
        if let (Some(returned), Some(result)) = (run(arguments.collect()), &self.result) {
            composites::disassemble(b, returned, result.ty, result.binding.as_ref(), &mut outputs);
        }
        outputs
    }
}

impl Body {
    /// Takes the code out of the entry point at `index`.
    pub(super) fn take(
        module: &mut Module,
        index: usize,
        origin: Origin,
        epilogue: Epilogue,
    ) -> Self {
        let entry_point = &module.entry_points[index];
        // An early return in a copy would skip the code after it.
        let inline = (origin == Origin::Generated || needs_own_arguments(module, entry_point))
            && (epilogue == Epilogue::None || returns_only_at_end(&entry_point.function));
        let entry_point = &mut module.entry_points[index];
        let mut function = std::mem::take(&mut entry_point.function);
        entry_point.function.diagnostic_filter_leaf = function.diagnostic_filter_leaf;
        if inline {
            return Self::Inline(Box::new(function));
        }
        let signature = Signature::of(&function);
        function.name = Some(format!("{}_inner", entry_point.name));
        function.arguments.iter_mut().for_each(|argument| argument.binding = None);
        function.result.iter_mut().for_each(|result| result.binding = None);
        Self::Call(module.functions.append(function, Span::UNDEFINED), signature)
    }

    pub(super) fn earlier_edits(edited: Edited) -> Self {
        Self::Edits(Box::new(edited))
    }

    /// Appends the code that runs it. The `inputs` and the outputs are in the interface's order.
    pub(super) fn run(self, b: &Builder<'_>, inputs: Vec<Value>) -> Vec<Value> {
        match self {
            Self::Call(function, signature) => signature
                .run(b, &inputs, |arguments| b.call(function, arguments).map(Returned::Whole)),
            Self::Inline(function) => Signature::of(&function).run(b, &inputs, |arguments| {
                let output_struct = output_struct(b, &function);
                Inliner { arguments, output_struct, ..Inliner::default() }
                    .copy(b, *function)
                    .returned
            }),
            Self::Edits(edited) => {
                let copies =
                    Inliner { arguments: inputs, ..Inliner::default() }.copy(b, edited.code).copies;
                edited.outputs.iter().filter_map(|output| copies.get(output).copied()).collect()
            }
        }
    }
}

fn returns_only_at_end(function: &Function) -> bool {
    let is_return = |statement: &Statement| matches!(statement, Statement::Return { .. });
    let returns_at_end = function.body.last().is_some_and(is_return);
    let returns = walk::statements(&function.body).filter(|each| is_return(each)).count();
    (returns_at_end || function.result.is_none()) && returns == usize::from(returns_at_end)
}

/// Whether the code relies on `workgroup_id` or the like being uniform, which naga assumes only
/// for an entry point's own arguments.
pub(crate) fn needs_own_arguments(module: &Module, entry_point: &EntryPoint) -> bool {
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

/// The struct that `function` composes last, and that nothing but its `return` uses.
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

#[derive(Default)]
struct Inliner {
    arguments: Vec<Value>,
    output_struct: Option<Value>,
    returned: Option<Returned>,
    copies: FastHashMap<Value, Value>,
}

impl Inliner {
    fn copy(mut self, b: &Builder<'_>, mut function: Function) -> Self {
        if let Some(Statement::Return { value: None }) = function.body.last() {
            function.body.cull(function.body.len() - 1..);
        }
        let Function { expressions, named_expressions, .. } = &mut function;
        named_expressions.retain(|&value, _| !expressions[value].needs_pre_emit());
        ir::copy_body(b, function, &mut self);
        self
    }
}

impl Rules for Inliner {
    fn expression(&mut self, b: &Builder<'_>, original: Value, expression: Expression) -> Value {
        let copy = match expression {
            Expression::FunctionArgument(index) if (index as usize) < self.arguments.len() => {
                self.arguments[index as usize]
            }
            Expression::Compose { components, .. }
                if self.output_struct == Some(original) && !components.is_empty() =>
            {
                // Only the `return` uses this value, and it is dropped below.
                let placeholder = components[0];
                self.returned = Some(Returned::Members(components));
                placeholder
            }
            other => b.append(other),
        };
        self.copies.insert(original, copy);
        copy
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
