//! The subgroup masks and the instructions that look into a ballot, which naga's reader lacks.

use rspirv::spirv::{BuiltIn, GlslStd450Op as Glsl, GroupOperation, Op};

use crate::{
    Result,
    front::spirv::binary::{Binary, Code, Edit, Id, Numeric},
};

/// Must run before the inputs are collected, since it adds builtins.
pub(in crate::front::spirv) fn fix(binary: &mut Binary) -> Result<()> {
    use BuiltIn::{SubgroupEqMask, SubgroupGeMask, SubgroupGtMask, SubgroupLeMask, SubgroupLtMask};
    let (mut lane, mut size) = (None, None);
    for mask in [SubgroupEqMask, SubgroupGeMask, SubgroupGtMask, SubgroupLeMask, SubgroupLtMask] {
        binary.compute_builtin(mask, |code| {
            let own = load_builtin(code, &mut lane, "lane", BuiltIn::SubgroupLocalInvocationId)?;
            let (zero, one) = (code.uint(0), code.uint(1));
            let next = code.compute(Op::IAdd, Numeric::UINT, &[own, one]);
            let mut size = || load_builtin(code, &mut size, "lanes", BuiltIn::SubgroupSize);
            let (start, end) = match mask {
                SubgroupGeMask => (own, size()?),
                SubgroupGtMask => (next, size()?),
                SubgroupLeMask => (zero, next),
                SubgroupLtMask => (zero, own),
                _ => (own, next),
            };
            let ballot = Numeric::UINT.with_count(4);
            let all = code.splat(ballot, u32::MAX);
            let below = [bits_below(code, all, start)?, bits_below(code, all, end)?]
                .map(|words| code.vector(Numeric::UINT, &words));
            Ok(code.compute(Op::BitwiseXor, ballot, &below))
        })?;
    }
    binary.rewrite(|code, instruction| {
        let mut lane = |code: &mut Code| {
            load_builtin(code, &mut lane, "lane", BuiltIn::SubgroupLocalInvocationId)
        };
        Ok(Edit::Becomes(match instruction.parts() {
            (Op::GroupNonUniformBallotBitExtract, &[_scope, ballot, index]) => {
                bit(code, ballot, index)?
            }
            (Op::GroupNonUniformInverseBallot, &[_scope, ballot]) => {
                let lane = lane(code)?;
                bit(code, ballot, lane)?
            }
            (Op::GroupNonUniformBallotBitCount, &[_scope, extent, ballot]) => {
                let end = match GroupOperation::from_u32(extent) {
                    Some(GroupOperation::ExclusiveScan) => lane(code)?,
                    Some(GroupOperation::InclusiveScan) => {
                        let (lane, one) = (lane(code)?, code.uint(1));
                        code.compute(Op::IAdd, Numeric::UINT, &[lane, one])
                    }
                    _ => load_builtin(code, &mut size, "lanes", BuiltIn::SubgroupSize)?,
                };
                let count = count_below(code, ballot, end)?;
                let ty = code.numeric(instruction.ty)?;
                code.resize(count, ty.bits)?
            }
            _ => return Ok(Edit::Keep),
        }))
    })
}

fn load_builtin(
    code: &mut Code,
    variable: &mut Option<Id>,
    name: &str,
    builtin: BuiltIn,
) -> Result<Id> {
    let variable =
        *variable.get_or_insert_with(|| code.declare_builtin(name, builtin, Numeric::UINT));
    code.load(variable, &[])
}

fn bit(code: &mut Code, ballot: Id, index: Id) -> Result<Id> {
    let index = code.resize(index, 32)?;
    let index = code.bitcast(index, Numeric::UINT)?;
    let [zero, one, two, five, last_bit] = [0, 1, 2, 5, 31].map(|value| code.uint(value));
    let word = code.compute(Op::BitFieldUExtract, Numeric::UINT, &[index, five, two]);
    let word = code.compute(Op::VectorExtractDynamic, Numeric::UINT, &[ballot, word]);
    let position = code.compute(Op::BitwiseAnd, Numeric::UINT, &[index, last_bit]);
    let bit = code.compute(Op::BitFieldUExtract, Numeric::UINT, &[word, position, one]);
    Ok(code.compute(Op::INotEqual, Numeric::BOOL, &[bit, zero]))
}

/// The words of `ballot`, with only their first `end` bits.
fn bits_below(code: &mut Code, ballot: Id, end: Id) -> Result<Vec<Id>> {
    let (zero, word_bits) = (code.uint(0), code.uint(u32::BITS));
    let (mut words, mut remaining) = (code.components(ballot)?, end);
    for word in &mut words {
        let taken = code.glsl(Glsl::UMin, Numeric::UINT, &[remaining, word_bits]);
        *word = code.compute(Op::BitFieldUExtract, Numeric::UINT, &[*word, zero, taken]);
        remaining = code.compute(Op::ISub, Numeric::UINT, &[remaining, taken]);
    }
    Ok(words)
}

/// How many of the first `end` bits of `ballot` are set.
fn count_below(code: &mut Code, ballot: Id, end: Id) -> Result<Id> {
    let mut total = code.uint(0);
    for bits in bits_below(code, ballot, end)? {
        let count = code.compute(Op::BitCount, Numeric::UINT, &[bits]);
        total = code.compute(Op::IAdd, Numeric::UINT, &[total, count]);
    }
    Ok(total)
}
