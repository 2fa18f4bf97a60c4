//! Entry points, with their inputs and outputs.
//!
//! naga's reader loses the locations and qualifiers of block members, `centroid` and `sample`,
//! `Component` and `invariant`. It gives the sample mask the wrong type, lists builtins that are
//! never written, and keeps only one of two entry points that share a function. So it is given no
//! entry point, and the inputs and outputs as private variables. The entry point that copies to and
//! from those is built here, with the same `passes::entry_point_io` code as for any other shader.

mod modes;
mod packing;
mod pieces;
mod uses;
mod wrapper;

use std::collections::HashSet;

use naga::{EarlyDepthTest, ShaderStage};

pub(super) use self::{
    modes::check_signature,
    packing::pack,
    pieces::{Piece, Slot},
    uses::{Uses, Variable},
    wrapper::{add_entry_point, gather, scatter},
};
use super::{
    binary::{Binary, Entry, Id},
    constants::lengths::Evaluator,
    errors::unsupported,
    primitive,
};
use crate::{Result, stage::ExtraBuiltIn};

/// A vertex, fragment or compute entry point.
pub(super) struct Stage {
    pub name: String,
    pub kind: ShaderStage,
    pub function: Id,
    pub early_depth_test: Option<EarlyDepthTest>,
    pub workgroup_size: [u32; 3],
    pub inputs: Vec<Piece>,
    pub outputs: Vec<Piece>,
    pub extra_inputs: Vec<ExtraInput>,
    /// Whether an input, even a flat one, asks for a run per sample.
    pub per_sample: bool,
    /// The variable that says whether the fragment is to be discarded at the end.
    pub demoted: Option<Id>,
}

/// An input that SPIR-V does not declare, and the private variable that it fills.
#[derive(Clone, Copy)]
pub(super) struct ExtraInput {
    pub builtin: ExtraBuiltIn,
    pub variable: Id,
    pub element: Option<u32>,
}

/// Gives each entry point a function of its own, named as the inner function of any wrapper is.
pub(super) fn name_functions(binary: &mut Binary) -> Result<()> {
    let mut entries = std::mem::take(&mut binary.entries);
    let mut taken = HashSet::new();
    for entry in &mut entries {
        if !taken.insert(entry.function) {
            let copy = binary.copy_of_function(entry.function)?;
            entry.function = binary.fresh_id();
            binary.functions.insert(entry.function, copy);
            binary.check_size()?;
        }
        binary.names.insert(entry.function.into(), format!("{}_inner", entry.name));
    }
    binary.entries = entries;
    Ok(())
}

/// The entry points that naga's IR has a stage for.
fn native_entries(binary: &Binary) -> impl Iterator<Item = &Entry> {
    binary.entries.iter().filter(|entry| primitive::kind_of(entry.model).is_none())
}

/// The entry points, as yet without inputs and outputs.
pub(super) fn stages(binary: &Binary, evaluator: &mut Evaluator) -> Result<Vec<Stage>> {
    native_entries(binary).map(|entry| modes::stage(binary, entry, evaluator)).collect()
}

/// Finds the inputs and outputs of [`stages`].
pub(super) fn connect(binary: &Binary, stages: &mut [Stage]) -> Result<()> {
    let mut both = native_entries(binary).zip(stages);
    both.try_for_each(|(entry, stage)| pieces::collect(binary, entry, stage))
}

impl Stage {
    /// The variables that the wrapper touches.
    pub(super) fn variables(&self) -> impl Iterator<Item = Id> {
        self.inputs.iter().chain(&self.outputs).map(|piece| piece.variable).chain(self.demoted)
    }
}

pub(super) fn check_stages(binary: &Binary) -> Result<()> {
    use rspirv::spirv::ExecutionModel::*;
    for entry in &binary.entries {
        let stage = match entry.model {
            Vertex | Fragment | GLCompute => continue,
            TessellationControl | TessellationEvaluation | Geometry => continue,
            TaskNV | TaskEXT => "task",
            MeshNV | MeshEXT => "mesh",
            Kernel => "OpenCL kernel",
            _ => "ray tracing",
        };
        return Err(unsupported(format!("the {stage} stage `{}`", entry.name)).note(
            "SPIR-V input takes vertex, tessellation, geometry, fragment and compute stages",
        ));
    }
    Ok(())
}
