//! `OpEmitVertex` and `OpEndPrimitive`, which naga's IR lacks.
//!
//! Each becomes a call of an empty function, whose body is written for the stage that is extracted:
//!
//! ```wgsl
//! fn emit_vertex() { if count < MAX { positions[count] = position; count += 1; } }
//! fn end_primitive() { if count != 0 { ends[count - 1] = true; } }
//! ```

use naga::{Function, Handle, Module};
use rspirv::spirv::{Decoration, ExecutionModel, Op};

use super::PrimitiveEntryPoint;
use crate::{
    Error, Result,
    front::{
        primitive::Signature,
        spirv::{
            Handles,
            binary::{self, Binary, Block, Edit, Entry, Id, Instruction, NO_ID},
            errors::{malformed, unsupported},
            interface::{gather, pack},
        },
    },
    ir::{Builder, Global, types},
    stage::primitive::PrimitiveOutput,
};

/// The functions that stand for the two instructions, as far as those are used.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Emitters<F> {
    emit_vertex: Option<F>,
    end_primitive: Option<F>,
}

fn other_stream() -> Error {
    unsupported("a vertex stream other than 0")
        .note("only transform feedback can receive such a stream")
}

/// Consumes the `Stream` decorations, all of which must name the stream that is rasterized.
pub(super) fn check_streams(binary: &mut Binary) -> Result<()> {
    let mut streams = binary.decorations.values_mut().map(|all| all.remove(&Decoration::Stream));
    if streams.any(|stream| matches!(stream, Some(1..))) { Err(other_stream()) } else { Ok(()) }
}

pub(super) fn replace_emits(binary: &mut Binary) -> Result<Emitters<Id>> {
    let mut emitters = Emitters::default();
    binary.rewrite(|code, instruction| {
        let (function, name) = match instruction.op {
            Op::EmitVertex | Op::EmitStreamVertex => (&mut emitters.emit_vertex, "emit_vertex"),
            Op::EndPrimitive | Op::EndStreamPrimitive => {
                (&mut emitters.end_primitive, "end_primitive")
            }
            _ => return Ok(Edit::Keep),
        };
        if instruction.operands.iter().any(|&stream| code.constant_value(stream) != Some(0)) {
            return Err(other_stream());
        }
        let void = code.intern(Op::TypeVoid, NO_ID, &[]);
        let function = *function.get_or_insert_with(|| empty_function(code, name, void));
        code.op(Op::FunctionCall, void, &[function]);
        Ok(Edit::Remove)
    })?;

    for entry in binary.entries.iter().filter(|entry| entry.model != ExecutionModel::Geometry) {
        let Emitters { emit_vertex, end_primitive } = emitters.called_by(binary, entry)?;
        if emit_vertex.or(end_primitive).is_some() {
            return Err(malformed(format!("`{}` emits, and is no geometry stage", entry.name)));
        }
    }
    Ok(emitters)
}

fn empty_function(binary: &mut Binary, name: &str, void: Id) -> Id {
    let (id, label) = (binary.fresh_id(), binary.fresh_id());
    let block = Block { exit: Instruction::effect(Op::Return, &[]), ..Block::jump(label, NO_ID) };
    let function = binary::Function { result: void, blocks: vec![block], ..Default::default() };
    binary.functions.insert(id, function);
    binary.names.insert(id.into(), name.to_owned());
    id
}

impl Emitters<Id> {
    pub(super) fn called_by(self, binary: &Binary, entry: &Entry) -> Result<Self> {
        let called = binary.reachable([entry.function])?;
        let [emit_vertex, end_primitive] = [self.emit_vertex, self.end_primitive]
            .map(|function| function.filter(|function| called.contains(function)));
        Ok(Self { emit_vertex, end_primitive })
    }

    pub(super) fn handles(self, handles: &Handles) -> Result<Emitters<Handle<Function>>> {
        let handle = |function: Option<Id>| function.map(|id| handles.function(id)).transpose();
        Ok(Emitters {
            emit_vertex: handle(self.emit_vertex)?,
            end_primitive: handle(self.end_primitive)?,
        })
    }
}

impl PrimitiveEntryPoint {
    /// Writes the emitters, and gives the private variable in which they collect each output.
    pub(super) fn write_emitters(
        &self,
        module: &mut Module,
        signature: &Signature,
    ) -> Result<Vec<(PrimitiveOutput, Global)>> {
        let mut outputs = Vec::new();
        let mut declare = |b: &Builder<'_>, output: PrimitiveOutput| {
            let (name, ty) = signature.member(b, &output);
            let variable =
                b.with_module(|it| types::declare_private(it, format!("emitted_{name}"), ty));
            outputs.push((output, variable));
            variable
        };

        let b = Builder::new(module, Function::default());
        let counter = declare(&b, PrimitiveOutput::EmittedCount);
        let mut values = Vec::new();
        for pack in pack(&self.variables.vertex_outputs)? {
            let value = gather(&b, &pack, |piece| Ok(self.variable(&b, piece.variable)))?;
            values.push((declare(&b, PrimitiveOutput::Emitted(pack.leaf)), value));
        }
        let count = b.load(b.global(counter));
        b.if_then(b.less(count, self.modes.output_vertices.unwrap_or(0)), || {
            for (array, value) in values {
                b.store(b.element(b.global(array), count), value);
            }
            b.store(b.global(counter), b.add(count, 1_u32));
        });
        if let Some(emit_vertex) = self.emitters.emit_vertex {
            replace_body(b, emit_vertex);
        }

        if let Some(end_primitive) = self.emitters.end_primitive {
            let b = Builder::new(module, Function::default());
            let ends = declare(&b, PrimitiveOutput::StripEnds);
            let count = b.load(b.global(counter));
            b.if_then(b.not_equal(count, 0_u32), || {
                b.store(b.element(b.global(ends), b.subtract(count, 1_u32)), true);
            });
            replace_body(b, end_primitive);
        }
        Ok(outputs)
    }
}

fn replace_body(b: Builder<'_>, empty: Handle<Function>) {
    let (function, module) = b.finish_with_module();
    let name = module.functions[empty].name.take();
    module.functions[empty] = Function { name, ..function };
}
