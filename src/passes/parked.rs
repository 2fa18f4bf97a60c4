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
}

/// Private variables that a shader reads in place of inputs which naga's IR does not allow.
///
/// [`legalize`](super::legalize::legalize) parks them, and a later pass fills them in the wrapper.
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
        let is_taken = |name: &str| {
            module.global_variables.iter().any(|(_, global)| global.name.as_deref() == Some(name))
        };
        let mut unique = name.to_owned();
        while is_taken(&unique) {
            unique = format!("{unique}_{}", module.global_variables.len());
        }
        self.variables.push((purpose, unique.clone()));
        types::declare_private(module, unique, ty)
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
