//! Giving buffers types of their own, apart from the ones that the shader computes with.
//!
//! A buffer's type becomes a twin that holds the same values, perhaps with padding. Pointers into
//! the buffer follow the twin, and a whole array or struct is copied piece by piece:
//!
//! ```wgsl
//! let light = scene.light;                                   // before
//! let light = Light(scene.light.color, scene.light.range);   // after
//! ```

use naga::{
    AddressSpace, ArraySize, Expression, FastHashMap, Function, Handle, Module, Scalar, Statement,
    Type, TypeInner,
};

use crate::ir::{self, Builder, Global, Rules, TypeCache, Value, types, walk};

/// An array of up to this many plain elements is copied without a loop.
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

/// Where a twin keeps what its original holds.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Places {
    /// Each member or element is where it was.
    Same,
    /// Member *i* is the twin's member `self[i]`.
    Members(Vec<u32>),
    /// Each element is the first member of a struct.
    WrappedElements,
}

/// Twins, and the buffers that are to have them.
#[derive(Default)]
pub(super) struct Twins {
    twins: FastHashMap<Handle<Type>, Twin>,
    retyped: FastHashMap<Global, Handle<Type>>,
}

struct Twin {
    original: Handle<Type>,
    places: Places,
}

impl Twins {
    /// Adds the twin of `original` that has the shape `inner`.
    pub(super) fn add(
        &mut self,
        module: &mut Module,
        original: Handle<Type>,
        inner: TypeInner,
        places: Places,
    ) -> Handle<Type> {
        let ty = Type { name: module.types[original].name.clone(), inner };
        let twin = types::insert_distinct(module, ty, module.types.get_span(original));
        self.twins.insert(twin, Twin { original, places });
        twin
    }

    /// Notes that `buffer` is to have the type `twin`.
    pub(super) fn retype(&mut self, buffer: Global, twin: Handle<Type>) {
        self.retyped.insert(buffer, twin);
    }

    /// Gives the buffers their new types, and fits the code to them.
    pub(super) fn apply(mut self, module: &mut Module) {
        if self.retyped.is_empty() {
            return;
        }
        for (&buffer, &twin) in &self.retyped {
            module.global_variables[buffer].ty = twin;
        }
        let affected = ir::functions(module).filter(|(_, each)| self.affects(module, each));
        for id in affected.map(|(id, _)| id).collect::<Vec<_>>() {
            ir::rewrite(module, id, &mut self);
        }
    }

    fn affects(&self, module: &Module, function: &Function) -> bool {
        let moves_parts = self.twins.values().any(|twin| twin.places != Places::Same);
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
                    && self.behind(types.inner(module, function, pointer)).is_some()
            })
    }

    fn behind(&self, pointer: Option<&TypeInner>) -> Option<&Twin> {
        match pointer? {
            TypeInner::Pointer { base, .. } => self.twins.get(base),
            _ => None,
        }
    }

    fn at(&self, b: &Builder<'_>, pointer: Value) -> Option<&Twin> {
        self.behind(b.shape_of(pointer).as_ref())
    }

    /// `base[index]`, as the original numbers them.
    fn field(&self, b: &Builder<'_>, base: Value, index: u32) -> Value {
        match self.at(b, base).map(|twin| &twin.places) {
            Some(Places::Members(places)) => b.field(base, places[index as usize]),
            Some(Places::WrappedElements) => b.field(b.field(base, index), 0),
            Some(Places::Same) | None => b.field(base, index),
        }
    }

    fn element(&self, b: &Builder<'_>, base: Value, index: Value) -> Value {
        match self.at(b, base).map(|twin| &twin.places) {
            Some(Places::WrappedElements) => b.field(b.element(base, index), 0),
            _ => b.element(base, index),
        }
    }

    fn load(&self, b: &Builder<'_>, pointer: Value) -> Value {
        let Some(twin) = self.at(b, pointer) else { return b.load(pointer) };
        match b.inspect(|module, _| Copying::of(module, twin)) {
            Copying::Unrolled(count) => {
                let parts = (0..count).map(|index| self.load(b, self.field(b, pointer, index)));
                b.compose(twin.original, parts.collect())
            }
            Copying::Looped(count) => {
                let copy = b.local("copy", twin.original);
                repeat(b, count, |index| {
                    let value = self.load(b, self.element(b, pointer, index));
                    b.store(b.element(copy, index), value);
                });
                b.load(copy)
            }
        }
    }

    /// Leaves padding as it is, like the store that this stands for.
    fn store(&self, b: &Builder<'_>, pointer: Value, value: Value) {
        let Some(twin) = self.at(b, pointer) else { return b.store(pointer, value) };
        match b.inspect(|module, _| Copying::of(module, twin)) {
            Copying::Unrolled(count) => (0..count).for_each(|index| {
                self.store(b, self.field(b, pointer, index), b.field(value, index));
            }),
            Copying::Looped(count) => {
                let copy = b.local("copy", twin.original);
                b.store(copy, value);
                repeat(b, count, |index| {
                    self.store(b, self.element(b, pointer, index), b.load(b.element(copy, index)));
                });
            }
        }
    }
}

impl Rules for Twins {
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

/// How the parts of a twin are gone through, and how many they are.
enum Copying {
    Unrolled(u32),
    Looped(u32),
}

impl Copying {
    fn of(module: &Module, twin: &Twin) -> Self {
        match module.types[twin.original].inner {
            TypeInner::Struct { ref members, .. } => Self::Unrolled(members.len() as u32),
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                let is_plain = module.types[base].inner.scalar().is_some();
                if is_plain && length.get() <= LONGEST_UNROLLED {
                    Self::Unrolled(length.get())
                } else {
                    Self::Looped(length.get())
                }
            }
            // Nothing else has a twin and can be copied.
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
