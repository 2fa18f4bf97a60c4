//! The entry point that copies between a stage's interface and the shader's private variables.

use naga::{
    Binding, BuiltIn, EntryPoint, Function, Module, Sampling, Scalar, ShaderStage, Statement,
};

use super::{
    Piece, Slot, Stage,
    packing::{Pack, pack},
};
use crate::{
    Result,
    front::spirv::Handles,
    ir::{Builder, Value},
    stage::{self, Interface, Leaf, Origin, Wrapper},
};

pub(in crate::front::spirv) fn add_entry_point(
    module: &mut Module,
    stage: &Stage,
    handles: &Handles,
) -> Result<()> {
    let (inputs, outputs) = (pack(&stage.inputs)?, pack(&stage.outputs)?);

    let b = Builder::new(module, Function::default());
    b.call(handles.function(stage.function)?, Vec::new());
    let entry_point = EntryPoint {
        name: stage.name.clone(),
        stage: stage.kind,
        early_depth_test: stage.early_depth_test,
        workgroup_size: stage.workgroup_size,
        workgroup_size_overrides: None,
        function: b.finish(),
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    };
    let index = module.entry_points.len();
    module.entry_points.push(entry_point);

    let connect = |b: &Builder<'_>, wrapper: &mut Wrapper| {
        let variable_of = |piece: &Piece| Ok(b.global(handles.global(piece.variable)?));
        for input in &stage.extra_inputs {
            let variable = b.global(handles.global(input.variable)?);
            let pointer = input.element.map_or(variable, |index| b.field(variable, index));
            b.store(pointer, wrapper.input(b, &Leaf::extra(input.builtin)));
        }
        for pack in &inputs {
            let value = wrapper.input(b, &pack.leaf);
            for piece in &pack.pieces {
                scatter(b, pack, piece, variable_of(piece)?, value);
            }
        }
        let has_sample_input = |pack: &Pack| {
            matches!(pack.leaf.binding, Binding::Location { sampling: Some(Sampling::Sample), .. })
        };
        if stage.per_sample
            && stage.kind == ShaderStage::Fragment
            && !inputs.iter().any(has_sample_input)
        {
            wrapper.builtin(b, BuiltIn::SampleIndex);
        }
        let results = wrapper.run_shader(b);
        if let Some(demoted) = stage.demoted {
            b.if_then(b.load(b.global(handles.global(demoted)?)), || b.push(Statement::Kill));
        }
        for pack in &outputs {
            results.set(pack.leaf.clone(), gather(b, pack, variable_of)?);
        }
        // SPIR-V allows a vertex stage without a position, and naga does not.
        let position = BuiltIn::Position { invariant: false };
        if stage.kind == ShaderStage::Vertex && results.get(position).is_none() {
            let origin = [0.0, 0.0, 0.0, 1.0].map(|component| b.value(component));
            results.set(Leaf::builtin(position), b.vector(Scalar::F32, origin.to_vec()));
        }
        Ok(())
    };
    stage::Stage::in_module(module, index, Interface::default(), Origin::Generated, |empty| {
        empty.edit(connect)
    })
}

/// Stores one piece of the input `value` in its `variable`.
pub(in crate::front::spirv) fn scatter(
    b: &Builder,
    pack: &Pack,
    piece: &Piece,
    variable: Value,
    value: Value,
) {
    let own_part = |value: Value| {
        let is_whole = piece.ty.size == pack.leaf.ty.size;
        let components = || piece.components().map(|index| b.field(value, index)).collect();
        if is_whole { value } else { b.vector(piece.ty.scalar, components()) }
    };
    match (piece.ty.length, piece.slot) {
        (Some(_), Slot::BuiltIn(_)) => b.store(pointer(b, variable, piece), value),
        (Some(vertices), Slot::Location { .. }) => {
            for vertex in 0..vertices.get().min(3) {
                let pointer = pointer(b, b.field(variable, vertex), piece);
                b.store(pointer, own_part(b.field(value, vertex)));
            }
        }
        (None, _) => {
            b.store(pointer(b, variable, piece), b.convert(own_part(value), piece.ty.scalar))
        }
    }
}

/// The value of an output, from the variables of its pieces.
pub(in crate::front::spirv) fn gather(
    b: &Builder,
    pack: &Pack,
    variable_of: impl Fn(&Piece) -> Result<Value>,
) -> Result<Value> {
    let ty = pack.leaf.ty;
    let mut components = vec![None; ty.components() as usize];
    for piece in &pack.pieces {
        let value = b.load(pointer(b, variable_of(piece)?, piece));
        match (ty.length, piece.ty.size) {
            (Some(_), _) => return Ok(value),
            (None, size) if size == ty.size => return Ok(b.convert(value, ty.scalar)),
            (None, size) => {
                let own = components.iter_mut().skip(piece.components().start as usize);
                for (index, component) in (0..piece.ty.components()).zip(own) {
                    *component = Some(size.map_or(value, |_| b.field(value, index)));
                }
            }
        }
    }
    let zero = || b.zero(b.ty(naga::TypeInner::Scalar(ty.scalar)));
    Ok(b.vector(ty.scalar, components.into_iter().map(|each| each.unwrap_or_else(zero)).collect()))
}

fn pointer(b: &Builder, variable: Value, piece: &Piece) -> Value {
    piece.path.iter().fold(variable, |pointer, &index| b.field(pointer, index))
}
