//! `interpolateAtCentroid`, `interpolateAtSample`, `interpolateAtOffset` and `gl_SamplePosition`,
//! which naga's IR does not have.
//!
//! With `q` for `gl_FragCoord.w`, both `q` and an input `v` times `q` are linear on screen. So
//! their derivatives give `v` at any offset `d` from the pixel's centre:
//!
//! ```text
//! v(d) = (v + d · ∇(v q) / q) / (1 + d · ∇q / q)
//! ```
//!
//! Without perspective, `q` is 1. The derivatives are taken before the shader's own code, where
//! control flow is uniform, and kept in variables of the input's type, so that any index works.
//! The offsets of the samples and the centroid are left to [`crate::passes::interpolate_at`].

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use naga::{BuiltIn, Interpolation, Sampling, ShaderStage};
use rspirv::spirv::{self, Decoration, GlslStd450Op as Glsl, Op, StorageClass};

use super::{
    binary::{Binary, Code, Edit, Id, Instruction, Numeric, Place},
    interface::{Piece, Slot, Stage},
    refusal::malformed,
};
use crate::{
    Result,
    passes::{Purpose, entry_point_io::Leaf, interpolate_at::MOST_SAMPLES},
};

const VEC2: Numeric = Numeric { count: 2, ..Numeric::FLOAT };

/// The variables that the mends here have added.
#[derive(Default)]
pub(super) struct Variables {
    sample_offsets: Option<Id>,
    centroid_offset: Option<Id>,
    /// `∇q / q`.
    w_slope: Option<Id>,
    /// For each input: its value at the centre, and the two halves of `∇(v q) / q`.
    planes: HashMap<Id, [Id; 3]>,
}

impl Variables {
    /// Those that wait for the pipeline.
    pub fn parked(&self) -> impl Iterator<Item = (Purpose, Id)> {
        let samples = self.sample_offsets.map(|id| (Purpose::SampleOffsets, id));
        samples.into_iter().chain(self.centroid_offset.map(|id| (Purpose::CentroidOffset, id)))
    }

    /// Computes `gl_SamplePosition` from `gl_SampleID`. Runs before the inputs are listed.
    pub fn mend_sample_position(&mut self, binary: &mut Binary) -> Result<()> {
        let position = Some(spirv::BuiltIn::SamplePosition as u32);
        let mut inputs = binary.variables(StorageClass::Input)?.into_iter();
        let Some((variable, _)) =
            inputs.find(|&(id, _)| binary.decoration(id, Decoration::BuiltIn) == position)
        else {
            return Ok(());
        };
        let uint = binary.numeric_type(Numeric::UINT);
        let index = binary.declare_variable("sample_index".to_owned(), StorageClass::Input, uint);
        binary.decorate(index, Decoration::BuiltIn, spirv::BuiltIn::SampleId as u32);
        let ty = binary.pointee(variable)?;
        binary.retype_variable(variable, StorageClass::Private, ty);
        binary.rewrite(|code, instruction| {
            if instruction.op == Op::Load && code.place(instruction.operand(0)?)?.root == variable {
                let index = code.load(index, &[])?;
                let (offset, half) =
                    (self.sample_offset(code, index)?, code.splat(VEC2, 0.5_f32.to_bits()));
                let position = code.compute(Op::FAdd, VEC2, &[offset, half]);
                code.store(variable, &[], position)?;
            }
            Ok(Edit::Keep)
        })
    }

    /// Runs after the inputs are listed, and may change their qualifiers and add builtins.
    pub fn mend_interpolation(&mut self, binary: &mut Binary, stages: &mut [Stage]) -> Result<()> {
        for stage in stages.iter_mut().filter(|stage| stage.kind == ShaderStage::Fragment) {
            let pieces = interpolated_pieces(binary, stage)?;
            if !pieces.is_empty() {
                binary.prepend(stage.function, |code| self.fit_planes(code, stage, &pieces))?;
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
                (_, Some(offset)) => code.resize_float(offset, 32)?,
                (_, None) => self.centroid_offset(code)?,
            };
            self.evaluate(code, &place, interpolation, offset).map(Edit::Becomes)
        })
    }

    fn sample_offset(&mut self, code: &mut Code, index: Id) -> Result<Id> {
        let offsets = *self.sample_offsets.get_or_insert_with(|| {
            let offset = code.numeric_type(VEC2);
            let ty = code.array_type(offset, Some(MOST_SAMPLES));
            code.declare_variable("sample_offsets".to_owned(), StorageClass::Private, ty)
        });
        let (index, last) = (code.bitcast(index, Numeric::UINT)?, code.uint(MOST_SAMPLES - 1));
        let index = code.glsl(Glsl::UMin, Numeric::UINT, &[index, last]);
        code.load(offsets, &[index])
    }

    fn centroid_offset(&mut self, code: &mut Code) -> Result<Id> {
        let offset = vec2_variable(code, &mut self.centroid_offset, "centroid_offset");
        code.load(offset, &[])
    }

    fn plane(&mut self, code: &mut Code, input: Id) -> Result<[Id; 3]> {
        let ty = code.pointee(input)?;
        Ok(*self.planes.entry(input).or_insert_with(|| {
            ["center", "dx", "dy"].map(|suffix| {
                let name = code.derived_name(input, suffix);
                code.declare_variable(name, StorageClass::Private, ty)
            })
        }))
    }

    /// The formula at the top of this file.
    fn evaluate(
        &mut self,
        code: &mut Code,
        place: &Place,
        interpolation: Interpolation,
        offset: Id,
    ) -> Result<Id> {
        let [center, dx, dy] = self.plane(code, place.root)?;
        let mut value = code.load(center, &place.indices)?;
        for (axis, slope) in (0..).zip([dx, dy]) {
            let (slope, distance) =
                (code.load(slope, &place.indices)?, code.extract(offset, axis)?);
            value = add_scaled(code, Op::FAdd, value, slope, distance)?;
        }
        if interpolation == Interpolation::Linear {
            return Ok(value);
        }
        let w_slope = vec2_variable(code, &mut self.w_slope, "w_slope");
        let w_slope = code.load(w_slope, &[])?;
        let (change, one) =
            (code.compute(Op::Dot, Numeric::FLOAT, &[offset, w_slope]), code.float(1.0));
        let weight = code.compute(Op::FAdd, Numeric::FLOAT, &[one, change]);
        let correction = code.compute(Op::FDiv, Numeric::FLOAT, &[one, weight]);
        scaled(code, value, correction)
    }

    /// Fills the planes of the inputs at `positions`.
    ///
    /// Derivatives need a value from the same known point of each pixel. Centroids are not, and
    /// under per-sample shading only `sample` inputs are. So the inputs are taken at such a point,
    /// and the value that the shader declared is computed like any other.
    fn fit_planes(
        &mut self,
        code: &mut Code,
        stage: &mut Stage,
        positions: &IndexSet<usize>,
    ) -> Result<()> {
        let per_sample = stage.per_sample;
        let taken_at = per_sample.then(|| {
            let index = builtin(code, stage, BuiltIn::SampleIndex, Numeric::UINT)?;
            self.sample_offset(code, index)
        });
        let taken_at = taken_at.transpose()?;
        let weight = self.fit_w(code, stage, taken_at)?;

        for (_, piece) in
            stage.inputs.iter_mut().enumerate().filter(|(at, _)| positions.contains(at))
        {
            let Slot::Location {
                interpolation: Some(interpolation), sampling: Some(sampling), ..
            } = &mut piece.slot
            else {
                continue;
            };
            let place = Place {
                root: piece.variable,
                indices: piece.path.iter().map(|&index| code.uint(index)).collect(),
            };
            let [center, dx, dy] = self.plane(code, place.root)?;
            let mut value = code.load(place.root, &place.indices)?;
            if *interpolation == Interpolation::Perspective {
                value = scaled(code, value, weight.at_input)?;
            }
            let ty = code.type_of(value)?;
            let mut slopes = [Op::DPdx, Op::DPdy].map(|axis| derivative(code, axis, ty, value));
            if *interpolation == Interpolation::Perspective {
                value = scaled(code, value, weight.center_inverse)?;
                slopes = slopes.map(|slope| scaled(code, slope?, weight.center_inverse));
            }
            for ((axis, slope), variable) in (0..).zip(slopes).zip([dx, dy]) {
                let slope = slope?;
                code.store(variable, &place.indices, slope)?;
                if let Some(offset) = taken_at {
                    let distance = code.extract(offset, axis)?;
                    value = add_scaled(code, Op::FSub, value, slope, distance)?;
                }
            }
            code.store(center, &place.indices, value)?;

            let taken = if per_sample { Sampling::Sample } else { Sampling::Center };
            let declared = match std::mem::replace(sampling, taken) {
                declared if declared == taken => continue,
                Sampling::Centroid => {
                    let offset = self.centroid_offset(code)?;
                    self.evaluate(code, &place, *interpolation, offset)?
                }
                _ => value,
            };
            code.store(place.root, &place.indices, declared)?;
        }
        Ok(())
    }

    /// Fills `w_slope`, for inputs that are taken at an offset or else at the centre.
    fn fit_w(
        &mut self,
        code: &mut Code,
        stage: &mut Stage,
        taken_at: Option<Id>,
    ) -> Result<Weight> {
        let float = Numeric::FLOAT;
        let position =
            builtin(code, stage, BuiltIn::Position { invariant: false }, float.with_count(4))?;
        let w = code.extract(position, 3)?;
        let slope = [Op::DPdx, Op::DPdy].map(|axis| code.compute(axis, float, &[w]));
        let slope = code.vector(float, &slope);

        let (mut center, mut at_input) = (w, w);
        if let Some(offset) = taken_at {
            // Vulkan gives the position of the sample, and Metal that of the centre.
            let xy = code.compute(Op::VectorShuffle, VEC2, &[position, position, 0, 1]);
            let (fraction, half) =
                (code.glsl(Glsl::Fract, VEC2, &[xy]), code.splat(VEC2, 0.5_f32.to_bits()));
            let position_offset = code.compute(Op::FSub, VEC2, &[fraction, half]);
            let [back, forth] =
                [position_offset, offset].map(|each| code.compute(Op::Dot, float, &[each, slope]));
            center = code.compute(Op::FSub, float, &[w, back]);
            at_input = code.compute(Op::FAdd, float, &[center, forth]);
        }
        let one = code.float(1.0);
        let center_inverse = code.compute(Op::FDiv, float, &[one, center]);
        let relative = scaled(code, slope, center_inverse)?;
        let w_slope = vec2_variable(code, &mut self.w_slope, "w_slope");
        code.store(w_slope, &[], relative)?;
        Ok(Weight { at_input, center_inverse })
    }
}

/// Values of `q`.
struct Weight {
    at_input: Id,
    center_inverse: Id,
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

/// Gives the stage another variable for a builtin input, and loads it.
fn builtin(code: &mut Code, stage: &mut Stage, builtin: BuiltIn, ty: Numeric) -> Result<Id> {
    let (leaf, ty) = (Leaf::builtin(builtin), code.numeric_type(ty));
    let variable = code.declare_variable(leaf.name.clone(), StorageClass::Input, ty);
    let slot = Slot::BuiltIn(builtin);
    stage.inputs.push(Piece { variable, path: Vec::new(), name: leaf.name, ty: leaf.ty, slot });
    code.load(variable, &[])
}

fn vec2_variable(code: &mut Code, variable: &mut Option<Id>, name: &str) -> Id {
    *variable.get_or_insert_with(|| {
        let ty = code.numeric_type(VEC2);
        code.declare_variable(name.to_owned(), StorageClass::Private, ty)
    })
}

/// naga only takes derivatives of `f32`.
fn derivative(code: &mut Code, axis: Op, ty: Id, value: Id) -> Result<Id> {
    let numeric = code.numeric(ty)?;
    let wide = code.resize_float(value, 32)?;
    let slope = code.compute(axis, Numeric { bits: 32, ..numeric }, &[wide]);
    code.resize_float(slope, numeric.bits)
}

/// `value * factor`, for an `f32` factor.
fn scaled(code: &mut Code, value: Id, factor: Id) -> Result<Id> {
    let numeric = code.numeric_of(value)?;
    let factor = code.resize_float(factor, numeric.bits)?;
    let op = if numeric.count == 1 { Op::FMul } else { Op::VectorTimesScalar };
    Ok(code.compute(op, numeric, &[value, factor]))
}

/// `value ± slope * distance`
fn add_scaled(code: &mut Code, op: Op, value: Id, slope: Id, distance: Id) -> Result<Id> {
    let (change, ty) = (scaled(code, slope, distance)?, code.type_of(value)?);
    Ok(code.op(op, ty, &[value, change]))
}
