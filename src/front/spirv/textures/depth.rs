//! Infers which textures are depth textures.
//!
//! In naga's IR, a texture's type says whether it is used for depth comparisons. DXC and Slang
//! leave that unspecified, and glslang only says it of the combined type. The reader infers it from
//! a variable's uses, but then reads its texels as colours, and fails if it is also sampled without
//! comparing. From a texture that it knows to be depth, it reads `(d, d, d, d)` where Vulkan gives
//! `(d, 0, 0, 1)`.

use std::collections::{HashMap, HashSet};

use naga::{Expression, Module, SwizzleComponent, VectorSize};
use rspirv::spirv::{Op, StorageClass::UniformConstant};

use super::{image_in, is_comparing, is_sampling, sampler_of, shaped_like, source};
use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Edit, Id, Image, Numeric},
        errors::unsupported,
    },
};

pub(super) fn fix(binary: &mut Binary) -> Result<()> {
    let compared = compared_textures(binary)?;
    for (variable, ty) in binary.variables(UniformConstant)? {
        let Ok(image) = image_in(binary, variable) else { continue };
        let depth = !image.storage && (image.depth || compared.contains(&variable));
        let element = binary.image_type(Image { depth, ..image });
        let ty = shaped_like(binary, ty, element)?;
        binary.retype_variable(variable, UniformConstant, ty);
    }

    binary.rewrite(|code, instruction| {
        let op = instruction.op;
        if !(is_sampling(op) || op == Op::ImageFetch) || is_comparing(op) {
            return Ok(Edit::Keep);
        }
        let texture = source(code, instruction.operand(0)?)?.root;
        if !image_in(code, texture)?.depth {
            return Ok(Edit::Keep);
        }
        if op == Op::ImageGather {
            let texels = match code.constant_value(instruction.operand(2)?) {
                Some(1 | 2) => 0.0_f32,
                Some(3) => 1.0,
                _ => return Ok(Edit::Keep),
            };
            return Ok(Edit::Becomes(code.splat(Numeric::FLOAT.with_count(4), texels.to_bits())));
        }
        let texel = code.op(op, instruction.ty, &instruction.operands);
        let (depth, zero, one) = (code.extract(texel, 0)?, code.float(0.0), code.float(1.0));
        Ok(Edit::Becomes(code.vector(Numeric::FLOAT, &[depth, zero, zero, one])))
    })
}

/// The reader also repeats the result of a gather four times, though that is a vector already.
pub(super) fn finish(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        let expressions = &mut function.expressions;
        let is_gather =
            |value| matches!(expressions[value], Expression::ImageSample { gather: Some(_), .. });
        let repeated = expressions.iter().filter_map(|(splat, expression)| match *expression {
            Expression::Splat { value, .. } if is_gather(value) => Some((splat, value)),
            _ => None,
        });
        for (splat, vector) in repeated.collect::<Vec<_>>() {
            let (size, pattern) = (VectorSize::Quad, SwizzleComponent::XYZW);
            expressions[splat] = Expression::Swizzle { size, vector, pattern };
        }
    }
}

fn compared_textures(binary: &Binary) -> Result<HashSet<Id>> {
    let mut textures = HashSet::new();
    let mut samplers_compare = HashMap::new();
    for instruction in binary.instructions().filter(|instruction| is_sampling(instruction.op)) {
        let handle = instruction.operand(0)?;
        let (texture, sampler) = (source(binary, handle)?.root, sampler_of(binary, handle)?);
        let compares = is_comparing(instruction.op);
        if compares {
            textures.insert(texture);
        }
        if samplers_compare.insert(sampler, compares) == Some(!compares) {
            let name = binary.describe(sampler);
            return Err(unsupported(format!(
                "{name}, a sampler that is used both with and without depth comparison,"
            ))
            .note("use one sampler for depth comparisons and another for the rest"));
        }
    }
    Ok(textures)
}
