//! Sorts a stage's inputs and outputs into those of each vertex, those of the patch, and the values
//! that the pipeline itself supplies or takes.

use std::collections::{BTreeMap, HashSet};

use naga::{BuiltIn, Scalar, ScalarKind};
use rspirv::spirv::{self, Decoration, Op};

use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Entry, Id, Numeric, Target, Type},
        errors::{malformed, too_large, unsupported},
        interface::{Piece, Slot, Uses, Variable, pack},
    },
    limits::MAX_DISTANCES,
    stage::{
        ExtraBuiltIn, Leaf,
        primitive::{PrimitiveInput, PrimitiveKind, PrimitiveOutput},
    },
};

#[derive(Clone, Debug, Default)]
pub(super) struct Variables {
    /// Their paths start at one vertex's element of the variable.
    pub vertex_inputs: Vec<Piece>,
    pub patch_inputs: Vec<Piece>,
    pub system_inputs: Vec<(Id, PrimitiveInput)>,
    /// In a control stage, their paths start at one vertex's element too.
    pub vertex_outputs: Vec<Piece>,
    pub patch_outputs: Vec<Piece>,
    pub levels: Vec<(Id, PrimitiveOutput)>,
    /// The variables of `vertex_inputs`.
    pub input_arrays: BTreeMap<Id, InputArray>,
}

/// A variable with an element for each input vertex.
#[derive(Clone, Copy, Debug)]
pub(super) struct InputArray {
    pub length: u32,
    pub is_loaded_whole: bool,
}

/// The variables that are `Patch`, or are blocks whose members are.
pub(super) fn take_patch_decorations(binary: &mut Binary) -> HashSet<Id> {
    let mut decorated = HashSet::new();
    for (&(Target::Id(id) | Target::Member(id, _)), decorations) in &mut binary.decorations {
        decorated.extend(decorations.remove(&Decoration::Patch).map(|_| id));
    }
    let is_per_patch = |&variable: &Id| {
        let block = binary.pointee(variable).and_then(|ty| binary.innermost(ty));
        decorated.contains(&variable) || block.is_ok_and(|block| decorated.contains(&block))
    };
    binary.globals_of(Op::Variable).iter().map(|each| each.id).filter(is_per_patch).collect()
}

impl Variables {
    pub(super) fn of(
        binary: &Binary,
        entry: &Entry,
        kind: PrimitiveKind,
        per_patch: &HashSet<Id>,
    ) -> Result<Self> {
        let uses = Uses::of(binary, entry.function)?;
        let mut found = Self::default();
        for mut variable in uses.interface(binary, entry)? {
            let Variable { id, is_output, .. } = variable;
            let name = binary.describe(id);
            let builtin = binary.decoration(id, Decoration::BuiltIn);
            let builtin = builtin.and_then(spirv::BuiltIn::from_u32);
            if let Some(builtin) = builtin
                && found.add_system_value(binary, &uses, variable, builtin, kind)?
            {
                continue;
            }

            let pieces = match (per_patch.contains(&id), is_output, kind) {
                (true, false, PrimitiveKind::Evaluation) => &mut found.patch_inputs,
                (true, true, PrimitiveKind::Control) => &mut found.patch_outputs,
                (true, ..) => {
                    return Err(malformed(format!("{name} cannot be per patch in a {kind} stage")));
                }
                (false, true, PrimitiveKind::Evaluation | PrimitiveKind::Geometry) => {
                    &mut found.vertex_outputs
                }
                (false, ..) => {
                    let Type::Array { element, length: Some(length) } = binary.ty(variable.ty)?
                    else {
                        return Err(match builtin {
                            Some(builtin) => misplaced(format!("{builtin:?}"), kind),
                            None => malformed(format!("{name} is not an array over the vertices")),
                        });
                    };
                    variable = Variable { ty: element, is_per_vertex: true, ..variable };
                    if is_output {
                        &mut found.vertex_outputs
                    } else {
                        let is_loaded_whole = uses.is_used_whole(id);
                        found.input_arrays.insert(id, InputArray { length, is_loaded_whole });
                        &mut found.vertex_inputs
                    }
                }
            };
            let first = pieces.len();
            uses.split_varying(binary, variable, pieces)?;
            let is_emitted = is_output && kind == PrimitiveKind::Geometry;
            pieces[first..].iter().try_for_each(|piece| check_piece(piece, kind, is_emitted))?;
        }
        found.input_arrays.retain(|&id, _| found.vertex_inputs.iter().any(|it| it.variable == id));
        found.groups().into_iter().try_for_each(|pieces| pack(pieces).map(drop))?;
        Ok(found)
    }

    /// Whether `builtin` passes between the stage and the pipeline, and not between two stages.
    fn add_system_value(
        &mut self,
        binary: &Binary,
        uses: &Uses,
        variable: Variable,
        builtin: spirv::BuiltIn,
        kind: PrimitiveKind,
    ) -> Result<bool> {
        use PrimitiveKind::{Control, Evaluation, Geometry};
        use spirv::BuiltIn as B;
        let Variable { id, ty, is_output, .. } = variable;
        let input = match (builtin, kind, is_output) {
            (B::TessLevelOuter, Evaluation, false) | (B::TessLevelOuter, Control, true) => {
                PrimitiveInput::OuterLevels
            }
            (B::TessLevelInner, Evaluation, false) | (B::TessLevelInner, Control, true) => {
                PrimitiveInput::InnerLevels
            }
            (B::TessCoord, Evaluation, false) => PrimitiveInput::TessCoord,
            (B::PrimitiveId, _, false) => PrimitiveInput::PrimitiveId,
            (B::InvocationId, Control | Geometry, false) => PrimitiveInput::InvocationId,
            (B::PatchVertices, Control | Evaluation, false) => PrimitiveInput::PatchVertices,
            _ => return Ok(false),
        };
        let fits = match (&input, binary.ty(ty)?) {
            (PrimitiveInput::OuterLevels, Type::Array { element, length: Some(4) })
            | (PrimitiveInput::InnerLevels, Type::Array { element, length: Some(2) }) => {
                binary.ty(element)? == Type::Numeric(Numeric::FLOAT)
            }
            (PrimitiveInput::OuterLevels | PrimitiveInput::InnerLevels, _) => false,
            (PrimitiveInput::TessCoord, ty) => ty == Type::Numeric(Numeric::FLOAT.with_count(3)),
            (_, ty) => [Numeric::INT, Numeric::UINT].map(Type::Numeric).contains(&ty),
        };
        if !fits {
            return Err(malformed(format!("the builtin `{builtin:?}` has the wrong type")));
        }
        match input {
            _ if !uses.is_used(id) => {}
            PrimitiveInput::OuterLevels if is_output => {
                self.levels.push((id, PrimitiveOutput::OuterLevels))
            }
            PrimitiveInput::InnerLevels if is_output => {
                self.levels.push((id, PrimitiveOutput::InnerLevels))
            }
            _ => self.system_inputs.push((id, input)),
        }
        Ok(true)
    }

    fn groups(&self) -> [&[Piece]; 4] {
        [&self.vertex_inputs, &self.patch_inputs, &self.vertex_outputs, &self.patch_outputs]
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id> {
        (self.groups().into_iter().flatten().map(|piece| piece.variable))
            .chain(self.system_inputs.iter().map(|&(id, _)| id))
            .chain(self.levels.iter().map(|&(id, _)| id))
    }
}

fn misplaced(builtin: String, kind: PrimitiveKind) -> crate::Error {
    unsupported(format!("the builtin `{builtin}` in a {kind} stage"))
}

/// For other stages, naga's validator checks this on the entry point.
fn check_piece(piece: &Piece, kind: PrimitiveKind, is_emitted: bool) -> Result<()> {
    let ty = piece.ty;
    let is_index =
        matches!(ty.scalar, Scalar::I32 | Scalar::U32) && ty.size.is_none() && ty.length.is_none();
    let fits = match piece.slot {
        Slot::Location { location, .. } if ExtraBuiltIn::at(location).is_some() => is_index,
        Slot::Location { blend_src, .. } => {
            ty.scalar.kind != ScalarKind::Bool && ty.length.is_none() && blend_src == 0
        }
        Slot::BuiltIn(builtin @ (BuiltIn::Position { .. } | BuiltIn::PointSize)) => {
            ty == Leaf::builtin(builtin).ty
        }
        Slot::BuiltIn(BuiltIn::ClipDistances | BuiltIn::CullDistance) => {
            if ty.length.is_some_and(|length| length.get() > MAX_DISTANCES) {
                return Err(too_large("clip or cull distances", MAX_DISTANCES as usize));
            }
            ty.scalar == Scalar::F32 && ty.size.is_none() && ty.length.is_some()
        }
        Slot::BuiltIn(BuiltIn::PrimitiveIndex) if is_emitted => is_index,
        Slot::BuiltIn(other) => return Err(misplaced(format!("{other:?}"), kind)),
    };
    if fits {
        Ok(())
    } else {
        Err(malformed(format!("`{}` cannot be of the type `{ty}`", piece.name)))
    }
}
