//! SPIR-V has no `bgra8unorm`, so such a storage texture is declared without a format. naga declares
//! the capability for writing one of those, but not that for reading it.

use naga::{Expression, ImageClass, Module, StorageFormat, TypeInner};
use rspirv::spirv::{Capability, Word};

use crate::{
    back::spirv::binary,
    ir::{self, TypeCache},
};

pub(in crate::back::spirv) fn declare(words: &mut Vec<Word>, module: &Module) {
    if !module.types.iter().any(|(_, ty)| is_formatless(&ty.inner)) {
        return;
    }
    let is_read = ir::functions(module).any(|(_, function)| {
        let mut types = TypeCache::default();
        function.expressions.iter().any(|(_, expression)| match *expression {
            Expression::ImageLoad { image, .. } => {
                types.inner(module, function, image).is_some_and(is_formatless)
            }
            _ => false,
        })
    });
    if is_read {
        binary::require_capability(words, Capability::StorageImageReadWithoutFormat);
    }
}

fn is_formatless(ty: &TypeInner) -> bool {
    matches!(
        ty,
        TypeInner::Image {
            class: ImageClass::Storage { format: StorageFormat::Bgra8Unorm, .. },
            ..
        }
    )
}
