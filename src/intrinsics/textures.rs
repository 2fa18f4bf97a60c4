//! What a texture's type cannot say in naga's IR. Like an intrinsic, it is kept in a name.

use naga::GlobalVariable;

const TEXEL_BUFFER: &str = " (texel buffer)";
const NO_FORMAT: &str = " (no format)";

/// How a texture differs from its type in the IR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TextureTraits {
    /// The IR has it as a 1D texture.
    pub(crate) is_texel_buffer: bool,
    /// A storage image that takes any format. The IR has it with one of the same kind of scalar.
    pub(crate) has_no_format: bool,
}

impl TextureTraits {
    pub(crate) fn of(global: &GlobalVariable) -> Self {
        Self::split(global.name.as_deref().unwrap_or_default()).1
    }

    /// The shader's own name for a variable, and what is added to it.
    pub(crate) fn split(name: &str) -> (&str, Self) {
        let strip = |name, suffix| {
            str::strip_suffix(name, suffix).map_or((name, false), |rest| (rest, true))
        };
        let (name, has_no_format) = strip(name, NO_FORMAT);
        let (name, is_texel_buffer) = strip(name, TEXEL_BUFFER);
        (name, Self { is_texel_buffer, has_no_format })
    }

    /// The name in the IR of a variable that the shader calls `name`.
    pub(crate) fn join(self, name: &str) -> String {
        let texel_buffer = if self.is_texel_buffer { TEXEL_BUFFER } else { "" };
        let no_format = if self.has_no_format { NO_FORMAT } else { "" };
        format!("{name}{texel_buffer}{no_format}")
    }
}
