//! The offsets of the samples and of the centroid from the pixel's centre.
//!
//! They depend on the pipeline, so they become inputs that [`crate::passes::interpolate_at`]
//! supplies.

use std::collections::HashSet;

use rspirv::spirv::{BuiltIn, GlslStd450Op as Glsl, Op, StorageClass};

use super::{VEC2, Variables, vec2_variable};
use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Code, Id, Numeric},
        interface::{ExtraInput, Stage},
    },
    stage::ExtraBuiltIn,
};

const MOST_SAMPLES: u32 = ExtraBuiltIn::MAX_SAMPLES as u32;

impl Variables {
    /// Gives each stage the inputs for the offsets that it reads.
    pub fn add_inputs(&self, binary: &Binary, stages: &mut [Stage]) -> Result<()> {
        let of_samples = self.sample_offsets.into_iter().flat_map(|variable| {
            (0..ExtraBuiltIn::MAX_SAMPLES).map(move |sample| ExtraInput {
                builtin: ExtraBuiltIn::SampleOffset(sample),
                variable,
                element: Some(sample.into()),
            })
        });
        let whole = [
            (ExtraBuiltIn::CentroidOffset, self.centroid_offset),
            (ExtraBuiltIn::SamplePosition, self.sample_position),
        ];
        let whole = whole.into_iter().filter_map(|(builtin, variable)| {
            Some(ExtraInput { builtin, variable: variable?, element: None })
        });
        let inputs: Vec<_> = of_samples.chain(whole).collect();
        for stage in stages.iter_mut().filter(|_| !inputs.is_empty()) {
            let mut read = HashSet::new();
            for function in binary.reachable([stage.function])? {
                let loads =
                    binary.function(function)?.instructions().filter(|each| each.op == Op::Load);
                for load in loads {
                    read.extend(binary.place(load.operand(0)?).ok().map(|place| place.root));
                }
            }
            stage.extra_inputs.extend(inputs.iter().filter(|input| read.contains(&input.variable)));
        }
        Ok(())
    }

    /// Reads `gl_SamplePosition` from an extra input. Runs before the inputs are listed.
    pub fn lower_sample_position(&mut self, binary: &mut Binary) -> Result<()> {
        let mut sample = None;
        binary.compute_builtin(BuiltIn::SamplePosition, |code| {
            let sample = *sample.get_or_insert_with(|| {
                code.declare_builtin("sample_index", BuiltIn::SampleId, Numeric::UINT)
            });
            // In naga's IR, it is this input that makes the stage run for each sample.
            code.load(sample, &[])?;
            self.sample_position(code)
        })
    }

    fn sample_position(&mut self, code: &mut Code) -> Result<Id> {
        let position = vec2_variable(code, &mut self.sample_position, "sample_position");
        code.load(position, &[])
    }

    /// The offset of the sample that is being shaded.
    pub(super) fn current_sample_offset(&mut self, code: &mut Code) -> Result<Id> {
        let (position, half) = (self.sample_position(code)?, code.splat(VEC2, 0.5_f32.to_bits()));
        Ok(code.compute(Op::FSub, VEC2, &[position, half]))
    }

    pub(super) fn sample_offset(&mut self, code: &mut Code, index: Id) -> Result<Id> {
        let offsets = *self.sample_offsets.get_or_insert_with(|| {
            let offset = code.numeric_type(VEC2);
            let ty = code.array_type(offset, Some(MOST_SAMPLES));
            code.declare_variable("sample_offsets".to_owned(), StorageClass::Private, ty)
        });
        let (index, last) = (code.bitcast(index, Numeric::UINT)?, code.uint(MOST_SAMPLES - 1));
        let index = code.glsl(Glsl::UMin, Numeric::UINT, &[index, last]);
        code.load(offsets, &[index])
    }

    pub(super) fn centroid_offset(&mut self, code: &mut Code) -> Result<Id> {
        let offset = vec2_variable(code, &mut self.centroid_offset, "centroid_offset");
        code.load(offset, &[])
    }
}
