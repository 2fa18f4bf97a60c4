//! Turns sparse reads, which naga's reader lacks, into plain reads if residency is never tested.
//!
//! DXC and Slang emit one for every overload with a `status` argument. It returns the same texel as
//! a plain read, and a code that only `OpImageSparseTexelsResident` can interpret.

use rspirv::spirv::Op;

use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Edit},
        errors::unsupported_instruction,
    },
};

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    binary.rewrite(|code, instruction| {
        let plain = match instruction.op {
            Op::ImageSparseSampleImplicitLod => Op::ImageSampleImplicitLod,
            Op::ImageSparseSampleExplicitLod => Op::ImageSampleExplicitLod,
            Op::ImageSparseSampleDrefImplicitLod => Op::ImageSampleDrefImplicitLod,
            Op::ImageSparseSampleDrefExplicitLod => Op::ImageSampleDrefExplicitLod,
            Op::ImageSparseFetch => Op::ImageFetch,
            Op::ImageSparseGather => Op::ImageGather,
            Op::ImageSparseDrefGather => Op::ImageDrefGather,
            Op::ImageSparseRead => Op::ImageRead,
            op @ Op::ImageSparseTexelsResident => return Err(unsupported_instruction(op)),
            _ => return Ok(Edit::Keep),
        };
        let status_type = code.part_type(instruction.ty, Some(0))?;
        let texel_type = code.part_type(instruction.ty, Some(1))?;
        let parts = [code.zero(status_type), code.op(plain, texel_type, &instruction.operands)];
        Ok(Edit::Becomes(code.op(Op::CompositeConstruct, instruction.ty, &parts)))
    })
}
