//! Cooperative matrices, whose loads and stores reach many elements beyond their pointer.

use naga::{
    ArraySize, CooperativeData, CooperativeSize, Expression, Function, Module, Scalar, Statement,
    SwitchCase, SwitchValue, TypeInner,
};

use crate::{
    Error, ErrorKind, Result,
    ir::{self, Builder, TypeCache, Value, walk},
};

/// Where a matrix lies: in `lines` runs of `run` elements, each a stride after the one before.
struct Extent {
    /// `None` for a runtime-sized array.
    length: Option<u32>,
    lines: u32,
    run: u32,
}

impl Extent {
    /// `None` unless `array` is the type of a pointer to an array of scalars or vectors.
    fn of(module: &Module, array: &TypeInner, matrix: Shape) -> Option<Self> {
        let TypeInner::Pointer { base, .. } = *array else { return None };
        let TypeInner::Array { base: element, size, .. } = module.types[base].inner else {
            return None;
        };
        let length = match size {
            ArraySize::Constant(length) => Some(length.get()),
            ArraySize::Dynamic => None,
            ArraySize::Pending(_) => return None,
        };
        let (components, _) = module.types[element].inner.vector_size_and_scalar()?;
        let run = matrix.run.div_ceil(components.map_or(1, u32::from));
        Some(Self { length, lines: matrix.lines, run })
    }
}

/// A matrix as it is laid out: `lines` rows or columns of `run` scalars.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    lines: u32,
    run: u32,
}

impl Shape {
    pub(super) fn new(
        data: &CooperativeData,
        columns: CooperativeSize,
        rows: CooperativeSize,
    ) -> Self {
        let (lines, run) = if data.row_major { (rows, columns) } else { (columns, rows) };
        Self { lines: lines as u32, run: run as u32 }
    }
}

/// Checks that each matrix that `function` loads or stores can be kept inside its array.
pub(super) fn check(module: &Module, function: &Function, types: &mut TypeCache) -> Result<()> {
    let loads = function.expressions.iter().filter_map(|(value, expression)| match *expression {
        Expression::CooperativeLoad { data, .. } => Some((value, data)),
        _ => None,
    });
    let stores = walk::statements(&function.body).filter_map(|statement| match *statement {
        Statement::CooperativeStore { target, data } => Some((target, data)),
        _ => None,
    });
    for (matrix, data) in loads.chain(stores) {
        let Some(&TypeInner::CooperativeMatrix { columns, rows, .. }) =
            types.inner(module, function, matrix)
        else {
            continue;
        };
        let array = ir::access_base(function, data.pointer)
            .and_then(|base| types.inner(module, function, base));
        let shape = Shape::new(&data, columns, rows);
        let problem = match array.and_then(|array| Extent::of(module, array, shape)) {
            None => "this is no element of an array of scalars or vectors",
            Some(Extent { length: Some(length), run, .. }) if length < run => {
                "this array is shorter than one of its rows or columns"
            }
            Some(_) => continue,
        };
        return Err(Error::new(
            ErrorKind::Unsupported,
            "a cooperative matrix cannot be kept in bounds",
        )
        .label(function.expressions.get_span(data.pointer), problem)
        .note("pass `&array[index]`, of an array with room for the matrix"));
    }
    Ok(())
}

/// Runs `access` with the stride and start of `data` reduced until the whole matrix lies in the
/// array, and not at all if that is shorter than one row or column.
///
/// `length_of` gives the length of a runtime-sized array. The access has passed [`check`].
pub(super) fn guarded(
    b: &Builder<'_>,
    data: CooperativeData,
    shape: Shape,
    length_of: impl FnOnce(Value) -> Value,
    access: impl FnOnce(CooperativeData),
) {
    let (array, start) = match b.inspect(|_, function| function.expressions[data.pointer].clone()) {
        Expression::Access { base, index } => (base, b.to_u32(index)),
        Expression::AccessIndex { base, index } => (base, b.value(index)),
        _ => return,
    };
    let extent = |array| b.inspect(|module, _| Extent::of(module, &array, shape));
    let Some(Extent { length: fixed, lines, run }) = b.shape_of(array).and_then(extent) else {
        return;
    };
    let length = fixed.map_or_else(|| length_of(array), |length| b.value(length));
    let clamped = || {
        let spare = b.subtract(length, run);
        let widest = b.divide_by_constant(spare, lines - 1);
        let stride = b.min(b.convert(data.stride, Scalar::U32), widest);
        let start = b.min(start, b.subtract(spare, b.multiply(stride, lines - 1)));
        access(CooperativeData { pointer: b.element(array, start), stride, ..data });
    };
    if fixed.is_some() {
        return clamped();
    }
    // naga takes the length of a writable buffer to vary, and would refuse a matrix under an `if`.
    let body = b.block(|| {
        b.if_then(b.less(length, run), || b.push(Statement::Break));
        clamped();
    });
    let only = SwitchCase { value: SwitchValue::Default, body, fall_through: false };
    b.push(Statement::Switch { selector: b.value(0_u32), cases: vec![only] });
}
