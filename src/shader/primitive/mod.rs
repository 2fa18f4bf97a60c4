//! The tessellation and geometry stages of a shader.

#[cfg(test)]
mod tests;

use std::borrow::Cow;

use naga::{Handle, Module, Type, TypeInner};

use super::{Language, Shader};
use crate::{
    Error, ErrorKind, Result,
    front::wgsl::primitive::StageFunction,
    ir::types,
    limits::stack::with_stack,
    passes::overrides::Values,
    stage::primitive::{PrimitiveKind, PrimitiveStage},
};

/// A tessellation or geometry stage of a [`Shader`]: an entry point of SPIR-V, or an ordinary
/// function of WGSL.
#[derive(Clone, Copy, Debug)]
pub struct PrimitiveEntry<'a> {
    shader: &'a Shader,
    kind: PrimitiveKind,
    name: &'a str,
}

impl Shader {
    /// The tessellation and geometry entry points, in the order of the source. Only SPIR-V has any.
    pub fn primitive_entries(&self) -> impl Iterator<Item = PrimitiveEntry<'_>> {
        #[cfg(feature = "spv-in")]
        let entries = (self.primitive_entry_points.iter()).map(|each| PrimitiveEntry {
            shader: self,
            kind: each.kind,
            name: &each.name,
        });
        #[cfg(not(feature = "spv-in"))]
        let entries = std::iter::empty();
        entries
    }

    /// The stage of this `kind` that is called `name`.
    ///
    /// In SPIR-V it is an entry point. In WGSL and naga's IR it is an ordinary function, whose
    /// parameters and result must be those of such a stage.
    pub fn primitive_entry(&self, kind: PrimitiveKind, name: &str) -> Result<PrimitiveEntry<'_>> {
        if self.language != Language::Spirv {
            let module = self.declared_structs.restore(&self.module);
            let found = StageFunction::find(&module, kind, name).map_err(|it| self.locate(it))?;
            let name = self.module.functions[found.function].name.as_deref().unwrap_or_default();
            return Ok(PrimitiveEntry { shader: self, kind, name });
        }
        let found = self.primitive_entries().find(|each| each.kind == kind && each.name == name);
        found.ok_or_else(|| {
            let message = format!("the shader has no {kind} entry point called `{name}`");
            self.list_entries(Error::new(ErrorKind::EntryPoint, message))
        })
    }
}

impl<'a> PrimitiveEntry<'a> {
    /// Its name in the source.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// Its stage.
    pub fn kind(&self) -> PrimitiveKind {
        self.kind
    }

    /// The shader that it belongs to.
    pub fn shader(&self) -> &'a Shader {
        self.shader
    }

    /// Copies the stage into a module of its own, in which its overrides are constants.
    ///
    /// `vertices` is the size of the patch that a tessellation stage is given, if that is known.
    pub(crate) fn extract(
        &self,
        overrides: &Values,
        vertices: Option<u32>,
    ) -> Result<PrimitiveStage> {
        let vertices = vertices.filter(|_| self.kind != PrimitiveKind::Geometry);
        with_stack(self.shader.block_depth, || {
            self.flatten(overrides, vertices)?.isolate(self.kind, overrides)
        })
        .map_err(|error| self.shader.locate(error))
    }

    /// The stage as a flat function, in a copy of the whole module.
    #[cfg_attr(not(feature = "spv-in"), expect(unused_variables, reason = "it is for that reader"))]
    fn flatten(&self, overrides: &Values, vertices: Option<u32>) -> Result<PrimitiveStage> {
        #[cfg(feature = "spv-in")]
        if let Some(index) = self
            .shader
            .primitive_entries()
            .position(|each| (each.kind, each.name) == (self.kind, self.name))
        {
            return match self
                .shader
                .specialized(overrides, crate::passes::overrides::Unset::Default)?
            {
                Some(shader) => {
                    shader.primitive_entry_points[index].flatten(shader.module, vertices)
                }
                None => self.shader.primitive_entry_points[index]
                    .flatten(self.shader.module.clone(), vertices),
            };
        }
        let module = self.shader.declared_structs.restore(&self.shader.module);
        StageFunction::find(&module, self.kind, self.name)?.flatten(vertices)
    }
}

/// The structs that have bindings, before entry points are legalized. That takes the bindings off
/// those that no entry point passes, and a stage function's are among them.
#[derive(Clone, Debug, Default)]
pub(super) struct DeclaredStructs(Vec<(Handle<Type>, TypeInner)>);

impl DeclaredStructs {
    pub(super) fn of(module: &Module) -> Self {
        let has_bindings =
            |ty: &Type| types::members(&ty.inner).iter().any(|it| it.binding.is_some());
        let structs = module.types.iter().filter(|(_, ty)| has_bindings(ty));
        Self(structs.map(|(handle, ty)| (handle, ty.inner.clone())).collect())
    }

    fn restore<'m>(&self, module: &'m Module) -> Cow<'m, Module> {
        let mut module = Cow::Borrowed(module);
        for (handle, declared) in &self.0 {
            types::reshape(module.to_mut(), *handle, declared.clone());
        }
        module
    }
}
