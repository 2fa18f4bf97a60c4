//! Writes what naga's IR cannot spell: intrinsics, texel buffers, images without a format, the
//! layer, the viewport index and the sample position.

use naga::Module;
use rspirv::{
    dr::Operand,
    spirv::{BuiltIn, Capability, Decoration, Op, Word},
};

use super::{binary, textures, version::Version};
use crate::{
    Result,
    intrinsics::{self, TextureTraits},
    stage::ExtraBuiltIn,
};

/// Whether naga must write names, by which placeholders and textures are found.
pub(super) fn needs_names(module: &Module) -> bool {
    let mut globals = module.global_variables.iter();
    intrinsics::placeholders(module).next().is_some()
        || globals.any(|(_, global)| TextureTraits::of(global) != TextureTraits::default())
}

/// For a module that [`needs_names`]. They are removed, unless it `keeps_names`.
pub(super) fn write_operations(words: &mut Vec<Word>, keeps_names: bool) -> Result<()> {
    let mut capabilities = Ok(Vec::new());
    binary::edit(words, |b| {
        capabilities = intrinsics::spirv::replace_calls(b).map(|()| textures::retype(b));
        if !keeps_names {
            b.module_mut().debug_names.clear();
        }
    })?;
    capabilities?.into_iter().for_each(|each| binary::require_capability(words, each));
    Ok(())
}

/// Turns the varyings at the locations that are reserved for builtins into those builtins.
pub(super) fn write_builtins(words: &mut Vec<Word>, version: Version) -> Result<()> {
    let builtin_at = |location| match ExtraBuiltIn::at(location)? {
        ExtraBuiltIn::Layer => Some(BuiltIn::Layer),
        ExtraBuiltIn::ViewportIndex => Some(BuiltIn::ViewportIndex),
        ExtraBuiltIn::SamplePosition => Some(BuiltIn::SamplePosition),
        _ => None,
    };
    let found: Vec<_> = binary::declarations(words)
        .filter_map(|each| match (each.op, each.words) {
            (Op::Decorate, &[_, what, location]) if what == Decoration::Location as Word => {
                builtin_at(location)
            }
            _ => None,
        })
        .collect();
    if found.is_empty() {
        return Ok(());
    }
    binary::edit(words, |b| {
        for annotation in &mut b.module_mut().annotations {
            if let [_, Operand::Decoration(what @ Decoration::Location), value] =
                &mut annotation.operands[..]
                && let Operand::LiteralBit32(location) = *value
                && let Some(builtin) = builtin_at(location)
            {
                (*what, *value) = (Decoration::BuiltIn, builtin.into());
            }
        }
    })?;
    for builtin in found {
        let capability = match builtin {
            BuiltIn::SamplePosition => Capability::SampleRateShading,
            _ if version < (1, 5) => {
                binary::require_extension(words, "SPV_EXT_shader_viewport_index_layer");
                Capability::ShaderViewportIndexLayerEXT
            }
            BuiltIn::Layer => Capability::ShaderLayer,
            _ => Capability::ShaderViewportIndex,
        };
        binary::require_capability(words, capability);
        if builtin == BuiltIn::ViewportIndex {
            binary::require_capability(words, Capability::MultiViewport);
        }
    }
    Ok(())
}
