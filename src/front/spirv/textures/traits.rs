//! Texel buffers and storage images without a format, which naga's IR lacks.
//!
//! A texel buffer becomes a 1D texture, and an image is given a format. The variable's name says
//! what it was: see [`TextureTraits`].

use rspirv::spirv::{Dim, ImageFormat, Op, StorageClass, Word};

use super::image_in;
use crate::{
    Result,
    front::spirv::binary::{Binary, Id, Image, Kind, Type},
    intrinsics::TextureTraits,
};

/// The variables that are not what their types now say.
pub(super) struct Marked(Vec<(Id, TextureTraits)>);

fn traits(image: Image) -> TextureTraits {
    TextureTraits {
        is_texel_buffer: image.dim == Dim::DimBuffer,
        has_no_format: image.storage && image.format == ImageFormat::Unknown as Word,
    }
}

pub(super) fn fix(binary: &mut Binary) -> Result<Marked> {
    let variables = binary.variables(StorageClass::UniformConstant)?.into_iter();
    let marked = variables
        .filter_map(|(variable, _)| Some((variable, traits(image_in(binary, variable).ok()?))))
        .filter(|&(_, traits)| traits != TextureTraits::default())
        .collect();

    for mut definition in binary.globals_of(Op::TypeImage) {
        let (Ok(Type::Image(image)), [_, dim, _, _, _, _, format, ..]) =
            (binary.ty(definition.id), &mut definition.operands[..])
        else {
            continue;
        };
        if traits(image).is_texel_buffer {
            *dim = Dim::Dim1D as Word;
        }
        if traits(image).has_no_format
            && let Ok(texel) = binary.numeric(image.texel)
        {
            *format = match texel.kind {
                Kind::Signed => ImageFormat::R32i,
                Kind::Unsigned if texel.bits == 64 => ImageFormat::R64ui,
                Kind::Unsigned => ImageFormat::R32ui,
                Kind::Float | Kind::Bool => ImageFormat::R32f,
            } as Word;
        }
        binary.define(definition);
    }
    Ok(Marked(marked))
}

impl Marked {
    /// To be called once no error quotes a variable any more.
    pub(super) fn rename(self, binary: &mut Binary) {
        for (variable, traits) in self.0 {
            let name = traits.join(binary.name(variable).unwrap_or("unnamed"));
            binary.names.insert(variable.into(), name);
        }
    }
}
