//! Arrays of textures and of samplers.
//!
//! naga's reader can only sample from an element of such an array. It refuses to fetch or store,
//! forgets a storage image's access, and panics on a comparison sampler. It does all that right
//! for a single variable, so it is made to index a single stand-in. After reading, the array
//! takes the stand-in's place, and the stand-in's type for its elements.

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
        refusal::malformed,
    },
    ir::types,
};

/// The stand-in of each array.
pub(super) struct StandIns(IndexMap<Id, Id>);

pub(super) fn mend(binary: &mut Binary) -> Result<StandIns> {
    let mut stand_ins = StandIns(IndexMap::new());
    binary.rewrite(|code, instruction| {
        let position = match instruction.op {
            Op::SampledImage => 1,
            Op::ImageFetch | Op::ImageRead | Op::ImageWrite => 0,
            _ => return Ok(Edit::Keep),
        };
        let mut changed = instruction.clone();
        if let Some(handle) = changed.operands.get_mut(position) {
            *handle = stand_ins.redirect(code, *handle)?;
        }
        code.push(changed);
        Ok(Edit::Remove)
    })?;
    Ok(stand_ins)
}

impl StandIns {
    fn redirect(&mut self, code: &mut Code, handle: Id) -> Result<Id> {
        let place = source(code, handle)?;
        let array = place.root;
        let Type::Array { element, .. } = code.ty(code.pointee(array)?)? else { return Ok(handle) };
        let stand_in = *self.0.entry(array).or_insert_with(|| {
            let name = code.derived_name(array, "element");
            let stand_in = code.declare_variable(name, UniformConstant, element);
            let decorations = code.decorations.get(&array.into()).cloned().unwrap_or_default();
            code.decorations.insert(stand_in.into(), decorations);
            stand_in
        });
        // The reader believes the type that a copy claims.
        let array_pointer = code.type_of(array)?;
        let disguised = code.op(Op::CopyObject, array_pointer, &[stand_in]);
        code.load(disguised, &place.indices)
    }

    pub(super) fn arrays(&self) -> impl Iterator<Item = Id> {
        self.0.iter().flat_map(|(&array, &stand_in)| [array, stand_in])
    }

    pub(super) fn finish(self, module: &mut Module, handles: &Handles) -> Result<()> {
        let mut arrays = HashMap::new();
        for (array, stand_in) in self.0 {
            let (array, stand_in) = (handles.global(array)?, handles.global(stand_in)?);
            let TypeInner::BindingArray { size, .. } =
                module.types[module.global_variables[array].ty].inner
            else {
                return Err(malformed("an array of bindings holds no textures or samplers"));
            };
            let base = module.global_variables[stand_in].ty;
            module.global_variables[array].ty =
                types::intern(module, TypeInner::BindingArray { base, size });

            // It cannot be removed without renumbering the others, but nothing will use it.
            let ty = types::intern(module, TypeInner::Scalar(Scalar::U32));
            let retired = &mut module.global_variables[stand_in];
            (retired.space, retired.binding, retired.ty) = (AddressSpace::Private, None, ty);
            arrays.insert(stand_in, array);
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
