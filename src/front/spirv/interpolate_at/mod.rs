//! `interpolateAtCentroid`, `interpolateAtSample`, `interpolateAtOffset` and `gl_SamplePosition`,
//! which naga's IR does not have.
//!
//! Each interpolation comes down to an offset from the pixel's centre ([`offsets`]), at which the input is worked
//! out from its derivatives ([`planes`]).

mod offsets;
mod planes;

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use naga::{Interpolation, ShaderStage};
use rspirv::spirv::{GlslStd450Op as Glsl, StorageClass};

use super::{
    binary::{Binary, Code, Edit, Id, Instruction, Numeric, Place},
    errors::malformed,
    interface::{Piece, Slot, Stage},
};
use crate::Result;

const VEC2: Numeric = Numeric { count: 2, ..Numeric::FLOAT };

/// The variables that this module has added.
#[derive(Default)]
pub(super) struct Variables {
    sample_offsets: Option<Id>,
    centroid_offset: Option<Id>,
    sample_position: Option<Id>,
    /// `∇q / q`.
    w_slope: Option<Id>,
    /// For each input: its value at the centre, and the two halves of `∇(v q) / q`.
    planes: HashMap<Id, [Id; 3]>,
}

impl Variables {
    /// Runs after the inputs are listed, and may change their qualifiers and add builtins.
    pub fn lower_interpolation(&mut self, binary: &mut Binary, stages: &mut [Stage]) -> Result<()> {
        for stage in stages.iter_mut().filter(|stage| stage.kind == ShaderStage::Fragment) {
            let pieces = interpolated_pieces(binary, stage)?;
            if !pieces.is_empty() {
                binary.prepend(stage.function, |code| self.compute_planes(code, stage, &pieces))?;
            }
        }

        binary.rewrite(|code, instruction| {
            let Some((op, pointer, argument)) = as_interpolation(instruction) else {
                return Ok(Edit::Keep);
            };
            let place = code.place(pointer)?;
            let mut inputs = stages.iter().flat_map(|stage| &stage.inputs);
            let Some(&Piece { slot: Slot::Location { interpolation, .. }, .. }) =
                inputs.find(|piece| points_into(code, &place, piece))
            else {
                return Err(malformed(format!(
                    "`{op:?}` is not given a fragment input with a location"
                )));
            };
            let Some(interpolation @ (Interpolation::Perspective | Interpolation::Linear)) =
                interpolation
            else {
                return code.load(pointer, &[]).map(Edit::Becomes);
            };
            let offset = match (op, argument) {
                (Glsl::InterpolateAtSample, Some(index)) => self.sample_offset(code, index)?,
                (_, Some(offset)) => code.resize(offset, 32)?,
                (_, None) => self.centroid_offset(code)?,
            };
            self.evaluate(code, &place, interpolation, offset).map(Edit::Becomes)
        })
    }
}

/// The operation, the input, and the sample or offset.
fn as_interpolation(instruction: &Instruction) -> Option<(Glsl, Id, Option<Id>)> {
    match instruction.glsl()? {
        (op @ Glsl::InterpolateAtCentroid, &[input]) => Some((op, input, None)),
        (op @ (Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset), &[input, at]) => {
            Some((op, input, Some(at)))
        }
        _ => None,
    }
}

fn points_into(binary: &Binary, place: &Place, piece: &Piece) -> bool {
    let may_be = |(&index, &fixed): (&Id, &u32)| {
        binary.constant_value(index).is_none_or(|value| value == fixed)
    };
    place.root == piece.variable && place.indices.iter().zip(&piece.path).all(may_be)
}

/// The positions of the inputs that need a plane: those that an interpolation may pick, and those
/// that share their locations and so their qualifiers.
fn interpolated_pieces(binary: &Binary, stage: &Stage) -> Result<IndexSet<usize>> {
    let smooth_location = |piece: &Piece| match piece.slot {
        Slot::Location { location, sampling: Some(_), .. } => Some(location),
        _ => None,
    };
    let mut locations = HashSet::new();
    for function in binary.reachable([stage.function])? {
        for (_, pointer, _) in
            binary.function(function)?.instructions().filter_map(as_interpolation)
        {
            let place = binary.place(pointer)?;
            let picked = stage.inputs.iter().filter(|piece| points_into(binary, &place, piece));
            locations.extend(picked.filter_map(smooth_location));
        }
    }
    let is_needed =
        |piece| smooth_location(piece).is_some_and(|location| locations.contains(&location));
    Ok(stage
        .inputs
        .iter()
        .enumerate()
        .filter(|(_, piece)| is_needed(piece))
        .map(|(at, _)| at)
        .collect())
}

fn vec2_variable(code: &mut Code, variable: &mut Option<Id>, name: &str) -> Id {
    *variable.get_or_insert_with(|| {
        let ty = code.numeric_type(VEC2);
        code.declare_variable(name.to_owned(), StorageClass::Private, ty)
    })
}
