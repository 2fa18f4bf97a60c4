//! Ordinary functions as tessellation and geometry stages.
//!
//! ```wgsl
//! fn evaluate(points: array<V, 3>, tess_coord: vec3f) -> V                            // before
//!
//! fn evaluate_stage(position: array<vec4f, 3>, uv: array<vec2f, 3>, tess_coord: vec3f)  // after
//!     -> evaluate_outputs
//! ```

mod convention;

use naga::{Binding, BuiltIn, Function, Handle, Module, Type};

use crate::{
    Error, ErrorKind, Result,
    front::primitive::Signature,
    ir::{Builder, Value},
    stage::{
        Leaf, Port,
        primitive::{
            ExecutionModes, PrimitiveInput, PrimitiveKind, PrimitiveOutput, PrimitiveStage,
            from_leaves, into_leaves,
        },
    },
};

/// A function whose parameters and result are those of a stage.
pub(crate) struct StageFunction<'a> {
    name: &'a str,
    module: &'a Module,
    kind: PrimitiveKind,
    pub(crate) function: Handle<Function>,
    parameters: Vec<Parameter>,
    /// One for each member of the result, or for all of an evaluation stage's result.
    results: Vec<Returned>,
}

/// A struct whose members have locations or are builtins.
struct Varyings {
    ty: Handle<Type>,
    leaves: Vec<Leaf>,
}

struct VaryingsArray {
    ty: Handle<Type>,
    element: Varyings,
    length: u32,
}

enum Parameter {
    Vertices(VaryingsArray),
    Patch(Varyings),
    Plain(PrimitiveInput),
}

enum Returned {
    Vertex(Varyings),
    Patch(Varyings),
    Emitted(VaryingsArray),
    /// One value for all emitted vertices.
    EmittedAlike(Leaf),
    Plain(PrimitiveOutput),
}

impl StageFunction<'_> {
    /// Adds the flat function to a copy of the module. The patch has `vertices` points, if given.
    pub(crate) fn flatten(&self, vertices: Option<u32>) -> Result<PrimitiveStage> {
        let taken = self.parameters.iter().find_map(|parameter| match parameter {
            Parameter::Vertices(array) => Some(array.length),
            _ => None,
        });
        let emitted = self.results.iter().find_map(|result| match result {
            Returned::Emitted(array) => Some(array.length),
            _ => None,
        });
        if let Some((taken, given)) = taken.zip(vertices).filter(|(taken, given)| taken < given) {
            let Self { kind, name, .. } = self;
            let message =
                format!("the {kind} stage `{name}` takes {taken} points, but a patch has {given}");
            return Err(Error::new(ErrorKind::Interface, message)
                .label(self.module.functions.get_span(self.function), "declared here")
                .note("`points` must be at least as long as the patch"));
        }

        let mut module = self.module.clone();
        let b = Builder::new(&mut module, Function::default());
        let mut signature = Signature::new(taken.unwrap_or(1), emitted.unwrap_or(1));
        let arguments = self.parameters.iter().map(|each| each.argument(&b, &mut signature));
        if let Some(result) = b.call(self.function, arguments.collect()) {
            for (index, returned) in (0..).zip(&self.results) {
                let is_whole = self.kind == PrimitiveKind::Evaluation;
                let value = if is_whole { result } else { b.field(result, index) };
                returned.add_outputs(&b, &mut signature, value, emitted.unwrap_or(1));
            }
        }
        let is_count =
            |each: &Returned| matches!(each, Returned::Plain(PrimitiveOutput::EmittedCount));
        if let Some(all) = emitted.filter(|_| !self.results.iter().any(is_count)) {
            signature.output(PrimitiveOutput::EmittedCount, b.value(all));
        }
        let modes = ExecutionModes {
            input_vertices: taken.filter(|_| self.kind == PrimitiveKind::Geometry),
            output_vertices: emitted,
            ..ExecutionModes::default()
        };
        let flat = signature.finish(b, self.name);
        Ok(flat.into_stage(module, modes))
    }
}

impl Parameter {
    fn argument(&self, b: &Builder<'_>, signature: &mut Signature) -> Value {
        let mut inputs = |varyings: &Varyings, input: fn(Leaf) -> PrimitiveInput| -> Vec<Value> {
            let leaves = varyings.leaves.iter().cloned().map(without_invariance);
            leaves.map(|leaf| signature.input(b, input(leaf))).collect()
        };
        match self {
            Self::Vertices(VaryingsArray { ty, element, length }) => {
                let arrays = inputs(element, PrimitiveInput::Vertices);
                let vertex = |index| {
                    let leaves: Vec<_> = arrays.iter().map(|&all| b.field(all, index)).collect();
                    from_leaves(b, element.ty, &leaves)
                };
                b.compose(*ty, (0..*length).map(vertex).collect())
            }
            Self::Patch(varyings) => {
                from_leaves(b, varyings.ty, &inputs(varyings, PrimitiveInput::Patch))
            }
            Self::Plain(input) => signature.input(b, input.clone()),
        }
    }
}

/// `@invariant` says how an output is computed, and comes along when a struct is used again.
fn without_invariance(mut leaf: Leaf) -> Leaf {
    if let Port::BuiltIn(position @ BuiltIn::Position { .. }) = leaf.port() {
        leaf.binding = Binding::BuiltIn(position);
    }
    leaf
}

impl Returned {
    fn add_outputs(&self, b: &Builder<'_>, signature: &mut Signature, value: Value, emitted: u32) {
        let mut split = |varyings: &Varyings, output: fn(Leaf) -> PrimitiveOutput| {
            for (leaf, value) in varyings.leaves.iter().zip(into_leaves(b, varyings.ty, value)) {
                signature.output(output(leaf.clone()), value);
            }
        };
        let emit = |signature: &mut Signature, leaf: &Leaf, values: Vec<Value>| {
            let output = PrimitiveOutput::Emitted(leaf.clone());
            let (_, ty) = signature.member(b, &output);
            signature.output(output, b.compose(ty, values));
        };
        match self {
            Self::Vertex(varyings) => split(varyings, PrimitiveOutput::Vertex),
            Self::Patch(varyings) => split(varyings, PrimitiveOutput::Patch),
            Self::Emitted(VaryingsArray { element, .. }) => {
                let vertices: Vec<_> =
                    (0..emitted).map(|at| into_leaves(b, element.ty, b.field(value, at))).collect();
                for (index, leaf) in element.leaves.iter().enumerate() {
                    emit(signature, leaf, vertices.iter().map(|leaves| leaves[index]).collect());
                }
            }
            Self::EmittedAlike(leaf) => emit(signature, leaf, vec![value; emitted as usize]),
            Self::Plain(output) => signature.output(output.clone(), value),
        }
    }
}
