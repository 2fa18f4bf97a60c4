//! The built-in functions of WGSL that naga's constant evaluator lacks.
//!
//! They are computed in `f64`, which holds every 32-bit operand exactly, and rounded once.

use half::f16;
use naga::{Expression, Literal, MathFunction, Module, Scalar, proc::ConstantEvaluatorError};

use super::scalars;
use crate::ir::Value;

/// The result of a built-in function, before it has its type.
pub(super) enum Components {
    /// Column by column for a matrix, and member by member for a struct.
    Numbers(std::vec::IntoIter<f64>),
    /// In little-endian order.
    Bytes(std::vec::IntoIter<u8>),
}

impl Components {
    /// The next component, or `None` if it is not a finite value of type `scalar`.
    pub(super) fn next_as(&mut self, scalar: Scalar) -> Option<Literal> {
        let literal = match self {
            Self::Numbers(numbers) => from_number(numbers.next()?, scalar),
            Self::Bytes(bytes) => {
                let own = bytes.take(scalar.width.into());
                from_bits(join(own.map(u64::from), 8), scalar)
            }
        };
        literal.filter(|&literal| to_number(literal).is_finite())
    }
}

/// Evaluates an expression whose operands are constants at module scope. `rows` is the number of
/// rows of the result, if that is a matrix.
pub(super) fn evaluate(
    module: &Module,
    expression: &Expression,
    rows: usize,
) -> Option<Result<Components, ConstantEvaluatorError>> {
    let literals = |value: Value| -> Option<Vec<_>> {
        scalars::of(module, &module.global_expressions, value).into_iter().collect()
    };
    match *expression {
        Expression::Bitcast { expr, .. } => {
            let bytes: Vec<_> = literals(expr)?.into_iter().flat_map(to_bytes).collect();
            Some(Ok(Components::Bytes(bytes.into_iter())))
        }
        Expression::Math { fun, arg, arg1, arg2, .. } => {
            let numbers = |value| Some(literals(value)?.into_iter().map(to_number).collect());
            let [b, c] = [arg1, arg2].map(|value| value.map_or(Some(Vec::new()), numbers));
            let (a, b, c): (Vec<_>, _, _) = (numbers(arg)?, b?, c?);
            if fun == MathFunction::SmoothStep && a.iter().zip(&b).any(|(low, high)| low == high) {
                return Some(Err(ConstantEvaluatorError::InvalidMathArgValue("smoothstep".into())));
            }
            Some(Ok(Components::Numbers(math(fun, [&a, &b, &c], rows)?.into_iter())))
        }
        _ => None,
    }
}

fn math(fun: MathFunction, [a, b, c]: [&[f64]; 3], rows: usize) -> Option<Vec<f64>> {
    use MathFunction as F;
    // A scalar operand stands for each component.
    let at = |operand: &[f64], index: usize| operand.get(index).or(operand.first()).copied();
    let each = |function: &dyn Fn(f64, f64, f64) -> f64| -> Vec<f64> {
        let component = |i| function(a[i], at(b, i).unwrap_or(0.0), at(c, i).unwrap_or(0.0));
        (0..a.len()).map(component).collect()
    };
    let pack = |field: &dyn Fn(f64) -> f64| {
        vec![join(a.iter().map(|&x| field(x) as i64 as u64), 32 / a.len()) as f64]
    };
    let normalized =
        |least: f64, scale: f64| pack(&|x| (0.5 + scale * x.clamp(least, 1.0)).floor());
    let unpack = |bits: u32, number: &dyn Fn(u32) -> f64| -> Vec<f64> {
        (0..32 / bits).map(|field| number(a[0] as u32 >> (field * bits))).collect()
    };

    Some(match fun {
        F::Mix => each(&|from, to, t| from * (1.0 - t) + to * t),
        F::SmoothStep => each(&|low, high, x| {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }),
        F::Ldexp => each(&|x, exponent, _| x * exponent.exp2()),
        F::Modf => [each(&|x, _, _| x.fract()), each(&|x, _, _| x.trunc())].concat(),
        F::Frexp => {
            [each(&|x, _, _| x / exponent(x).exp2()), each(&|x, _, _| exponent(x))].concat()
        }
        F::QuantizeToF16 => each(&|x, _, _| f16::from_f64(x).to_f64()),
        F::Transpose => {
            let columns = a.len() / rows;
            (0..a.len()).map(|i| a[i % rows * columns + i / rows]).collect()
        }
        F::Determinant => vec![determinant(a)],
        F::Pack4x8snorm => normalized(-1.0, 127.0),
        F::Pack4x8unorm => normalized(0.0, 255.0),
        F::Pack2x16snorm => normalized(-1.0, 32767.0),
        F::Pack2x16unorm => normalized(0.0, 65535.0),
        F::Pack2x16float if a.iter().any(|x| x.abs() > f16::MAX.to_f64()) => vec![f64::INFINITY],
        F::Pack2x16float => pack(&|x| f16::from_f64(x).to_bits().into()),
        F::Pack4xI8 | F::Pack4xU8 => pack(&|x| x),
        F::Pack4xI8Clamp => pack(&|x| x.clamp(-128.0, 127.0)),
        F::Pack4xU8Clamp => pack(&|x| x.min(255.0)),
        F::Unpack4x8snorm => unpack(8, &|bits| (f64::from(bits as i8) / 127.0).max(-1.0)),
        F::Unpack4x8unorm => unpack(8, &|bits| f64::from(bits as u8) / 255.0),
        F::Unpack2x16snorm => unpack(16, &|bits| (f64::from(bits as i16) / 32767.0).max(-1.0)),
        F::Unpack2x16unorm => unpack(16, &|bits| f64::from(bits as u16) / 65535.0),
        F::Unpack2x16float => unpack(16, &|bits| f16::from_bits(bits as u16).to_f64()),
        F::Unpack4xI8 => unpack(8, &|bits| (bits as i8).into()),
        F::Unpack4xU8 => unpack(8, &|bits| (bits as u8).into()),
        _ => return None,
    })
}

/// The low `bits` of each field in one number, the first field lowest.
fn join(fields: impl Iterator<Item = u64>, bits: usize) -> u64 {
    fields.enumerate().map(|(index, field)| (field & ((1 << bits) - 1)) << (index * bits)).sum()
}

/// The power of two that leaves a fraction from 0.5 up to 1.
fn exponent(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { (x.abs().to_bits() >> 52) as f64 - 1022.0 }
}

/// By expansion along the first column.
fn determinant(matrix: &[f64]) -> f64 {
    let size = matrix.len().isqrt();
    let term = |row: usize| {
        let rest = (size..matrix.len()).filter(|index| index % size != row);
        let minor: Vec<_> = rest.map(|index| matrix[index]).collect();
        [1.0, -1.0][row % 2] * matrix[row] * determinant(&minor)
    };
    if size == 0 { 1.0 } else { (0..size).map(term).sum() }
}

fn to_number(literal: Literal) -> f64 {
    match literal {
        Literal::F64(number) | Literal::AbstractFloat(number) => number,
        Literal::F32(number) => number.into(),
        Literal::F16(number) => number.into(),
        Literal::U16(number) => number.into(),
        Literal::I16(number) => number.into(),
        Literal::U32(number) => number.into(),
        Literal::I32(number) => number.into(),
        Literal::U64(number) => number as f64,
        Literal::I64(number) | Literal::AbstractInt(number) => number as f64,
        Literal::Bool(truth) => truth.into(),
    }
}

fn from_number(number: f64, scalar: Scalar) -> Option<Literal> {
    match scalar {
        _ if !number.is_finite() => None,
        Scalar::F64 => Some(Literal::F64(number)),
        Scalar::F32 => Some(Literal::F32(number as f32)),
        Scalar::F16 => Some(Literal::F16(f16::from_f64(number))),
        _ => from_bits(number as i64 as u64, scalar),
    }
}

fn to_bytes(literal: Literal) -> impl Iterator<Item = u8> {
    let bits = match literal {
        Literal::F64(number) => number.to_bits(),
        Literal::F32(number) => number.to_bits().into(),
        Literal::F16(number) => number.to_bits().into(),
        Literal::U64(number) => number,
        Literal::I64(number) => number as u64,
        narrow => to_number(narrow) as i64 as u64,
    };
    bits.to_le_bytes().into_iter().take(literal.width().into())
}

fn from_bits(bits: u64, scalar: Scalar) -> Option<Literal> {
    Some(match scalar {
        Scalar::F64 => Literal::F64(f64::from_bits(bits)),
        Scalar::F32 => Literal::F32(f32::from_bits(bits as u32)),
        Scalar::F16 => Literal::F16(f16::from_bits(bits as u16)),
        Scalar::U64 => Literal::U64(bits),
        Scalar::I64 => Literal::I64(bits as i64),
        Scalar::U32 => Literal::U32(bits as u32),
        Scalar::I32 => Literal::I32(bits as i32),
        Scalar::U16 => Literal::U16(bits as u16),
        Scalar::I16 => Literal::I16(bits as i16),
        _ => return None,
    })
}
