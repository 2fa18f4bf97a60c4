//! Turns subpass inputs, which naga's IR lacks, into textures that the reflection lists.
//!
//! ```glsl
//! layout(input_attachment_index = 0, binding = 1) uniform subpassInput albedo;   // before
//! color = subpassLoad(albedo);
//!
//! layout(binding = 1) uniform texture2D albedo;                                  // after
//! color = texelFetch(albedo, ivec2(gl_FragCoord.xy), 0);
//! ```

use std::collections::HashSet;

use rspirv::spirv::{BuiltIn, Decoration, Dim, Op, StorageClass};

use super::{image_in, shaped_like, source};
use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Code, Edit, Id, Image, Instruction, Numeric},
        errors::{malformed, unsupported},
    },
    reflection::InputAttachment,
};

/// Runs before the inputs are listed, since it adds one.
pub(in crate::front::spirv) fn fix(binary: &mut Binary) -> Result<Vec<InputAttachment>> {
    let (mut variables, mut attachments) = (HashSet::new(), Vec::new());
    for (variable, ty) in binary.variables(StorageClass::UniformConstant)? {
        let Ok(image @ Image { dim: Dim::DimSubpassData, .. }) = image_in(binary, variable) else {
            continue;
        };
        attachments.push(attachment(binary, variable)?);
        variables.insert(variable);
        let image = Image { dim: Dim::Dim2D, depth: false, storage: false, ..image };
        let texture = binary.image_type(image);
        let ty = shaped_like(binary, ty, texture)?;
        binary.retype_variable(variable, StorageClass::UniformConstant, ty);
    }
    if variables.is_empty() {
        return Ok(attachments);
    }
    let view_index = Some(BuiltIn::ViewIndex as u32);
    let mut inputs = binary.variables(StorageClass::Input)?.into_iter();
    let has_views = inputs.any(|(id, _)| binary.decoration(id, Decoration::BuiltIn) == view_index);

    let vec4 = Numeric::FLOAT.with_count(4);
    let position = binary.declare_builtin("position", BuiltIn::FragCoord, vec4);
    binary.rewrite(|code, instruction| {
        // Vulkan only allows (0, 0) for the coordinate.
        let (Op::ImageRead, &[handle, _, ref options @ ..]) = instruction.parts() else {
            return Ok(Edit::Keep);
        };
        let place = source(code, handle)?;
        if !variables.contains(&place.root) {
            return Ok(Edit::Keep);
        }
        if has_views {
            return Err(unsupported("a subpass input in a shader for several views")
                .note("bind it as an array texture, and fetch from the layer `gl_ViewIndex`"));
        }
        let (texture, pixel) = (code.load(place.root, &place.indices)?, pixel(code, position)?);
        let operands = [&[texture, pixel], options].concat();
        code.push(Instruction { op: Op::ImageFetch, operands, ..instruction.clone() });
        Ok(Edit::Remove)
    })?;
    attachments.sort();
    Ok(attachments)
}

fn attachment(binary: &Binary, variable: Id) -> Result<InputAttachment> {
    let number = |decoration| {
        let name = binary.describe(variable);
        let missing = || malformed(format!("the subpass input {name} has no `{decoration:?}`"));
        binary.decoration(variable, decoration).ok_or_else(missing)
    };
    Ok(InputAttachment {
        index: number(Decoration::InputAttachmentIndex)?,
        group: binary.decoration(variable, Decoration::DescriptorSet).unwrap_or(0),
        binding: number(Decoration::Binding)?,
    })
}

fn pixel(code: &mut Code, position: Id) -> Result<Id> {
    let position = code.load(position, &[])?;
    let xy = [code.extract(position, 0)?, code.extract(position, 1)?];
    let xy = code.vector(Numeric::FLOAT, &xy);
    Ok(code.compute(Op::ConvertFToS, Numeric::INT.with_count(2), &[xy]))
}
