//! Rewriting a function with its planned guards.

use naga::{Expression, FastHashMap, Scalar, Statement, TypeInner};

use super::{
    Config, StorageLayers,
    cooperative::{self, Shape},
    plan::{Bound, Guard, Guards},
    short_buffers::ShortBuffers,
    textures,
};
use crate::{
    ir::{Builder, Rules, Scope, Value},
    passes::{array_lengths, parameters::Declared, safety::analysis::find},
};

pub(in crate::passes) struct AddGuards<'a> {
    guards: &'a Guards,
    sizes: &'a Declared,
    storage_layers: StorageLayers,
    short_buffers: ShortBuffers<'a>,
    /// What has been computed, each with the block in which it can be used again.
    clamps: FastHashMap<Guard, (Value, Scope)>,
    last_indices: FastHashMap<Bound, (Value, Scope)>,
}

impl<'a> AddGuards<'a> {
    pub(in crate::passes) fn new(guards: &'a Guards, config: &Config<'a>) -> Self {
        Self {
            guards,
            sizes: config.sizes,
            storage_layers: config.storage_layers,
            short_buffers: ShortBuffers::new(config.sizes),
            clamps: FastHashMap::with_capacity_and_hasher(guards.len(), Default::default()),
            last_indices: FastHashMap::with_capacity_and_hasher(guards.len(), Default::default()),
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
        let last = match (bound, self.last_indices.get(&bound)) {
            // A literal is in scope everywhere.
            (Bound::Constant(_), Some(&(last, _))) => return last,
            (Bound::Runtime(Some(_)), Some(&(last, scope))) if b.is_inside(scope) => return last,
            (Bound::Constant(last), None) => b.value(last),
            (Bound::Runtime(_), _) => {
                array_lengths::last_index(b, array, self.sizes).unwrap_or_else(|| {
                    // Without the `max`, a length of 0 would wrap around and bound nothing.
                    let one = b.value(1_u32);
                    b.subtract(b.max(b.array_length(array), one), one)
                })
            }
        };
        self.last_indices.insert(bound, (last, b.scope()));
        last
    }

    fn length(&self, b: &Builder<'_>, array: Value) -> Value {
        array_lengths::length(b, array, self.sizes).unwrap_or_else(|| b.array_length(array))
    }

    fn clamped_element(
        &mut self,
        b: &Builder<'_>,
        guard: Guard,
        base: Value,
        index: Value,
    ) -> Value {
        let element = b.element(base, self.clamp(b, guard, base, index));
        self.short_buffers.note_clamped(element)
    }
}

impl Rules for AddGuards<'_> {
    fn expression(&mut self, b: &Builder<'_>, original: Value, expression: Expression) -> Value {
        match expression {
            Expression::Access { base, index } => match find(self.guards, original) {
                Some(guard) => self.clamped_element(b, guard, base, index),
                None => b.element(base, index),
            },
            Expression::AccessIndex { base, index } => match find(self.guards, original) {
                Some(guard) => self.clamped_element(b, guard, base, b.value(index)),
                None => b.field(base, index),
            },
            Expression::Load { pointer } => self.short_buffers.load(b, pointer),
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                textures::clamped_load(
                    b,
                    textures::Load { image, coordinate, array_index, sample, level },
                    self.storage_layers,
                )
            }
            Expression::CooperativeLoad { columns, rows, role, data } => {
                let scalar = b.shape_of(data.pointer).and_then(|pointer| {
                    b.inspect(|module, _| {
                        pointer.pointer_base_type()?.inner_with(&module.types).scalar()
                    })
                });
                let Some(scalar) = scalar else { return b.append(expression) };
                let ty = b.ty(TypeInner::CooperativeMatrix { columns, rows, scalar, role });
                let loaded = b.local("loaded", ty);
                let shape = Shape::new(&data, columns, rows);
                cooperative::guarded(
                    b,
                    data,
                    shape,
                    |array| self.length(b, array),
                    |data| {
                        b.store(
                            loaded,
                            b.append(Expression::CooperativeLoad { columns, rows, role, data }),
                        );
                    },
                );
                b.load(loaded)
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
            Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => {
                return self.short_buffers.write(b, pointer, statement);
            }
            Statement::CooperativeStore { target, data } => {
                if let Some(TypeInner::CooperativeMatrix { columns, rows, .. }) = b.shape_of(target)
                {
                    let shape = Shape::new(&data, columns, rows);
                    let store = |data| b.push(Statement::CooperativeStore { target, data });
                    cooperative::guarded(b, data, shape, |array| self.length(b, array), store);
                }
            }
            other => b.push(other),
        }
        None
    }
}
