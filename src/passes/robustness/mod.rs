//! Bounds checks, added to the IR so that every writer can run unchecked.

mod cooperative;
mod guards;
mod plan;
mod short_buffers;
mod textures;

use std::{collections::BTreeMap, num::NonZeroU32};

use naga::{ArraySize, Module, ResourceBinding, TypeInner};

pub(super) use self::{
    guards::AddGuards,
    plan::{Accesses, Guards},
};
use super::{
    parameters::{Declared, require_sizes},
    safety,
};
use crate::{Error, ErrorKind, Result, ir::Global};

/// How many resources the pipeline layout has in each binding array.
pub type BindingArrayCounts = BTreeMap<ResourceBinding, NonZeroU32>;

/// What [`add_bounds_checks`] cannot tell from the module.
#[derive(Clone, Copy, Debug)]
pub struct Config<'a> {
    /// Needed for each binding array that the shader gives no length.
    pub binding_array_counts: &'a BindingArrayCounts,
    /// Variables whose accesses are in bounds already, such as checked vertex buffers.
    pub guarded: &'a [Global],
    /// A buffer whose size is here has its length computed from that, not from `arrayLength`.
    /// It is safe at any size: what is missing reads as zero and is not written.
    pub sizes: &'a Declared,
    /// Who keeps the layer of a storage texture in bounds.
    pub storage_layers: StorageLayers,
}

/// Who keeps the layer of a storage or multisampled texture in bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StorageLayers {
    /// This pass, by `textureNumLayers`.
    #[default]
    Guarded,
    /// wgpu on Vulkan, whose SPIR-V for that query is invalid. It checks loads itself, and Vulkan
    /// drops a write outside the texture.
    LeftToWgpu,
}

impl Default for Config<'_> {
    fn default() -> Self {
        static NO_COUNTS: BindingArrayCounts = BTreeMap::new();
        static NO_SIZES: Declared = BTreeMap::new();
        Self {
            binding_array_counts: &NO_COUNTS,
            guarded: &[],
            sizes: &NO_SIZES,
            storage_layers: StorageLayers::Guarded,
        }
    }
}

/// Keeps every index and texel address in bounds.
///
/// ```wgsl
/// // before                       // after
/// fixed[i]                        fixed[min(u32(i), 15u)]
/// data[n]                         data[min(n, max(arrayLength(&data), 1u) - 1u)]
/// textureLoad(t, p, 0)            textureLoad(t, min(p, textureDimensions(t, 0) - 1u), 0)
/// textureStore(s, p, v);          if all(p < textureDimensions(s)) { textureStore(s, p, v); }
/// fixed[n & 15u]                  fixed[n & 15u]
/// ```
///
/// An index gets no clamp if a range analysis proves it in bounds, and shares one that was computed
/// for the same value and bound. The analysis takes the module's calls to be all that there are,
/// and a dispatch to have the declared workgroup size. Unless its size is in [`Config::sizes`], a
/// buffer must be bound with room for one element of its runtime-sized array, as in WebGPU.
///
/// This is [`safety::add_checks`] with no other check.
///
/// Fails for a binding array of unknown length, for an array whose length is an override, and for a
/// cooperative matrix that is not in an array.
pub fn add_bounds_checks(module: &mut Module, config: &Config<'_>) -> Result<()> {
    safety::add_checks(module, &safety::Config { bounds: Some(*config), ..safety::Config::NONE })
}

pub(super) fn check_config(module: &Module, config: &Config<'_>) -> Result<()> {
    require_sizes(module, config.sizes)
}

/// To be called once every function has its guards.
pub(super) fn finish(module: &mut Module, config: &Config<'_>) {
    if !config.sizes.is_empty() {
        short_buffers::trust_uniformity(module);
    }
}

/// The number of resources in the binding array `global`: the shader's or the layout's, whichever
/// is less.
pub(crate) fn binding_array_length(
    module: &Module,
    global: Global,
    counts: &BindingArrayCounts,
) -> Result<NonZeroU32> {
    let variable = &module.global_variables[global];
    let declared = match module.types[variable.ty].inner {
        TypeInner::BindingArray { size: ArraySize::Constant(length), .. } => Some(length),
        _ => None,
    };
    let bound = variable.binding.and_then(|binding| counts.get(&binding).copied());
    declared.into_iter().chain(bound).min().ok_or_else(|| {
        let name = variable.name.as_deref().unwrap_or("(unnamed)");
        Error::new(
            ErrorKind::Binding,
            format!("the binding array `{name}` has no length to keep its indices below"),
        )
        .label(module.global_variables.get_span(global), "declared without one")
        .note("declare one, or give the pipeline its count (`count` in a `[[bindings]]` table)")
    })
}
