//! Editing what an entry point takes and gives.

use std::collections::BTreeMap;

use naga::{
    Binding, BuiltIn, Expression, Function, FunctionArgument, FunctionResult, Handle, Module, Span,
    Statement, Type, TypeInner,
};

use super::{Interface, Leaf, Port, body::Body, composites};
use crate::ir::{Builder, Value, types};

/// Gives the entry point at `index` a new wrapper, whose code `edit` writes.
///
/// `interface` is the entry point's, from [`Interface::of`]. What `edit` appends before
/// [`Wrapper::run_shader`] runs before the shader, and the rest after it. If the entry point is a
/// wrapper already, that one is absorbed, so a stage has one however many passes edit it.
///
/// ```
/// # use naga_pipeline::{naga::{self, BuiltIn}, passes::entry_point_io::*};
/// let mut module = naga::front::wgsl::parse_str("@fragment fn fs() {}")?;
/// let interface = Interface::of(&module, &module.entry_points[0])?;
/// // Keep only the first sample of back faces.
/// edit_wrapper(&mut module, 0, interface, |b, wrapper| {
///     let front = wrapper.builtin(b, BuiltIn::FrontFacing);
///     let outputs = wrapper.run_shader(b);
///     outputs.set(Leaf::builtin(BuiltIn::SampleMask), b.select(front, u32::MAX, 1_u32));
/// });
/// naga_pipeline::ir::validate(&module)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn edit_wrapper<T>(
    module: &mut Module,
    index: usize,
    interface: Interface,
    edit: impl FnOnce(&Builder<'_>, &mut Wrapper) -> T,
) -> T {
    let entry_point = &module.entry_points[index];
    let old = &entry_point.function;
    let name = entry_point.name.clone();
    let function = Function {
        name: Some(name.clone()),
        diagnostic_filter_leaf: old.diagnostic_filter_leaf,
        ..Function::default()
    };
    let mut wrapper = Wrapper {
        parameters: old.arguments.iter().map(|each| (each.ty, each.binding.clone())).collect(),
        result: old.result.clone(),
        interface,
        body: Some(Body::take(module, index)),
        inputs: BTreeMap::new(),
        supplied: BTreeMap::new(),
        outputs: Outputs::default(),
    };

    let b = Builder::new(module, function);
    let report = edit(&b, &mut wrapper);
    wrapper.run_shader(&b);
    let result = wrapper.outputs.write_return(&b, &name);
    let mut function = b.finish();
    function.result = result;
    sort_arguments(&mut function, wrapper.inputs.into_values());
    module.entry_points[index].function = function;
    strip_unused_bindings(module);
    report
}

/// A wrapper being written, inside [`edit_wrapper`].
pub struct Wrapper {
    /// What the wrapped code takes and gives.
    parameters: Vec<(Handle<Type>, Option<Binding>)>,
    result: Option<FunctionResult>,
    interface: Interface,
    /// The wrapped code, until it has been run.
    body: Option<Body>,
    /// The wrapper's own arguments.
    inputs: BTreeMap<Port, Value>,
    supplied: BTreeMap<Port, Value>,
    outputs: Outputs,
}

impl Wrapper {
    /// The stage's input at `leaf`'s port, declared as `leaf` if the shader has none there.
    pub fn input(&mut self, b: &Builder<'_>, leaf: &Leaf) -> Value {
        let leaf = self.interface.input(leaf.port()).unwrap_or(leaf);
        declare_input(b, &mut self.inputs, leaf)
    }

    /// The stage's builtin input, whether or not the shader declared it.
    pub fn builtin(&mut self, b: &Builder<'_>, builtin: BuiltIn) -> Value {
        self.input(b, &Leaf::builtin(builtin))
    }

    /// Hands the shader `value` for its input at `port`. The stage loses that input, unless
    /// [`input`](Self::input) asks for it.
    pub fn supply(&mut self, port: impl Into<Port>, value: Value) {
        self.supplied.insert(port.into(), value);
    }

    /// Runs the shader at this point, unless it has run, and gives its outputs to edit.
    pub fn run_shader(&mut self, b: &Builder<'_>) -> &mut Outputs {
        let Some(body) = self.body.take() else { return &mut self.outputs };

        let value_of = |leaf: &Leaf| match self.supplied.get(&leaf.port()) {
            Some(&supplied) => supplied,
            None => declare_input(b, &mut self.inputs, leaf),
        };
        let leaves: Vec<_> = self.interface.inputs.iter().map(value_of).collect();
        let mut leaves = leaves.iter();
        let arguments = (self.parameters.iter()).filter_map(|(ty, binding)| {
            composites::assemble(b, *ty, binding.as_ref(), &mut leaves)
        });

        let mut values = Vec::with_capacity(self.interface.outputs.len());
        if let (Some(returned), Some(result)) = (body.run(b, arguments.collect()), &self.result) {
            composites::disassemble(b, returned, result.ty, result.binding.as_ref(), &mut values);
        }
        b.set_span(Span::UNDEFINED);
        for (leaf, value) in self.interface.outputs.drain(..).zip(values) {
            self.outputs.set(leaf, value);
        }
        &mut self.outputs
    }
}

fn declare_input(b: &Builder<'_>, inputs: &mut BTreeMap<Port, Value>, leaf: &Leaf) -> Value {
    *inputs.entry(leaf.port()).or_insert_with(|| {
        let ty = b.with_module(|module| leaf.ty.intern(module));
        let (name, binding) = (Some(leaf.name.clone()), Some(leaf.binding.clone()));
        b.set_span(leaf.span);
        let value = b.argument(FunctionArgument { name, ty, binding });
        b.set_span(Span::UNDEFINED);
        value
    })
}

/// What a stage gives, once its shader has run.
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

    /// Takes the output at `port` out of the stage, and gives its value.
    pub fn remove(&mut self, port: impl Into<Port>) -> Option<Value> {
        self.0.remove(&port.into()).map(|(_, value)| value)
    }

    /// Returns a fresh struct: the user's may be a buffer's type too, or another stage's.
    fn write_return(self, b: &Builder<'_>, entry_point: &str) -> Option<FunctionResult> {
        if self.0.is_empty() {
            b.push(Statement::Return { value: None });
            return None;
        }
        let (leaves, values): (Vec<_>, Vec<_>) = self.0.into_values().unzip();
        let span = leaves.iter().map(|leaf| leaf.span).find(Span::is_defined).unwrap_or_default();
        let ty = b.with_module(|module| {
            let member = |leaf: Leaf| (leaf.name, leaf.ty.intern(module), Some(leaf.binding));
            let members: Vec<_> = leaves.into_iter().map(member).collect();
            types::structure(module, format!("{entry_point}_outputs"), members, span)
        });
        b.push(Statement::Return { value: Some(b.compose(ty, values)) });
        Some(FunctionResult { ty, binding: None })
    }
}

/// Puts the arguments in the order of `sorted`, not the one in which they were asked for.
fn sort_arguments(function: &mut Function, sorted: impl Iterator<Item = Value>) {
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
