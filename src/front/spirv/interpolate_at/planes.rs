//! The value of an input anywhere in a pixel.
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

use indexmap::IndexSet;
use naga::{BuiltIn, Interpolation, Sampling};
use rspirv::spirv::{GlslStd450Op as Glsl, Op, StorageClass};

use super::{VEC2, Variables, vec2_variable};
use crate::{
    Result,
    front::spirv::{
        binary::{Code, Id, Numeric, Place},
        interface::{Piece, Slot, Stage},
    },
    passes::entry_point_io::Leaf,
};

/// Values of `q`.
struct Weight {
    at_input: Id,
    center_inverse: Id,
}

impl Variables {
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
    pub(super) fn evaluate(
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
    pub(super) fn compute_planes(
        &mut self,
        code: &mut Code,
        stage: &mut Stage,
        positions: &IndexSet<usize>,
    ) -> Result<()> {
        let per_sample = stage.per_sample;
        let taken_at = per_sample.then(|| self.current_sample_offset(code)).transpose()?;
        let weight = self.compute_w(code, stage, taken_at)?;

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
            let mut slopes = [Op::DPdx, Op::DPdy].map(|axis| Ok(code.op(axis, ty, &[value])));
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
    fn compute_w(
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
            // The position may be the sample's or the centre's.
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

/// Gives the stage another variable for a builtin input, and loads it.
fn builtin(code: &mut Code, stage: &mut Stage, builtin: BuiltIn, ty: Numeric) -> Result<Id> {
    let (leaf, ty) = (Leaf::builtin(builtin), code.numeric_type(ty));
    let variable = code.declare_variable(leaf.name.clone(), StorageClass::Input, ty);
    let slot = Slot::BuiltIn(builtin);
    stage.inputs.push(Piece { variable, path: Vec::new(), name: leaf.name, ty: leaf.ty, slot });
    code.load(variable, &[])
}

/// `value * factor`, for an `f32` factor.
fn scaled(code: &mut Code, value: Id, factor: Id) -> Result<Id> {
    let numeric = code.numeric_of(value)?;
    let factor = code.resize(factor, numeric.bits)?;
    let op = if numeric.count == 1 { Op::FMul } else { Op::VectorTimesScalar };
    Ok(code.compute(op, numeric, &[value, factor]))
}

/// `value ± slope * distance`
fn add_scaled(code: &mut Code, op: Op, value: Id, slope: Id, distance: Id) -> Result<Id> {
    let (change, ty) = (scaled(code, slope, distance)?, code.type_of(value)?);
    Ok(code.op(op, ty, &[value, change]))
}
