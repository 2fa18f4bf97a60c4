//! A tessellation or geometry stage as it was written, and calling it.

use naga::{ArraySize, Function, Handle, Scalar, Type, TypeInner};

use super::record::{End, Record};
use crate::{
    Error, ErrorKind, Result, Shader,
    ir::{Builder, Value, types},
    stage::{
        Leaf, Port, PrimitiveKind,
        primitive::{PrimitiveInput as Input, PrimitiveOutput as Output, PrimitiveStage},
    },
};

/// The stages between a pipeline's vertex stage and its rasterizer.
pub(crate) struct Sources<'a> {
    /// The control stage and the evaluation stage.
    pub(crate) tessellation: Option<[Source<'a>; 2]>,
    pub(crate) geometry: Option<Source<'a>>,
}

/// One of those stages.
pub(crate) struct Source<'a> {
    pub(crate) stage: PrimitiveStage,
    pub(super) shader: &'a Shader,
    /// For errors: "the control stage `main`".
    pub(super) description: String,
}

/// What an invocation is given besides its vertices. What its stage does not have is `None`.
#[derive(Clone, Copy, Default)]
pub(super) struct Invocation {
    pub(super) primitive_id: Option<Value>,
    pub(super) invocation_id: Option<Value>,
    pub(super) tess_coord: Option<Value>,
    pub(super) outer_levels: Option<Value>,
    pub(super) inner_levels: Option<Value>,
}

/// The result of a call to a stage.
pub(super) struct Results<'a> {
    outputs: &'a [Output],
    value: Option<Value>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(stage: PrimitiveStage, kind: PrimitiveKind, shader: &'a Shader) -> Self {
        Self { description: format!("the {kind} stage `{}`", stage.name), stage, shader }
    }

    fn inputs(&self, select: fn(&Input) -> Option<&Leaf>) -> End<'_> {
        End {
            stage: &self.description,
            leaves: self.stage.inputs.iter().filter_map(select).collect(),
        }
    }

    fn outputs(&self, select: fn(&Output) -> Option<&Leaf>) -> End<'_> {
        End {
            stage: &self.description,
            leaves: self.stage.outputs.iter().filter_map(select).collect(),
        }
    }

    pub(super) fn vertex_inputs(&self) -> End<'_> {
        self.inputs(|input| if let Input::Vertices(leaf) = input { Some(leaf) } else { None })
    }

    pub(super) fn patch_inputs(&self) -> End<'_> {
        self.inputs(|input| if let Input::Patch(leaf) = input { Some(leaf) } else { None })
    }

    pub(super) fn vertex_outputs(&self) -> End<'_> {
        self.outputs(vertex_output)
    }

    pub(super) fn patch_outputs(&self) -> End<'_> {
        self.outputs(patch_output)
    }

    /// [`Record::between`], with errors that quote this stage, which is the reader.
    pub(super) fn record_from(&self, writer: &End<'_>, reader: &End<'_>) -> Result<Record> {
        Record::between(writer, reader).map_err(|error| self.shader.locate(error))
    }

    fn length_of(&self, ty: Handle<Type>) -> Option<u32> {
        match self.stage.module.types[ty].inner {
            TypeInner::Array { size: ArraySize::Constant(length), .. } => Some(length.get()),
            _ => None,
        }
    }

    fn function(&self) -> &Function {
        &self.stage.module.functions[self.stage.function]
    }

    /// The length of its arrays of vertices, if it reads any.
    pub(super) fn input_length(&self) -> Option<u32> {
        let arguments = self.function().arguments.iter().zip(&self.stage.inputs);
        let arrays = arguments.filter(|(_, input)| matches!(input, Input::Vertices(_)));
        arrays.filter_map(|(argument, _)| self.length_of(argument.ty)).min()
    }

    /// The length of the arrays that it emits, if it has any output.
    pub(super) fn emitted_length(&self) -> Option<u32> {
        let members =
            types::members(&self.stage.module.types[self.function().result.as_ref()?.ty].inner);
        let arrays = members.iter().zip(&self.stage.outputs);
        let arrays =
            arrays.filter(|(_, output)| matches!(output, Output::Emitted(_) | Output::StripEnds));
        arrays.filter_map(|(member, _)| self.length_of(member.ty)).min()
    }

    /// Checks that its arrays have room for `vertices`.
    pub(super) fn require_room(&self, vertices: u32) -> Result<()> {
        let Some(length) = self.input_length().filter(|&length| length < vertices) else {
            return Ok(());
        };
        let message =
            format!("{} takes {length} vertices, but is given {vertices}", self.description);
        Err(Error::new(ErrorKind::Interface, message))
    }

    /// Calls its copy `function`. `vertex` gives a value for each of `count` vertices.
    pub(super) fn call(
        &self,
        b: &Builder<'_>,
        function: Handle<Function>,
        invocation: Invocation,
        (count, vertex): (u32, impl Fn(u32, &Leaf) -> Value),
        patch: impl Fn(&Leaf) -> Option<Value>,
    ) -> Results<'_> {
        let arguments = self.stage.inputs.iter().enumerate().map(|(index, input)| {
            let ty = b.inspect(|module, _| module.functions[function].arguments[index].ty);
            let value = match input {
                Input::Vertices(leaf) => {
                    let length =
                        self.length_of(self.function().arguments[index].ty).unwrap_or(count);
                    let mut elements: Vec<_> =
                        (0..count).map(|index| vertex(index, leaf)).collect();
                    let zero = b.zero(b.with_module(|module| leaf.ty.intern(module)));
                    elements.resize(length as usize, zero);
                    Some(b.compose(ty, elements))
                }
                Input::Patch(leaf) => patch(leaf),
                Input::OuterLevels => invocation.outer_levels,
                Input::InnerLevels => invocation.inner_levels,
                Input::TessCoord => invocation.tess_coord,
                Input::PrimitiveId => invocation.primitive_id,
                Input::InvocationId => invocation.invocation_id,
                Input::PatchVertices => Some(b.value(count)),
            };
            value.unwrap_or_else(|| b.zero(ty))
        });
        Results { outputs: &self.stage.outputs, value: b.call(function, arguments.collect()) }
    }
}

impl Results<'_> {
    fn find(&self, b: &Builder<'_>, is_wanted: impl Fn(&Output) -> bool) -> Option<Value> {
        Some(b.field(self.value?, self.outputs.iter().position(is_wanted)? as u32))
    }

    /// The output at `port`. For a geometry stage, it is an array over the emitted vertices.
    pub(super) fn vertex(&self, b: &Builder<'_>, port: Port) -> Option<Value> {
        self.find(b, |output| vertex_output(output).is_some_and(|leaf| leaf.port() == port))
    }

    pub(super) fn patch(&self, b: &Builder<'_>, port: Port) -> Option<Value> {
        self.find(b, |output| patch_output(output).is_some_and(|leaf| leaf.port() == port))
    }

    /// The outer and the inner levels. Those that are never written are zero.
    pub(super) fn levels(&self, b: &Builder<'_>) -> [Value; 2] {
        [(Output::OuterLevels, 4), (Output::InnerLevels, 2)].map(|(wanted, count)| {
            let zero = || b.zero(b.ty(types::numeric(Scalar::F32, types::vector_size(count))));
            self.find(b, |output| *output == wanted).unwrap_or_else(zero)
        })
    }

    /// The number of emitted vertices, and for each of `most` whether a strip ends with it.
    pub(super) fn strips(&self, b: &Builder<'_>, most: u32) -> [Value; 2] {
        let count = self.find(b, |output| *output == Output::EmittedCount);
        let flag = b.ty(TypeInner::Scalar(Scalar::BOOL));
        let ty =
            b.with_module(|module| types::array(module, flag, std::num::NonZeroU32::new(most)));
        let ends = match self.find(b, |output| *output == Output::StripEnds) {
            Some(ends) => b.compose(ty, (0..most).map(|vertex| b.field(ends, vertex)).collect()),
            None => b.zero(ty),
        };
        [count.unwrap_or_else(|| b.value(most)), ends]
    }
}

fn vertex_output(output: &Output) -> Option<&Leaf> {
    if let Output::Vertex(leaf) | Output::Emitted(leaf) = output { Some(leaf) } else { None }
}

fn patch_output(output: &Output) -> Option<&Leaf> {
    if let Output::Patch(leaf) = output { Some(leaf) } else { None }
}
