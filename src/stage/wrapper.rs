//! The code around a shader, which connects it to the stage's inputs and outputs.

use std::collections::BTreeMap;

use naga::{
    BuiltIn, Expression, Function, FunctionArgument, FunctionResult, Module, Span, Statement,
    TypeInner,
};

use super::{Interface, Leaf, Port, body::Body};
use crate::ir::{
    Builder, Value, types,
    walk::{self, Reference},
};

/// The code of all edits so far: their prologues, the shader, and their epilogues.
#[derive(Clone, Debug)]
pub(super) struct Edited {
    /// It has an argument for each of the stage's inputs, and does not return yet.
    pub(super) code: Function,
    /// The value of each of the stage's outputs.
    pub(super) outputs: Vec<Value>,
}

impl Edited {
    /// Runs `edit` to write its code around `body`, and updates `interface`.
    pub(super) fn new<T>(
        module: &mut Module,
        interface: &mut Interface,
        body: Body,
        edit: impl FnOnce(&Builder<'_>, &mut Wrapper) -> T,
    ) -> (Self, T) {
        let mut wrapper = Wrapper {
            wrapped: std::mem::take(interface),
            body: Some(body),
            inputs: BTreeMap::new(),
            supplied: BTreeMap::new(),
            outputs: Outputs::default(),
        };
        let b = Builder::new(module, Function::default());
        let report = edit(&b, &mut wrapper);
        wrapper.run_shader(&b);

        let (arguments, outputs): (Vec<_>, _);
        (interface.inputs, arguments) = wrapper.inputs.into_values().unzip();
        (interface.outputs, outputs) = wrapper.outputs.0.into_values().unzip();
        let mut code = b.finish();
        sort_arguments(&mut code, arguments);
        (Self { code, outputs }, report)
    }

    /// Whether each value and variable that it uses is declared in it, as copying it requires.
    pub(super) fn has_only_own_handles(&mut self) -> bool {
        let (values, locals) = (self.code.expressions.len(), self.code.local_variables.len());
        let mut all_own = self.outputs.iter().all(|output| output.index() < values);
        let mut check = |reference: Reference<'_>, values: usize| match reference {
            Reference::Operand(value) | Reference::Result(value) => {
                all_own &= value.index() < values
            }
            Reference::Local(local) => all_own &= local.index() < locals,
            _ => {}
        };
        for (value, expression) in self.code.expressions.iter_mut() {
            walk::expression(expression, |reference| check(reference, value.index()));
        }
        walk::statements_mut(&mut self.code.body, |statement| {
            walk::statement(statement, |reference| check(reference, values));
        });
        all_own
    }

    /// Stands in for a broken edit: it is safe to copy, and no validator accepts it.
    pub(super) fn invalid() -> Self {
        let mut code = Function::default();
        code.body.push(Statement::Break, Span::UNDEFINED);
        Self { code, outputs: Vec::new() }
    }

    /// Makes it the function of entry point `index`.
    ///
    /// The outputs get a fresh struct: the user's may be a buffer's type too, or another stage's.
    pub(super) fn generate(self, module: &mut Module, index: usize, interface: &Interface) {
        let name = module.entry_points[index].name.clone();
        let result = (!self.outputs.is_empty()).then(|| {
            let leaves = interface.outputs.iter();
            let span = leaves.clone().map(|leaf| leaf.span).find(Span::is_defined);
            let member = |leaf: &Leaf| {
                (leaf.name.clone(), leaf.ty.intern(module), Some(leaf.binding.clone()))
            };
            let members: Vec<_> = leaves.map(member).collect();
            types::structure(module, format!("{name}_outputs"), members, span.unwrap_or_default())
        });
        let b = Builder::new(module, self.code);
        b.push(Statement::Return { value: result.map(|ty| b.compose(ty, self.outputs)) });
        let code = b.finish();

        let function = &mut module.entry_points[index].function;
        *function = Function {
            name: Some(name),
            result: result.map(|ty| FunctionResult { ty, binding: None }),
            diagnostic_filter_leaf: function.diagnostic_filter_leaf,
            ..code
        };
        strip_unused_bindings(module);
    }
}

/// The stage's inputs and outputs, inside [`Stage::edit`](super::Stage::edit).
pub struct Wrapper {
    /// The inputs and outputs of the wrapped code.
    wrapped: Interface,
    /// The wrapped code, until it has been run.
    body: Option<Body>,
    /// The stage's inputs after this edit.
    inputs: BTreeMap<Port, (Leaf, Value)>,
    supplied: BTreeMap<Port, Value>,
    outputs: Outputs,
}

impl Wrapper {
    /// The stage's input at `leaf`'s port, declared as `leaf` if the shader has none there.
    pub fn input(&mut self, b: &Builder<'_>, leaf: &Leaf) -> Value {
        let leaf = self.wrapped.input(leaf.port()).unwrap_or(leaf);
        declare_input(b, &mut self.inputs, leaf)
    }

    /// The stage's builtin input, whether or not the shader declared it.
    pub fn builtin(&mut self, b: &Builder<'_>, builtin: BuiltIn) -> Value {
        self.input(b, &Leaf::builtin(builtin))
    }

    /// Passes the shader `value` for its input at `port`. The stage loses that input, unless
    /// [`input`](Self::input) asks for it.
    pub fn supply(&mut self, port: impl Into<Port>, value: Value) {
        self.supplied.insert(port.into(), value);
    }

    /// Runs the shader at this point, unless it has run, and returns its outputs to edit.
    pub fn run_shader(&mut self, b: &Builder<'_>) -> &mut Outputs {
        let Some(body) = self.body.take() else { return &mut self.outputs };

        let value_of = |leaf: &Leaf| match self.supplied.get(&leaf.port()) {
            Some(&supplied) => supplied,
            None => declare_input(b, &mut self.inputs, leaf),
        };
        let values = body.run(b, self.wrapped.inputs.iter().map(value_of).collect());
        b.set_span(Span::UNDEFINED);
        for (leaf, value) in self.wrapped.outputs.drain(..).zip(values) {
            self.outputs.set(leaf, value);
        }
        &mut self.outputs
    }
}

fn declare_input(
    b: &Builder<'_>,
    inputs: &mut BTreeMap<Port, (Leaf, Value)>,
    leaf: &Leaf,
) -> Value {
    let declared = inputs.entry(leaf.port()).or_insert_with(|| {
        let ty = b.with_module(|module| leaf.ty.intern(module));
        let (name, binding) = (Some(leaf.name.clone()), Some(leaf.binding.clone()));
        b.set_span(leaf.span);
        let value = b.argument(FunctionArgument { name, ty, binding });
        b.set_span(Span::UNDEFINED);
        (leaf.clone(), value)
    });
    declared.1
}

/// A stage's outputs, once its shader has run.
#[derive(Debug, Default)]
pub struct Outputs(BTreeMap<Port, (Leaf, Value)>);

impl Outputs {
    /// The value of the output at `port`.
    pub fn get(&self, port: impl Into<Port>) -> Option<Value> {
        self.0.get(&port.into()).map(|&(_, value)| value)
    }

    /// Gives the output at `leaf`'s port a new value, and adds it as `leaf` if there is none.
    pub fn set(&mut self, leaf: Leaf, value: Value) {
        self.0.entry(leaf.port()).or_insert((leaf, value)).1 = value;
    }

    /// Gives the output at `port` a new value, if there is such an output.
    pub fn replace(&mut self, port: impl Into<Port>, value: Value) {
        self.0.entry(port.into()).and_modify(|output| output.1 = value);
    }

    /// Takes the output at `port` out of the stage, and returns its value.
    pub fn remove(&mut self, port: impl Into<Port>) -> Option<Value> {
        self.0.remove(&port.into()).map(|(_, value)| value)
    }
}

/// Puts the arguments in the order of `sorted`, not the one in which they were asked for.
fn sort_arguments(function: &mut Function, sorted: Vec<Value>) {
    let mut unsorted: Vec<_> = function.arguments.drain(..).map(Some).collect();
    for value in sorted {
        if let Expression::FunctionArgument(index) = function.expressions.get_mut(value) {
            let argument = unsorted[*index as usize].take();
            *index = function.arguments.len() as u32;
            function.arguments.extend(argument);
        }
    }
}

/// Takes the bindings off structs that no entry point passes any more. They would still show in
/// WGSL, and ask for an `enable` that the stage no longer needs.
fn strip_unused_bindings(module: &mut Module) {
    let mut passed = vec![false; module.types.len()];
    for entry_point in &module.entry_points {
        let function = &entry_point.function;
        let mesh = entry_point
            .mesh_info
            .iter()
            .map(|mesh| module.global_variables[mesh.output_variable].ty);
        let own = function
            .arguments
            .iter()
            .map(|each| each.ty)
            .chain(function.result.iter().map(|each| each.ty));
        own.chain(mesh).for_each(|ty| passed[ty.index()] = true);
    }
    let mut stripped = Vec::new();
    for (handle, ty) in module.types.iter().rev() {
        match ty.inner {
            TypeInner::Array { base, .. } => passed[base.index()] |= passed[handle.index()],
            TypeInner::Struct { ref members, .. } if passed[handle.index()] => {
                members.iter().for_each(|member| passed[member.ty.index()] = true);
            }
            TypeInner::Struct { ref members, span }
                if members.iter().any(|each| each.binding.is_some()) =>
            {
                let mut members = members.clone();
                members.iter_mut().for_each(|member| member.binding = None);
                stripped.push((handle, TypeInner::Struct { members, span }));
            }
            _ => {}
        }
    }
    for (handle, inner) in stripped {
        types::reshape(module, handle, inner);
    }
}
