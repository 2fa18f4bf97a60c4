//! Declares storage textures with only the access that a stage uses.
//!
//! Metal allows `read_write` for few formats, and GLSL declares it unless told otherwise.

use naga::{Expression, ImageClass, Module, Statement, StorageAccess, TypeInner};

use crate::{
    ir::{self, Global, types, walk},
    reflection::{Access, ResourceKind, StageReflection},
};

const READ_WRITE: StorageAccess = StorageAccess::LOAD.union(StorageAccess::STORE);

/// What the code does with each texture, by the index of its variable.
pub(super) struct Uses(Vec<StorageAccess>);

impl Uses {
    /// There are none to find if no texture is declared `read_write`.
    pub(super) fn find(module: &Module) -> Option<Self> {
        if !types::has_type(module, Self::is_read_write) {
            return None;
        }
        let mut uses = vec![StorageAccess::empty(); module.global_variables.len()];
        for (_, function) in ir::functions(module) {
            let mut add = |image, access| {
                ir::root_global(function, image).inspect(|global| uses[global.index()] |= access);
            };
            for (_, expression) in function.expressions.iter() {
                if let Expression::ImageLoad { image, .. } = *expression {
                    add(image, StorageAccess::LOAD);
                }
            }
            for statement in walk::statements(&function.body) {
                match statement {
                    Statement::ImageStore { image, .. } => add(*image, StorageAccess::STORE),
                    Statement::ImageAtomic { image, .. } => add(*image, READ_WRITE),
                    // The parameter has the declared type.
                    Statement::Call { arguments, .. } => {
                        arguments.iter().for_each(|&argument| add(argument, READ_WRITE));
                    }
                    _ => {}
                }
            }
        }
        Some(Self(uses))
    }

    pub(super) fn is_read_write(ty: &TypeInner) -> bool {
        matches!(ty, TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }
            if access.contains(READ_WRITE))
    }

    pub(super) fn may_read(&self, texture: Global) -> bool {
        self.0[texture.index()].contains(StorageAccess::LOAD)
    }
}

/// Narrows the declarations, and what `stage` says of them. The module's `ModuleInfo` then has the
/// old types for expressions, which the writer does not print.
///
/// ```text
/// texture2d<float, access::read_write> image   // before, if it is only written
/// texture2d<float, access::write> image        // after
/// ```
pub(super) fn narrow(module: &mut Module, stage: &mut StageReflection) {
    let Some(uses) = Uses::find(module) else { return };
    for global in module.global_variables.iter().map(|(global, _)| global).collect::<Vec<_>>() {
        let variable = &module.global_variables[global];
        let (at, whole) = (variable.binding, module.types[variable.ty].inner.clone());
        let mut texture = types::resource_type(&module.types, variable).clone();
        let TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } = &mut texture
        else {
            continue;
        };
        let reflected;
        (*access, reflected) = match uses.0[global.index()] {
            used if used == READ_WRITE || !access.contains(READ_WRITE) => continue,
            StorageAccess::STORE => (StorageAccess::STORE, Access::Write),
            _ => (StorageAccess::LOAD, Access::Read),
        };
        let base = types::intern(module, texture);
        module.global_variables[global].ty = match whole {
            TypeInner::BindingArray { size, .. } => {
                types::intern(module, TypeInner::BindingArray { base, size })
            }
            _ => base,
        };
        for resource in
            stage.resources.iter_mut().filter(|each| Some(each.resource_binding()) == at)
        {
            if let ResourceKind::StorageTexture(access) | ResourceKind::StorageTexelBuffer(access) =
                &mut resource.kind
            {
                *access = reflected;
            }
        }
    }
}
