//! The flat functions, which only the crate can see.

#[cfg(feature = "spv-in")]
#[path = "../../../../tests/support/glsl.rs"]
mod glsl;
#[cfg(feature = "spv-in")]
mod spirv;
mod wgsl;

use naga::{ArraySize, TypeInner};

use crate::{
    ir::{self, types},
    stage::{
        Leaf,
        primitive::{PrimitiveInput as Input, PrimitiveOutput as Output, PrimitiveStage},
    },
};

/// Checks what holds for every stage, and spells out its parameters and the members of its result.
#[track_caller]
fn signature(stage: &PrimitiveStage) -> [Vec<String>; 2] {
    let module = &stage.module;
    ir::validate(module).unwrap();
    assert!(module.entry_points.is_empty() && module.overrides.is_empty());
    let function = &module.functions[stage.function];
    let members = types::members(&module.types[function.result.as_ref().unwrap().ty].inner);
    assert_eq!(
        (function.arguments.len(), members.len()),
        (stage.inputs.len(), stage.outputs.len())
    );

    let leaf = |leaf: &Leaf| format!("{} {}", leaf.port(), leaf.ty);
    let length = |ty| match module.types[ty].inner {
        TypeInner::Array { size: ArraySize::Constant(length), .. } => length,
        ref other => panic!("{other:?} is no array"),
    };
    let inputs = stage.inputs.iter().zip(&function.arguments).map(|(input, own)| match input {
        Input::Vertices(each) => format!("{} x {}", length(own.ty), leaf(each)),
        Input::Patch(each) => format!("patch {}", leaf(each)),
        other => format!("{other:?}"),
    });
    let outputs = stage.outputs.iter().zip(members).map(|(output, own)| match output {
        Output::Vertex(each) => leaf(each),
        Output::Patch(each) => format!("patch {}", leaf(each)),
        Output::Emitted(each) => format!("{} x {}", length(own.ty), leaf(each)),
        other => format!("{other:?}"),
    });
    [inputs.collect(), outputs.collect()]
}

#[track_caller]
fn assert_signature(stage: &PrimitiveStage, inputs: &[&str], outputs: &[&str]) {
    pretty_assertions::assert_eq!(signature(stage), [inputs, outputs]);
}
