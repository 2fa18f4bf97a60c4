//! Vertex attributes read by the shader itself, from storage buffers.

mod fetch;
mod format;
mod layout;

use naga::{AddressSpace, Module, ResourceBinding, Scalar, ShaderStage, StorageAccess, TypeInner};

pub use format::{format_kind, format_name};
pub use layout::VertexBuffer;

use super::parameters::{Declared, require_free_binding, require_sizes};
use crate::{
    Error, ErrorKind, Result,
    ir::{Global, types},
    stage::{Interface, Stage},
};

/// What [`pull_vertices`] reads, and from where.
#[derive(Clone, Copy, Debug)]
pub struct Config<'a> {
    /// The layouts, by vertex buffer slot.
    pub buffers: &'a [VertexBuffer],
    /// Buffer *i* is in this group, at this binding plus *i*.
    pub first_binding: ResourceBinding,
    /// Whether a vertex may lie outside its buffer.
    pub bounds: Bounds,
    /// A buffer with a `VertexBufferOffset` here starts that far into its binding. One with a
    /// `VertexBufferSize` is checked against that, to the byte, instead of its `arrayLength`.
    pub parameters: &'a Declared,
}

/// Whether pulling checks that a vertex is inside its buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bounds {
    /// Once per buffer: an index past the end reads the last vertex. From a buffer that is too
    /// short for even one, every attribute is (0, 0, 0, 1).
    #[default]
    Checked,
    /// Not at all.
    Unchecked,
}

/// A vertex buffer that has become a storage buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PulledBuffer {
    /// Its index among the layouts.
    pub index: u32,
    /// Where it is bound.
    pub binding: ResourceBinding,
    /// Its variable, an `array<u32>`.
    pub variable: Global,
}

/// What [`pull_vertices`] made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The buffers that the shader reads from. The others need no binding.
    pub buffers: Vec<PulledBuffer>,
}

/// Replaces the vertex stage's location inputs by loads from read-only storage buffers.
///
/// ```wgsl
/// // before, with a stride of 12 and `unorm8x4` at offset 4
/// @vertex fn vs(@location(0) tint: vec2f) -> ...
///
/// // after
/// @group(1) @binding(0) var<storage> vertex_buffer_0_words: array<u32>;
/// @vertex fn vs(@builtin(vertex_index) vertex_index: u32) -> ... {
///     var tint: vec2f;
///     let length = arrayLength(&vertex_buffer_0_words);
///     if length >= 2u {
///         let vertex = min(vertex_index, (length - 2u) / 3u);
///         let bytes = unpack4x8unorm(vertex_buffer_0_words[vertex * 3u + 1u]);
///         tint = vec2f(bytes.x, bytes.y);
///     }
///     return vs_inner(tint);
/// }
/// ```
///
/// Fails if the layouts break one of WebGPU's rules, or do not match the shader's inputs.
pub fn pull_vertices(module: &mut Module, config: &Config<'_>) -> Result<Report> {
    Stage::only_in_module(module, ShaderStage::Vertex, |stage| pull_in_stage(stage, config))
}

/// [`pull_vertices`] for a stage.
pub(crate) fn pull_in_stage(stage: &mut Stage, config: &Config<'_>) -> Result<Report> {
    let used = layout::match_inputs(config.buffers, stage.interface())?;
    let module = stage.module_mut();
    require_sizes(module, config.parameters)?;
    let bindings: Vec<_> = (used.iter())
        .map(|buffer| {
            let binding = binding_of(config.first_binding, buffer.index)?;
            require_free_binding(module, binding, &format!("vertex buffer {}", buffer.index))?;
            Ok(binding)
        })
        .collect::<Result<_>>()?;
    if used.is_empty() {
        return Ok(Report::default());
    }

    let word = types::intern(module, TypeInner::Scalar(Scalar::U32));
    let words = types::array(module, word, None);
    let declare = |(buffer, binding): (&layout::UsedBuffer, _)| {
        let space = AddressSpace::Storage { access: StorageAccess::LOAD };
        let name = format!("vertex_buffer_{}_words", buffer.index);
        let variable = types::declare_global(module, name, space, Some(binding), words);
        PulledBuffer { index: buffer.index, binding, variable }
    };
    let buffers: Vec<_> = used.iter().zip(bindings).map(declare).collect();

    stage.edit(|b, wrapper| {
        for (buffer, pulled) in used.iter().zip(&buffers) {
            fetch::fetch(b, wrapper, buffer, pulled.variable, config);
        }
    });
    Ok(Report { buffers })
}

/// Checks the layouts as [`pull_vertices`] does, and returns the indices of those that it would bind.
pub(crate) fn used_buffers(interface: &Interface, buffers: &[VertexBuffer]) -> Result<Vec<u32>> {
    Ok(layout::match_inputs(buffers, interface)?.iter().map(|buffer| buffer.index).collect())
}

/// The binding of vertex buffer `index`.
pub(crate) fn binding_of(first: ResourceBinding, index: u32) -> Result<ResourceBinding> {
    let binding = first.binding.checked_add(index).ok_or_else(|| {
        let message =
            format!("the binding of vertex buffer {index}, {} + {index}, overflows", first.binding);
        Error::new(ErrorKind::Binding, message).note("choose a lower first binding")
    })?;
    Ok(ResourceBinding { group: first.group, binding })
}
