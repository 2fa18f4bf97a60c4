//! Tessellation and geometry entry points.
//!
//! naga's reader is given them as it is the other stages: as plain functions, with their inputs and
//! outputs in private variables. The flat function around each is written later, when a pipeline
//! says how large a patch is.

mod control;
mod flatten;
mod geometry;
mod modes;
mod variables;

use std::collections::{HashMap, HashSet};

use naga::{Function, Handle};
use rspirv::spirv::ExecutionModel;

use self::{geometry::Emitters, variables::Variables};
use super::{
    Handles,
    binary::{Binary, Id},
    interface,
};
use crate::{
    Result,
    ir::Global,
    stage::primitive::{ExecutionModes, PrimitiveKind},
};

/// A tessellation or geometry entry point, as a shader keeps it beside its module.
#[derive(Clone, Debug)]
pub(crate) struct PrimitiveEntryPoint {
    pub(crate) name: String,
    pub(crate) kind: PrimitiveKind,
    modes: ExecutionModes,
    function: Handle<Function>,
    emitters: Emitters<Handle<Function>>,
    variables: Variables,
    globals: HashMap<Id, Global>,
}

/// The tessellation and geometry entry points of a binary, before naga has read it.
pub(super) struct Pending {
    stages: Vec<PendingStage>,
    /// The variables that belong to a patch, and not to each of its vertices.
    per_patch: HashSet<Id>,
}

struct PendingStage {
    /// Which of the binary's entry points it is.
    entry: usize,
    name: String,
    kind: PrimitiveKind,
    modes: ExecutionModes,
    function: Id,
    emitters: Emitters<Id>,
    variables: Variables,
}

/// The kind of stage, if `model` is one of tessellation or geometry.
pub(super) fn kind_of(model: ExecutionModel) -> Option<PrimitiveKind> {
    match model {
        ExecutionModel::TessellationControl => Some(PrimitiveKind::Control),
        ExecutionModel::TessellationEvaluation => Some(PrimitiveKind::Evaluation),
        ExecutionModel::Geometry => Some(PrimitiveKind::Geometry),
        _ => None,
    }
}

impl Pending {
    /// Reads the execution modes, and consumes the decorations that only these stages have.
    pub(super) fn find(binary: &mut Binary) -> Result<Self> {
        let mut stages = Vec::new();
        for (index, entry) in binary.entries.iter().enumerate() {
            let Some(kind) = kind_of(entry.model) else { continue };
            interface::check_signature(binary, entry)?;
            stages.push(PendingStage {
                entry: index,
                name: entry.name.clone(),
                kind,
                modes: modes::read(entry, kind)?,
                function: entry.function,
                emitters: Emitters::default(),
                variables: Variables::default(),
            });
        }
        if stages.is_empty() {
            return Ok(Self { stages, per_patch: HashSet::new() });
        }
        geometry::check_streams(binary)?;
        Ok(Self { stages, per_patch: variables::take_patch_decorations(binary) })
    }

    /// Finds each stage's inputs and outputs, and turns emitting into calls.
    pub(super) fn connect(&mut self, binary: &mut Binary) -> Result<()> {
        if self.stages.is_empty() {
            return Ok(());
        }
        let emitters = geometry::replace_emits(binary)?;
        for stage in &mut self.stages {
            let entry = &binary.entries[stage.entry];
            stage.variables = Variables::of(binary, entry, stage.kind, &self.per_patch)?;
            stage.emitters = emitters.called_by(binary, entry)?;
        }
        Ok(())
    }

    /// The variables that the flat functions touch.
    pub(super) fn variables(&self) -> impl Iterator<Item = Id> {
        self.stages.iter().flat_map(|stage| stage.variables.ids())
    }

    pub(super) fn finish(self, handles: &Handles) -> Result<Vec<PrimitiveEntryPoint>> {
        let finish = |stage: PendingStage| {
            let globals = stage.variables.ids().map(|id| Ok((id, handles.global(id)?)));
            Ok(PrimitiveEntryPoint {
                globals: globals.collect::<Result<_>>()?,
                name: stage.name,
                kind: stage.kind,
                modes: stage.modes,
                function: handles.function(stage.function)?,
                emitters: stage.emitters.handles(handles)?,
                variables: stage.variables,
            })
        };
        self.stages.into_iter().map(finish).collect()
    }
}
