//! The flat function that copies between its parameters and result and the shader's variables.

use naga::{ArraySize, Barrier, Expression, Function, Module, Scalar, Statement, TypeInner};

use super::{PrimitiveEntryPoint, control};
use crate::{
    Result,
    front::{
        primitive::{INNER_LEVELS, OUTER_LEVELS, Signature},
        spirv::{
            binary::Id,
            interface::{Piece, gather, pack, scatter},
        },
    },
    ir::{self, Builder, Global, Value, types},
    limits::MAX_PATCH_POINTS,
    stage::primitive::{PrimitiveInput, PrimitiveKind, PrimitiveOutput, PrimitiveStage},
};

impl PrimitiveEntryPoint {
    /// Adds the flat function to `module`, which is a copy of the one that this was read with. The
    /// patch has `vertices` points, if given.
    pub(crate) fn flatten(
        &self,
        mut module: Module,
        vertices: Option<u32>,
    ) -> Result<PrimitiveStage> {
        let declared = self.variables.input_arrays.values().map(|array| array.length).max();
        let vertices = self.modes.input_vertices.or(vertices).or(declared).unwrap_or(1);
        let vertices = vertices.clamp(1, MAX_PATCH_POINTS);
        for (id, _) in self.variables.input_arrays.iter().filter(|(_, it)| !it.is_loaded_whole) {
            shorten(&mut module, self.globals[id], vertices);
        }

        let mut signature = Signature::new(vertices, self.modes.output_vertices.unwrap_or(1));
        let emitted = match self.kind {
            PrimitiveKind::Geometry => self.write_emitters(&mut module, &signature)?,
            PrimitiveKind::Control | PrimitiveKind::Evaluation => Vec::new(),
        };
        let b = Builder::new(&mut module, Function::default());
        self.store_inputs(&b, &mut signature, vertices)?;
        match self.kind {
            PrimitiveKind::Control => self.run_control(&b, &mut signature)?,
            PrimitiveKind::Evaluation => {
                b.call(self.function, Vec::new());
                for pack in pack(&self.variables.vertex_outputs)? {
                    let value = gather(&b, &pack, |piece| Ok(self.variable(&b, piece.variable)))?;
                    signature.output(PrimitiveOutput::Vertex(pack.leaf), value);
                }
            }
            PrimitiveKind::Geometry => {
                b.call(self.function, Vec::new());
                for (output, variable) in emitted {
                    signature.output(output, b.load(b.global(variable)));
                }
            }
        }
        let flat = signature.finish(b, &self.name);
        Ok(flat.into_stage(module, self.modes))
    }

    /// A pointer to one of the stage's inputs or outputs.
    pub(super) fn variable(&self, b: &Builder<'_>, id: Id) -> Value {
        b.global(self.globals[&id])
    }

    fn store_inputs(
        &self,
        b: &Builder<'_>,
        signature: &mut Signature,
        vertices: u32,
    ) -> Result<()> {
        for pack in pack(&self.variables.vertex_inputs)? {
            let all = signature.input(b, PrimitiveInput::Vertices(pack.leaf.clone()));
            for piece in &pack.pieces {
                let declared = self.variables.input_arrays[&piece.variable].length;
                for vertex in 0..vertices.min(declared) {
                    let element = b.field(self.variable(b, piece.variable), vertex);
                    scatter(b, &pack, piece, element, b.field(all, vertex));
                }
            }
        }
        for pack in pack(&self.variables.patch_inputs)? {
            let value = signature.input(b, PrimitiveInput::Patch(pack.leaf.clone()));
            for piece in &pack.pieces {
                scatter(b, &pack, piece, self.variable(b, piece.variable), value);
            }
        }
        for (id, input) in &self.variables.system_inputs {
            let (variable, value) = (self.variable(b, *id), signature.input(b, input.clone()));
            let declared = b.inspect(|module, _| {
                module.types[module.global_variables[self.globals[id]].ty].inner.clone()
            });
            match declared {
                TypeInner::Array { size: ArraySize::Constant(levels), .. } => (0..levels.get())
                    .for_each(|level| b.store(b.field(variable, level), b.field(value, level))),
                TypeInner::Scalar(scalar) => b.store(variable, b.convert(value, scalar)),
                _ => b.store(variable, value),
            }
        }
        Ok(())
    }

    fn run_control(&self, b: &Builder<'_>, signature: &mut Signature) -> Result<()> {
        let invocation_id = signature.input(b, PrimitiveInput::InvocationId);
        let shared = b.inspect(|module, _| self.shared_outputs(module));
        control::share(b, &shared, invocation_id);
        b.call(self.function, Vec::new());
        if !shared.is_empty() {
            b.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
        }

        let whole = |piece: &Piece| self.variable(b, piece.variable);
        for pack in pack(&self.variables.vertex_outputs)? {
            let value = gather(b, &pack, |piece| Ok(b.element(whole(piece), invocation_id)))?;
            signature.output(PrimitiveOutput::Vertex(pack.leaf), value);
        }
        for pack in pack(&self.variables.patch_outputs)? {
            let value = gather(b, &pack, |piece| Ok(whole(piece)))?;
            signature.output(PrimitiveOutput::Patch(pack.leaf), value);
        }
        for (id, output) in &self.variables.levels {
            let ty =
                if *output == PrimitiveOutput::OuterLevels { OUTER_LEVELS } else { INNER_LEVELS };
            let level = |index| b.load(b.field(self.variable(b, *id), index));
            let levels = (0..ty.components()).map(level).collect();
            signature.output(output.clone(), b.vector(Scalar::F32, levels));
        }
        Ok(())
    }
}

/// Cuts a per-vertex input, which GLSL declares for the largest patch, down to `vertices`.
///
/// It is only ever indexed. Elements that a constant index names stay, for the code to stay valid.
fn shorten(module: &mut Module, array: Global, vertices: u32) {
    let TypeInner::Array { base: element, size: ArraySize::Constant(declared), .. } =
        module.types[module.global_variables[array].ty].inner
    else {
        return;
    };
    let mut needed = i64::from(vertices);
    for (_, function) in module.functions.iter() {
        let is_array = |base| function.expressions[base] == Expression::GlobalVariable(array);
        for (_, expression) in function.expressions.iter() {
            let index = match *expression {
                Expression::AccessIndex { base, index } if is_array(base) => Some(index.into()),
                Expression::Access { base, index } if is_array(base) => {
                    ir::constant_integer(module, function, index)
                }
                _ => None,
            };
            needed = needed.max(index.unwrap_or(0).saturating_add(1));
        }
    }
    let length = u32::try_from(needed).ok().and_then(|length| length.try_into().ok());
    if length.is_some_and(|length| length < declared)
        && module.global_variables[array].init.is_none()
    {
        module.global_variables[array].ty = types::array(module, element, length);
    }
}
