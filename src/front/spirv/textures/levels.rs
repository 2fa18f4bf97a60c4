//! `OpImageQueryLod`, which naga's IR lacks.

use std::collections::HashSet;

use rspirv::spirv::{ImageOperands, Op};

use super::{image_in, is_comparing, sampler_of, source};
use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Edit, Id, Numeric},
        errors::unsupported,
    },
    intrinsics::Intrinsic,
};

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    let comparisons = binary.instructions().filter(|each| is_comparing(each.op));
    let comparing: HashSet<Id> =
        comparisons.map(|each| sampler_of(binary, each.operand(0)?)).collect::<Result<_>>()?;
    binary.rewrite(|code, instruction| {
        let (Op::ImageQueryLod, &[handle, coordinate]) = instruction.parts() else {
            return Ok(Edit::Keep);
        };
        let (texture, sampler) = (source(code, handle)?.root, sampler_of(code, handle)?);
        let (image, zero) = (image_in(code, texture)?, code.float(0.0));
        let coordinate = code.resize(coordinate, 32)?;
        let mut components = code.components(coordinate)?;
        components.resize(image.coordinates() as usize, zero);
        components.extend(image.arrayed.then_some(zero));
        let at = code.vector(Numeric::FLOAT, &components);

        // The reader infers a sampler's type from its uses, which must all agree.
        let level = ImageOperands::LOD.bits();
        let texel = code.numeric(image.texel)?;
        let sample = match (comparing.contains(&sampler), image.depth) {
            (false, _) if !texel.is_integer() => {
                let operands = [handle, at, level, zero];
                code.compute(Op::ImageSampleExplicitLod, texel.with_count(4), &operands)
            }
            (true, true) => {
                let operands = [handle, at, zero, level, zero];
                code.compute(Op::ImageSampleDrefExplicitLod, texel, &operands)
            }
            _ => {
                let name = code.describe(texture);
                return Err(unsupported(format!(
                    "a query of the level of detail of {name}, which this sampler cannot sample,"
                )));
            }
        };
        let ty = code.numeric_type(Numeric::FLOAT.with_count(2));
        let levels = code.intrinsic(Intrinsic::QueryLevel, ty, &[texture, sampler], &[sample])?;
        let bits = code.numeric(instruction.ty)?.bits;
        code.resize(levels, bits).map(Edit::Becomes)
    })
}
