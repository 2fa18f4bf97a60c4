//! Rewriting a function with its planned guards.

use naga::{
    CooperativeData, CooperativeSize, Expression, FastHashMap, Scalar, Statement, TypeInner,
};

use super::{
    Config, StorageLayers, cooperative,
    plan::{self, Bound, Guard, Guards},
    textures,
};
use crate::{
    ir::{Builder, Rules, Scope, Value},
    passes::{array_lengths::elements_after, parameters::Declared},
};

pub(super) struct AddGuards<'a> {
    guards: &'a Guards,
    sizes: &'a Declared,
    storage_layers: StorageLayers,
    /// What has been computed, each with the block in which it can be used again.
    clamps: FastHashMap<Guard, (Value, Scope)>,
    last_indices: FastHashMap<Bound, (Value, Scope)>,
}

impl<'a> AddGuards<'a> {
    pub(super) fn new(guards: &'a Guards, config: &Config<'a>) -> Self {
        Self {
            guards,
            sizes: config.sizes,
            storage_layers: config.storage_layers,
            clamps: FastHashMap::default(),
            last_indices: FastHashMap::default(),
        }
    }

    fn clamp(&mut self, b: &Builder<'_>, guard: Guard, base: Value, index: Value) -> Value {
        if let Some(&(clamped, scope)) = self.clamps.get(&guard).filter(|_| guard.index.is_some())
            && b.is_inside(scope)
        {
            return clamped;
        }
        // A negative index converts to a large one, so one `min` bounds both ends.
        let index = if guard.is_u32 {
            index
        } else {
            b.append(Expression::As { expr: index, target: Scalar::U32 })
        };
        let clamped = b.min(index, self.last_index(b, guard.bound, base));
        self.clamps.insert(guard, (clamped, b.scope()));
        clamped
    }

    fn last_index(&mut self, b: &Builder<'_>, bound: Bound, array: Value) -> Value {
        match (bound, self.last_indices.get(&bound)) {
            (Bound::Constant(last), _) => b.value(last),
            (Bound::Runtime(Some(_)), Some(&(last, scope))) if b.is_inside(scope) => last,
            (Bound::Runtime(_), _) => {
                // Without the `max`, a length of 0 would wrap around and bound nothing.
                let last = elements_after(b, 1, array, self.sizes).unwrap_or_else(|| {
                    let one = b.value(1_u32);
                    b.subtract(b.max(b.array_length(array), one), one)
                });
                self.last_indices.insert(bound, (last, b.scope()));
                last
            }
        }
    }

    fn length(&self, b: &Builder<'_>, array: Value) -> Value {
        elements_after(b, 0, array, self.sizes).unwrap_or_else(|| b.array_length(array))
    }

    fn cooperative(
        &self,
        b: &Builder<'_>,
        data: CooperativeData,
        size: [CooperativeSize; 2],
    ) -> CooperativeData {
        cooperative::clamped(b, data, size, |array| self.length(b, array)).unwrap_or(data)
    }
}

impl Rules for AddGuards<'_> {
    fn expression(&mut self, b: &Builder<'_>, original: Value, expression: Expression) -> Value {
        match expression {
            Expression::Access { base, index } => match plan::find(self.guards, original) {
                Some(guard) => b.element(base, self.clamp(b, guard, base, index)),
                None => b.element(base, index),
            },
            Expression::AccessIndex { base, index } => match plan::find(self.guards, original) {
                Some(guard) => b.element(base, self.clamp(b, guard, base, b.value(index))),
                None => b.field(base, index),
            },
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                textures::clamped_load(
                    b,
                    textures::Load { image, coordinate, array_index, sample, level },
                    self.storage_layers,
                )
            }
            Expression::CooperativeLoad { columns, rows, role, data } => {
                let data = self.cooperative(b, data, [columns, rows]);
                b.append(Expression::CooperativeLoad { columns, rows, role, data })
            }
            other => b.append(other),
        }
    }

    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        match statement {
            Statement::ImageStore { image, coordinate, array_index, .. }
            | Statement::ImageAtomic { image, coordinate, array_index, .. } => {
                let layer = array_index.filter(|_| self.storage_layers == StorageLayers::Guarded);
                b.if_then(textures::has_texel(b, image, coordinate, layer), || b.push(statement));
            }
            Statement::CooperativeStore { target, mut data } => {
                if let Some(TypeInner::CooperativeMatrix { columns, rows, .. }) = b.shape_of(target)
                {
                    data = self.cooperative(b, data, [columns, rows]);
                }
                b.push(Statement::CooperativeStore { target, data });
            }
            other => b.push(other),
        }
        None
    }
}
