//! Cooperative matrices, whose loads and stores reach many elements beyond their pointer.

use naga::{ArraySize, CooperativeData, CooperativeSize, Expression, Scalar, TypeInner};

use crate::ir::{Builder, Value};

/// `data`, with its stride and start reduced until the whole matrix lies in the array.
///
/// `length_of` gives the length of a runtime-sized array. An array shorter than one row or column
/// cannot be made safe this way, and neither can a pointer that is not to an array's element.
pub(super) fn clamped(
    b: &Builder<'_>,
    data: CooperativeData,
    [columns, rows]: [CooperativeSize; 2],
    length_of: impl FnOnce(Value) -> Value,
) -> Option<CooperativeData> {
    let (array, start) = match b.inspect(|_, function| function.expressions[data.pointer].clone()) {
        Expression::Access { base, index } => (base, b.to_u32(index)),
        Expression::AccessIndex { base, index } => (base, b.value(index)),
        _ => return None,
    };
    let TypeInner::Pointer { base, .. } = b.shape_of(array)? else { return None };
    let length = match b.inspect(|module, _| module.types[base].inner.clone()) {
        TypeInner::Array { size: ArraySize::Constant(length), .. } => b.value(length.get()),
        TypeInner::Array { size: ArraySize::Dynamic, .. } => length_of(array),
        _ => return None,
    };

    // The matrix is `lines` runs of `run` elements, each a stride after the one before.
    let (lines, run) =
        if data.row_major { (rows as u32, columns as u32) } else { (columns as u32, rows as u32) };
    let spare = b.subtract(b.max(length, run), run);
    let stride = b.min(b.convert(data.stride, Scalar::U32), b.divide_by_constant(spare, lines - 1));
    let start = b.min(start, b.subtract(spare, b.multiply(stride, lines - 1)));
    Some(CooperativeData { pointer: b.element(array, start), stride, ..data })
}
