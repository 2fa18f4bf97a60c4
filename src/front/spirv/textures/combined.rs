//! Combined image samplers, which naga's IR does not have.
//!
//! ```glsl
//! layout(binding = 1) uniform sampler2D albedo;           // before
//!
//! layout(binding = 1) uniform texture2D albedo;           // after
//! layout(binding = 1) uniform sampler albedo_sampler;
//! ```
//!
//! That is how DXC spells one, and [`super::bindings`] moves the sampler of both.

use std::collections::HashMap;

use rspirv::spirv::{Decoration, Op, StorageClass::UniformConstant};

use super::shaped_like;
use crate::{
    Result,
    front::spirv::binary::{Binary, Edit, Instruction, NO_ID, Type},
};

pub(super) fn split(binary: &mut Binary) -> Result<()> {
    let mut samplers = HashMap::new();
    for (variable, ty) in binary.variables(UniformConstant)? {
        let Type::SampledImage(image) = binary.ty(binary.innermost(ty)?)? else { continue };
        let textures = shaped_like(binary, ty, image)?;
        binary.retype_variable(variable, UniformConstant, textures);

        let sampler_type = binary.intern(Op::TypeSampler, NO_ID, &[]);
        let sampler_type = shaped_like(binary, ty, sampler_type)?;
        let name = binary.derived_name(variable, "sampler");
        let sampler = binary.declare_variable(name, UniformConstant, sampler_type);
        for decoration in [Decoration::DescriptorSet, Decoration::Binding] {
            if let Some(number) = binary.decoration(variable, decoration) {
                binary.decorate(sampler, decoration, number);
            }
        }
        samplers.insert(variable, sampler);
    }

    binary.rewrite(|code, instruction| {
        let (Op::Load, &[pointer]) = instruction.parts() else { return Ok(Edit::Keep) };
        let place = code.place(pointer)?;
        let Some(&sampler) = samplers.get(&place.root) else { return Ok(Edit::Keep) };
        let halves = [code.load(place.root, &place.indices)?, code.load(sampler, &place.indices)?];
        code.push(Instruction::new(Op::SampledImage, instruction.ty, instruction.id, &halves));
        Ok(Edit::Remove)
    })
}
