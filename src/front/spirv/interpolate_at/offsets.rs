//! The offsets of the samples and of the centroid from the pixel's centre.
//!
//! They depend on the pipeline, so they are parked for [`crate::passes::interpolate_at`].

use rspirv::spirv::{self, Decoration, GlslStd450Op as Glsl, Op, StorageClass};

use super::{VEC2, Variables, vec2_variable};
use crate::{
    Result,
    front::spirv::binary::{Binary, Code, Edit, Id, Numeric},
    passes::{Purpose, interpolate_at::MOST_SAMPLES},
};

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
