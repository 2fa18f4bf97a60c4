//! Lengths of runtime-sized arrays, for a target whose buffers do not know their size.
//!
//! naga's MSL writer has a buffer of sizes of its own, but IR cannot read it, and its clamp
//! underflows for a short buffer. With no runtime-sized array left, it writes none.

use std::num::NonZeroU32;

use naga::{ArraySize, Expression, FastHashSet, Function, Module, Scalar, TypeInner};

use super::parameters::{Declared, Parameter, RuntimeValue, require_sizes};
use crate::{
    Error, ErrorKind, Result,
    ir::{
        self, Builder, Global, Rules, Value,
        types::{self, RuntimeArray},
    },
};

/// Computes `arrayLength` from byte sizes given at run time, and makes the arrays one element long.
///
/// ```wgsl
/// struct Lights { count: u32, all: array<Light> }             // before
/// arrayLength(&lights.all)
///
/// struct Lights { count: u32, all: array<Light, 1> }          // after
/// (max(parameters.buffer_0_1_size, 16u) - 16u) / 48u
/// ```
///
/// `sizes` must have a [`Parameter::BufferSize`] for each buffer whose length is asked for. Indices
/// past the one element are meant, so no bounds check may follow, here or in a writer.
pub fn lower_array_lengths(module: &mut Module, sizes: &Declared) -> Result<()> {
    let runtime_arrays: Vec<_> = (module.types.iter())
        .filter_map(|(handle, ty)| match ty.inner {
            TypeInner::Array { base, size: ArraySize::Dynamic, stride } => {
                Some((handle, base, stride))
            }
            _ => None,
        })
        .collect();
    if runtime_arrays.is_empty() {
        return Ok(());
    }

    require_sizes(module, sizes)?;
    let mut users = Vec::new();
    for (id, function) in ir::functions(module) {
        let mut changes = false;
        for (_, expression) in function.expressions.iter() {
            if let Expression::ArrayLength(array) = *expression {
                require_size(module, function, array, sizes)?;
                changes = true;
            } else if let Some((base, 1..)) = constant_index(module, function, expression) {
                changes |= ir::is_runtime_array(module, function, base);
            }
        }
        users.extend(changes.then_some(id));
    }

    for id in users {
        ir::rewrite(module, id, &mut Lower { sizes });
    }
    for (handle, base, stride) in runtime_arrays {
        let size = ArraySize::Constant(NonZeroU32::MIN);
        types::reshape(module, handle, TypeInner::Array { base, size, stride });
    }
    Ok(())
}

/// The number of elements of the runtime-sized array at `pointer`. `None` unless `sizes` has its
/// buffer's size.
pub(super) fn length(b: &Builder<'_>, pointer: Value, sizes: &Declared) -> Option<Value> {
    let array = runtime_array(b, pointer)?;
    let bytes = bytes_after(b, buffer_size(b, pointer, sizes)?, array.offset);
    Some(b.divide_by_constant(bytes, array.stride))
}

/// Like [`length`], but one less, or 0 if there are no elements.
pub(super) fn last_index(b: &Builder<'_>, pointer: Value, sizes: &Declared) -> Option<Value> {
    let array = runtime_array(b, pointer)?;
    let bytes = bytes_after(b, buffer_size(b, pointer, sizes)?, array.offset + array.stride);
    Some(b.divide_by_constant(bytes, array.stride))
}

fn runtime_array(b: &Builder<'_>, pointer: Value) -> Option<RuntimeArray> {
    b.inspect(|module, function| {
        let global = ir::root_global(function, pointer)?;
        types::runtime_array(module, module.global_variables[global].ty)
    })
}

/// `size - start`, or 0 if that would wrap around.
fn bytes_after(b: &Builder<'_>, size: Value, start: u32) -> Value {
    if start == 0 {
        return size;
    }
    let start = b.value(start);
    b.subtract(b.max(size, start), start)
}

/// The buffers whose `arrayLength` the module asks for.
pub(crate) fn measured_buffers(module: &Module) -> FastHashSet<Global> {
    let mut measured = FastHashSet::default();
    for (_, function) in ir::functions(module) {
        for (_, expression) in function.expressions.iter() {
            if let Expression::ArrayLength(array) = *expression {
                measured.extend(ir::root_global(function, array));
            }
        }
    }
    measured
}

/// The parameter that holds the size of the buffer `global`, if `sizes` has one.
pub(super) fn size_parameter<'a>(
    module: &Module,
    global: Global,
    sizes: &'a Declared,
) -> Option<&'a RuntimeValue> {
    sizes.get(&Parameter::size_of(module.global_variables[global].binding?))
}

/// The bytes bound for the buffer that `pointer` points into. `None` unless `sizes` has them.
pub(super) fn buffer_size(b: &Builder<'_>, pointer: Value, sizes: &Declared) -> Option<Value> {
    let (size, buffer_index) = b.inspect(|module, function| {
        let global = ir::root_global(function, pointer)?;
        let ty = module.global_variables[global].ty;
        let is_one_of_many = matches!(module.types[ty].inner, TypeInner::BindingArray { .. });
        let buffer_index = is_one_of_many.then(|| first_access(function, pointer));
        Some((size_parameter(module, global, sizes)?, buffer_index))
    })?;

    let mut size = size.pointer(b);
    if let Some(access) = buffer_index {
        let index = match access {
            Expression::Access { index, .. } => b.to_u32(index),
            Expression::AccessIndex { index, .. } => b.value(index),
            _ => return None,
        };
        size = b.element(b.element(size, b.shift_right(index, 2_u32)), b.and(index, 3_u32));
    }
    Some(b.load(size))
}

/// The step of `pointer`'s access chain that is taken from the variable itself.
fn first_access(function: &Function, mut pointer: Value) -> Expression {
    let base_of = |value| ir::access_base(function, value);
    while let Some(base) = base_of(pointer).filter(|&base| base_of(base).is_some()) {
        pointer = base;
    }
    function.expressions[pointer].clone()
}

fn require_size(
    module: &Module,
    function: &Function,
    array: Value,
    sizes: &Declared,
) -> Result<()> {
    let global = ir::root_global(function, array);
    if global.and_then(|global| size_parameter(module, global, sizes)).is_some() {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Binding, "no runtime parameter gives the size of this buffer")
        .label(function.expressions.get_span(array), "its length is needed here"))
}

/// The base and index of an access whose index the validator can compare with the length.
fn constant_index(
    module: &Module,
    function: &Function,
    expression: &Expression,
) -> Option<(Value, i64)> {
    match *expression {
        Expression::AccessIndex { base, index } => Some((base, index.into())),
        Expression::Access { base, index } => {
            Some((base, ir::constant_integer(module, function, index)?))
        }
        _ => None,
    }
}

struct Lower<'a> {
    sizes: &'a Declared,
}

impl Rules for Lower<'_> {
    fn expression(&mut self, b: &Builder<'_>, _: Value, expression: Expression) -> Value {
        if let Expression::ArrayLength(array) = expression
            && let Some(length) = length(b, array, self.sizes)
        {
            return length;
        }
        if let Some((base, index @ 1..)) =
            b.inspect(|module, function| constant_index(module, function, &expression))
            && b.inspect(|module, function| ir::is_runtime_array(module, function, base))
        {
            // The validator refuses a literal index past the end, but does not see through this.
            let index = b.value(u32::try_from(index).unwrap_or(u32::MAX));
            return b.element(base, b.append(Expression::As { expr: index, target: Scalar::U32 }));
        }
        b.append(expression)
    }
}
