//! The record of inputs that cannot be served until the pipeline is known.

use naga::{Handle, Module, Type};

use crate::ir::{Global, types};

/// What a parked variable is waiting to be filled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// A fragment stage's clip distances, an array of `f32`.
    ClipDistances,
    /// A fragment stage's cull distances, an array of `f32`.
    CullDistances,
    /// The offset of each sample from the pixel's centre, an array of `vec2<f32>`.
    SampleOffsets,
    /// The offset of the fragment's centroid from the pixel's centre, a `vec2<f32>`.
    CentroidOffset,
}

/// Private variables that a shader reads in place of inputs which naga's IR does not allow.
///
/// [`legalize`](super::legalize::legalize) and the SPIR-V reader park them, and a later pass
/// fills them in the wrapper.
/// Handles change whenever a module is extracted or compacted, so the record holds names, each of
/// which no other global of the module has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parked {
    variables: Vec<(Purpose, String)>,
}

impl Parked {
    /// Declares a private variable called `name`, or nearly so, and records it.
    pub fn park(
        &mut self,
        module: &mut Module,
        purpose: Purpose,
        name: &str,
        ty: Handle<Type>,
    ) -> Global {
        let global = types::declare_private(module, name, ty);
        self.adopt(module, purpose, global);
        global
    }

    /// Records a private variable that exists already, and renames it if another has its name.
    pub(crate) fn adopt(&mut self, module: &mut Module, purpose: Purpose, global: Global) {
        let mut unique = module.global_variables[global].name.take().unwrap_or_default();
        let is_taken = |name: &str| {
            module.global_variables.iter().any(|(_, other)| other.name.as_deref() == Some(name))
        };
        while is_taken(&unique) {
            unique = format!("{unique}_{}", global.index());
        }
        self.variables.push((purpose, unique.clone()));
        module.global_variables[global].name = Some(unique);
    }

    /// Whether nothing is parked.
    pub fn is_empty(&self) -> bool {
        self.variables.is_empty()
    }

    /// The variable of `module` that was parked for `purpose`.
    pub fn find(&self, module: &Module, purpose: Purpose) -> Option<Global> {
        let mut names = self.variables.iter().filter(|(each, _)| *each == purpose);
        names.find_map(|(_, name)| {
            module.global_variables.fetch_if(|global| global.name.as_ref() == Some(name))
        })
    }
}
