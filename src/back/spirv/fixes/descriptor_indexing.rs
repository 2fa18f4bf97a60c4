//! Vulkan has a capability for each kind of binding array that is indexed at run time, another if
//! the index differs between invocations, and one for arrays of no fixed length. naga declares none
//! of them.

use naga::{AddressSpace, ImageClass, Module, TypeInner, valid::ModuleInfo};
use rspirv::spirv::{Capability, Word};

use crate::{
    back::spirv::binary,
    intrinsics::TextureTraits,
    ir::{self, Global},
    reflection::StageReflection,
};

pub(in crate::back::spirv) fn declare(
    words: &mut Vec<Word>,
    module: &Module,
    info: &ModuleInfo,
    stage: &StageReflection,
) {
    if stage.resources.iter().all(|each| each.count.is_none()) {
        return;
    }
    if stage.resources.iter().any(|each| each.count == Some(0)) {
        binary::require_capability(words, Capability::RuntimeDescriptorArray);
        binary::require_extension(words, "SPV_EXT_descriptor_indexing");
    }
    for (id, function) in ir::functions(module) {
        let info = id.info(info);
        for (_, expression) in function.expressions.iter() {
            if let Some((array, index)) = ir::binding_array_access(module, function, expression)
                && let Some([dynamic, non_uniform]) = capabilities(module, array)
                && ir::constant_integer(module, function, index).is_none()
            {
                binary::require_capability(words, dynamic);
                if TextureTraits::of(&module.global_variables[array]).is_texel_buffer {
                    binary::require_extension(words, "SPV_EXT_descriptor_indexing");
                }
                if info[index].uniformity.non_uniform_result.is_some() {
                    binary::require_capability(words, non_uniform);
                    binary::require_extension(words, "SPV_EXT_descriptor_indexing");
                }
            }
        }
    }
}

fn capabilities(module: &Module, array: Global) -> Option<[Capability; 2]> {
    use Capability as C;
    let variable = &module.global_variables[array];
    let TypeInner::BindingArray { base, .. } = module.types[variable.ty].inner else { return None };
    let is_texel_buffer = TextureTraits::of(variable).is_texel_buffer;
    Some(match (variable.space, &module.types[base].inner) {
        (AddressSpace::Uniform, _) => {
            [C::UniformBufferArrayDynamicIndexing, C::UniformBufferArrayNonUniformIndexing]
        }
        (AddressSpace::Storage { .. }, _) => {
            [C::StorageBufferArrayDynamicIndexing, C::StorageBufferArrayNonUniformIndexing]
        }
        (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) if is_texel_buffer => [
            C::StorageTexelBufferArrayDynamicIndexing,
            C::StorageTexelBufferArrayNonUniformIndexing,
        ],
        _ if is_texel_buffer => [
            C::UniformTexelBufferArrayDynamicIndexing,
            C::UniformTexelBufferArrayNonUniformIndexing,
        ],
        (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => {
            [C::StorageImageArrayDynamicIndexing, C::StorageImageArrayNonUniformIndexing]
        }
        (_, TypeInner::Image { .. } | TypeInner::Sampler { .. }) => {
            [C::SampledImageArrayDynamicIndexing, C::SampledImageArrayNonUniformIndexing]
        }
        _ => return None,
    })
}
