//! The size of an array texture, whose last component is the number of layers.
//!
//! naga's reader omits that component, and no instruction makes it query the layers. So it is given
//! a query of the mip levels, which is changed after reading.

use std::collections::HashSet;

use naga::{Expression, ImageQuery, Module};
use rspirv::spirv::{Dim, Op};

use super::{image_in, source};
use crate::{
    Result,
    front::spirv::{
        Handles,
        binary::{Binary, Edit, Id},
    },
};

/// The queries of levels that stand for queries of layers.
pub(super) struct Queries(HashSet<Id>);

pub(super) fn fix(binary: &mut Binary) -> Result<Queries> {
    let mut queries = HashSet::new();
    binary.rewrite(|code, instruction| {
        let (op @ (Op::ImageQuerySize | Op::ImageQuerySizeLod), &[texture, ..]) =
            instruction.parts()
        else {
            return Ok(Edit::Keep);
        };
        let image = image_in(code, source(code, texture)?.root)?;
        if !image.arrayed {
            return Ok(Edit::Keep);
        }
        let scalar = code.numeric(instruction.ty)?.with_count(1);
        let sides = if image.dim == Dim::DimCube { 2 } else { image.coordinates() };
        let size = code.compute(op, scalar.with_count(sides), &instruction.operands);
        let layers = code.compute(Op::ImageQueryLevels, scalar, &[texture]);
        queries.insert(layers);
        Ok(Edit::Becomes(code.op(Op::CompositeConstruct, instruction.ty, &[size, layers])))
    })?;
    Ok(Queries(queries))
}

impl Queries {
    pub(super) fn finish(self, module: &mut Module, handles: &Handles) {
        for (_, function) in module.functions.iter_mut() {
            for (_, expression, &span) in function.expressions.iter_mut_span() {
                if let Expression::ImageQuery { query, .. } = expression
                    && handles.id_at(span).is_some_and(|id| self.0.contains(&id))
                {
                    *query = ImageQuery::NumLayers;
                }
            }
        }
    }
}
