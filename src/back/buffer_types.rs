//! Gives buffers their own types, separate from the types that the shader computes with.
//!
//! A buffer type holds the same values as its original, perhaps with padding members. Pointers
//! into the buffer are adjusted to it, and a whole array or struct is copied part by part:
//!
//! ```wgsl
//! let light = scene.light;                                   // before
//! let light = Light(scene.light.color, scene.light.range);   // after
//! ```

use std::cell::Cell;

use naga::{
    AddressSpace, ArraySize, Expression, FastHashMap, Function, Handle, Module, Scalar, Span,
    Statement, Type, TypeInner,
};

use crate::{
    Result,
    ir::{self, Builder, Global, Rules, TypeCache, Value, types, walk},
    limits::{MAX_COPIED_MEMBERS, too_many},
};

/// An array of up to this many scalars, vectors or matrices is copied without a loop.
const LONGEST_UNROLLED: u32 = 8;

/// The variables whose memory the host lays out, with their types.
pub(super) fn buffers(module: &Module) -> impl Iterator<Item = (Global, Handle<Type>)> {
    module.global_variables.iter().filter_map(|(handle, variable)| match variable.space {
        AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Immediate => {
            Some((handle, variable.ty))
        }
        _ => None,
    })
}

/// Where a buffer type keeps the members or elements of its original.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum PartMap {
    /// Each member or element has the index that it had.
    Same,
    /// Member *i* of the original is member `self[i]`.
    Members(Vec<u32>),
    /// Each element or column is the first member of a struct.
    WrappedElements,
}

/// New types, and the buffers that get them.
#[derive(Default)]
pub(super) struct BufferTypes {
    types: FastHashMap<Handle<Type>, BufferType>,
    retyped: FastHashMap<Global, Handle<Type>>,
    /// How many members and elements the copies made so far consist of.
    copied: Cell<usize>,
}

struct BufferType {
    original: Handle<Type>,
    parts: PartMap,
}

impl BufferTypes {
    /// Adds a type of the shape `inner` that reparts `original` in buffers.
    pub(super) fn add(
        &mut self,
        module: &mut Module,
        original: Handle<Type>,
        inner: TypeInner,
        parts: PartMap,
    ) -> Handle<Type> {
        let ty = Type { name: module.types[original].name.clone(), inner };
        let added = types::insert_distinct(module, ty, module.types.get_span(original));
        self.types.insert(added, BufferType { original, parts });
        added
    }

    /// Records that `buffer` gets the type `ty`.
    pub(super) fn retype(&mut self, buffer: Global, ty: Handle<Type>) {
        self.retyped.insert(buffer, ty);
    }

    /// Gives the buffers their new types, and rewrites the code that uses them.
    pub(super) fn apply(mut self, module: &mut Module) -> Result<()> {
        if self.retyped.is_empty() {
            return Ok(());
        }
        for (&buffer, &ty) in &self.retyped {
            module.global_variables[buffer].ty = ty;
        }
        let affected = ir::functions(module).filter(|(_, each)| self.affects(module, each));
        for id in affected.map(|(id, _)| id).collect::<Vec<_>>() {
            ir::rewrite(module, id, &mut self);
        }
        if self.copied.get() > MAX_COPIED_MEMBERS {
            let what = "members in the structs that it loads from buffers or stores to them";
            return Err(too_many(MAX_COPIED_MEMBERS, what, Span::UNDEFINED)
                .note("this target copies them one by one: move the copy into a function"));
        }
        Ok(())
    }

    fn affects(&self, module: &Module, function: &Function) -> bool {
        let moves_parts = self.types.values().any(|ty| ty.parts != PartMap::Same);
        let loads = function.expressions.iter().filter_map(|(_, each)| match *each {
            Expression::Load { pointer } => Some(pointer),
            _ => None,
        });
        let stores = walk::statements(&function.body).filter_map(|each| match *each {
            Statement::Store { pointer, .. } => Some(pointer),
            _ => None,
        });
        let mut types = TypeCache::default();
        moves_parts
            || loads.chain(stores).any(|pointer| {
                ir::root_global(function, pointer)
                    .is_some_and(|root| self.retyped.contains_key(&root))
                    && self.pointee(types.inner(module, function, pointer)).is_some()
            })
    }

    fn pointee(&self, pointer: Option<&TypeInner>) -> Option<&BufferType> {
        match pointer? {
            TypeInner::Pointer { base, .. } => self.types.get(base),
            _ => None,
        }
    }

    fn at(&self, b: &Builder<'_>, pointer: Value) -> Option<&BufferType> {
        self.pointee(b.shape_of(pointer).as_ref())
    }

    /// `base[index]`, where `index` counts the parts of the original type.
    fn field(&self, b: &Builder<'_>, base: Value, index: u32) -> Value {
        match self.at(b, base).map(|ty| &ty.parts) {
            Some(PartMap::Members(parts)) => b.field(base, parts[index as usize]),
            Some(PartMap::WrappedElements) => b.field(b.field(base, index), 0),
            Some(PartMap::Same) | None => b.field(base, index),
        }
    }

    fn element(&self, b: &Builder<'_>, base: Value, index: Value) -> Value {
        match self.at(b, base).map(|ty| &ty.parts) {
            Some(PartMap::WrappedElements) => b.field(b.element(base, index), 0),
            _ => b.element(base, index),
        }
    }

    fn load(&self, b: &Builder<'_>, pointer: Value) -> Value {
        let Some(ty) = self.at(b, pointer) else { return b.load(pointer) };
        match self.plan_copy(b, ty) {
            Copying::Unrolled(count) => {
                let parts = (0..count).map(|index| self.load(b, self.field(b, pointer, index)));
                b.compose(ty.original, parts.collect())
            }
            Copying::Looped(count) => {
                let copy = b.local("copy", ty.original);
                repeat(b, count, |index| {
                    let value = self.load(b, self.element(b, pointer, index));
                    b.store(b.element(copy, index), value);
                });
                b.load(copy)
            }
            Copying::OverLimit => b.zero(ty.original),
        }
    }

    /// Does not write padding, as WGSL demands of a store.
    fn store(&self, b: &Builder<'_>, pointer: Value, value: Value) {
        let Some(ty) = self.at(b, pointer) else { return b.store(pointer, value) };
        match self.plan_copy(b, ty) {
            Copying::Unrolled(count) => (0..count).for_each(|index| {
                self.store(b, self.field(b, pointer, index), b.field(value, index));
            }),
            Copying::Looped(count) => {
                let copy = b.local("copy", ty.original);
                b.store(copy, value);
                repeat(b, count, |index| {
                    self.store(b, self.element(b, pointer, index), b.load(b.element(copy, index)));
                });
            }
            Copying::OverLimit => {}
        }
    }

    fn plan_copy(&self, b: &Builder<'_>, ty: &BufferType) -> Copying {
        let copying = b.inspect(|module, _| Copying::of(module, ty));
        let parts = if let Copying::Unrolled(count) = copying { count as usize } else { 1 };
        self.copied.set(self.copied.get().saturating_add(parts));
        if self.copied.get() > MAX_COPIED_MEMBERS { Copying::OverLimit } else { copying }
    }
}

impl Rules for BufferTypes {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        match expression {
            Expression::AccessIndex { base, index } => self.field(b, base, index),
            Expression::Access { base, index } => self.element(b, base, index),
            Expression::Load { pointer } => self.load(b, pointer),
            other => b.append(other),
        }
    }

    fn statement(&mut self, b: &Builder<'_>, statement: Statement) -> Option<Value> {
        match statement {
            Statement::Store { pointer, value } => self.store(b, pointer, value),
            other => b.push(other),
        }
        None
    }
}

/// How a value is copied, and how many parts it has.
enum Copying {
    Unrolled(u32),
    Looped(u32),
    /// Not at all: the result will be an error.
    OverLimit,
}

impl Copying {
    fn of(module: &Module, ty: &BufferType) -> Self {
        match module.types[ty.original].inner {
            TypeInner::Struct { ref members, .. } => Self::Unrolled(members.len() as u32),
            TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => {
                Self::Unrolled(size as u32)
            }
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                let is_numeric = module.types[base].inner.scalar().is_some();
                if is_numeric && length.get() <= LONGEST_UNROLLED {
                    Self::Unrolled(length.get())
                } else {
                    Self::Looped(length.get())
                }
            }
            // No other type is both replaced and copied.
            _ => Self::Unrolled(0),
        }
    }
}

/// `for (var i = 0u; i < count; i++) { body(i) }`
fn repeat(b: &Builder<'_>, count: u32, body: impl FnOnce(Value)) {
    let counter = b.local("i", b.ty(TypeInner::Scalar(Scalar::U32)));
    b.store(counter, 0_u32);
    let body = b.block(|| {
        let index = b.load(counter);
        b.if_then(b.greater_equal(index, count), || b.push(Statement::Break));
        body(index);
    });
    let continuing = b.block(|| b.store(counter, b.add(b.load(counter), 1_u32)));
    b.push(Statement::Loop { body, continuing, break_if: None });
}
