//! Binding arrays of textures and samplers.
//!
//! naga's reader can only sample from an element of such an array. It rejects a fetch or store,
//! forgets a storage image's access, and panics on a comparison sampler. It handles all of those
//! for a single variable, so it is made to index a single proxy variable. After reading, the array
//! replaces the proxy, and takes the proxy's type for its elements.

use std::collections::HashMap;

use indexmap::IndexMap;
use naga::{AddressSpace, Expression, Module, Scalar, TypeInner};
use rspirv::spirv::{Op, StorageClass::UniformConstant};

use super::source;
use crate::{
    Result,
    front::spirv::{
        Handles,
        binary::{Binary, Code, Edit, Id, Type},
        errors::malformed,
    },
    ir::types,
};

/// The proxy of each array.
pub(super) struct Proxies(IndexMap<Id, Id>);

pub(super) fn fix(binary: &mut Binary) -> Result<Proxies> {
    let mut proxies = Proxies(IndexMap::new());
    binary.rewrite(|code, instruction| {
        let position = match instruction.op {
            Op::SampledImage => 1,
            Op::ImageFetch | Op::ImageRead | Op::ImageWrite => 0,
            _ => return Ok(Edit::Keep),
        };
        let mut changed = instruction.clone();
        if let Some(handle) = changed.operands.get_mut(position) {
            *handle = proxies.redirect(code, *handle)?;
        }
        code.push(changed);
        Ok(Edit::Remove)
    })?;
    Ok(proxies)
}

impl Proxies {
    fn redirect(&mut self, code: &mut Code, handle: Id) -> Result<Id> {
        let place = source(code, handle)?;
        let array = place.root;
        let Type::Array { element, .. } = code.ty(code.pointee(array)?)? else { return Ok(handle) };
        let proxy = *self.0.entry(array).or_insert_with(|| {
            let name = code.derived_name(array, "element");
            let proxy = code.declare_variable(name, UniformConstant, element);
            let decorations = code.decorations.get(&array.into()).cloned().unwrap_or_default();
            code.decorations.insert(proxy.into(), decorations);
            proxy
        });
        // The reader trusts the result type of a copy.
        let array_pointer = code.type_of(array)?;
        let as_array = code.op(Op::CopyObject, array_pointer, &[proxy]);
        code.load(as_array, &place.indices)
    }

    pub(super) fn arrays(&self) -> impl Iterator<Item = Id> {
        self.0.iter().flat_map(|(&array, &proxy)| [array, proxy])
    }

    pub(super) fn finish(self, module: &mut Module, handles: &Handles) -> Result<()> {
        let mut arrays = HashMap::new();
        for (array, proxy) in self.0 {
            let (array, proxy) = (handles.global(array)?, handles.global(proxy)?);
            let TypeInner::BindingArray { size, .. } =
                module.types[module.global_variables[array].ty].inner
            else {
                return Err(malformed("an array of bindings holds no textures or samplers"));
            };
            let base = module.global_variables[proxy].ty;
            module.global_variables[array].ty =
                types::intern(module, TypeInner::BindingArray { base, size });

            // It cannot be removed without renumbering the others, but nothing will use it.
            let ty = types::intern(module, TypeInner::Scalar(Scalar::U32));
            let unused = &mut module.global_variables[proxy];
            (unused.space, unused.binding, unused.ty) = (AddressSpace::Private, None, ty);
            arrays.insert(proxy, array);
        }
        for (_, function) in module.functions.iter_mut() {
            for (_, expression) in function.expressions.iter_mut() {
                if let Expression::GlobalVariable(global) = expression {
                    *global = arrays.get(global).copied().unwrap_or(*global);
                }
            }
        }
        Ok(())
    }
}
