//! What a shader must see for the bytes of a vertex attribute, worked out on the CPU.
//!
//! It shares nothing with the crate: a format's layout is read from its name, and values follow
//! the formulas of the WebGPU specification, in `f64`.

// Each test binary uses its own part of this file.
#![allow(dead_code)]

use std::fmt;

use half::f16;
use wgpu_types::VertexFormat::{self, *};

/// Every format but the four of 64-bit floats.
#[rustfmt::skip]
pub const FORMATS: [VertexFormat; 42] = [
    Uint8, Uint8x2, Uint8x4, Sint8, Sint8x2, Sint8x4,
    Unorm8, Unorm8x2, Unorm8x4, Snorm8, Snorm8x2, Snorm8x4,
    Uint16, Uint16x2, Uint16x4, Sint16, Sint16x2, Sint16x4,
    Unorm16, Unorm16x2, Unorm16x4, Snorm16, Snorm16x2, Snorm16x4,
    Float16, Float16x2, Float16x4, Float32, Float32x2, Float32x3, Float32x4,
    Uint32, Uint32x2, Uint32x3, Uint32x4, Sint32, Sint32x2, Sint32x3, Sint32x4,
    Unorm10_10_10_2, Snorm10_10_10_2, Unorm8x4Bgra,
];

/// What a shader sees of the components that a format lacks.
pub const DEFAULTS: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// How many attributes [`edge_values`] gives, for any format.
pub const EDGE_VALUE_COUNT: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Encoding {
    Uint,
    Sint,
    Unorm,
    Snorm,
    Float,
}

/// A format's encoding, and the bits of each component from the lowest address up.
fn layout(format: VertexFormat) -> (Encoding, Vec<u32>) {
    let name = format!("{format:?}");
    let (encoding, shape) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap());
    let encoding = match encoding {
        "Uint" => Encoding::Uint,
        "Sint" => Encoding::Sint,
        "Unorm" => Encoding::Unorm,
        "Snorm" => Encoding::Snorm,
        "Float" => Encoding::Float,
        _ => panic!("{name} has an unknown encoding"),
    };
    let widths = match shape.trim_end_matches("Bgra").split_once('x') {
        Some((bits, count)) => vec![bits.parse().unwrap(); count.parse().unwrap()],
        None => shape.split('_').map(|bits| bits.parse().unwrap()).collect(),
    };
    (encoding, widths)
}

/// The value of the attribute at the start of `bytes`, padded to four components.
pub fn decode(format: VertexFormat, bytes: &[u8]) -> [f64; 4] {
    let (encoding, widths) = layout(format);
    let mut bits = bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1));
    let mut value = DEFAULTS;
    for (component, width) in value.iter_mut().zip(widths) {
        let raw: u32 = (0..width).map(|bit| u32::from(bits.next().unwrap()) << bit).sum();
        let range = 2f64.powi(width as i32);
        let unsigned = f64::from(raw);
        let signed = if unsigned < range / 2.0 { unsigned } else { unsigned - range };
        *component = match encoding {
            Encoding::Uint => unsigned,
            Encoding::Sint => signed,
            Encoding::Unorm => unsigned / (range - 1.0),
            Encoding::Snorm => (signed / (range / 2.0 - 1.0)).max(-1.0),
            Encoding::Float if width == 16 => f16::from_bits(raw as u16).to_f64(),
            Encoding::Float => f32::from_bits(raw).into(),
        };
    }
    if format == Unorm8x4Bgra {
        value.swap(0, 2);
    }
    value
}

/// Attributes, as bytes, in which each component meets each edge of its range while its
/// neighbours hold something else.
pub fn edge_values(format: VertexFormat) -> Vec<Vec<u8>> {
    let (encoding, widths) = layout(format);
    let attribute = |index: usize| {
        let packed = widths.iter().enumerate().rev().fold(0u128, |packed, (component, &width)| {
            let edge = edges(encoding, width)[(index + 5 * component) % EDGE_VALUE_COUNT];
            packed << width | u128::from(edge)
        });
        packed.to_le_bytes()[..format.size() as usize].to_vec()
    };
    (0..EDGE_VALUE_COUNT).map(attribute).collect()
}

fn edges(encoding: Encoding, width: u32) -> [u32; EDGE_VALUE_COUNT] {
    if encoding == Encoding::Float {
        let common = [0.0, -0.0, 1.0, -2.5, 0.1, 65504.0, f32::INFINITY, f32::NAN];
        let [a, b, c, d, e, f, g, h] = common.map(|value| match width {
            16 => f16::from_f32(value).to_bits().into(),
            _ => value.to_bits(),
        });
        // The least subnormal, the least normal, the lowest finite value and minus infinity.
        return match width {
            16 => [a, b, c, d, e, f, g, h, 1, 0x400, 0xfbff, 0xfc00],
            _ => [a, b, c, d, e, f, g, h, 1, 0x80_0000, 0xff7f_ffff, 0xff80_0000],
        };
    }
    let (ones, sign) = (u32::MAX >> (32 - width), 1 << (width - 1));
    let (odd, even, mixed) = (0x5555_5555, 0xaaaa_aaaa, 0x1234_5678);
    [0, 1, 2, sign - 1, sign, sign + 1, ones - 1, ones, odd, even, mixed, !mixed]
        .map(|bits| bits & ones)
}

/// The component type of a shader's input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    F32,
    F16,
    I32,
    U32,
}

/// The type of a shader's input. It displays as WGSL.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    pub scalar: Scalar,
    /// 1 to 4 components.
    pub width: usize,
}

/// Every type of input that `format` may feed.
pub fn inputs(format: VertexFormat) -> Vec<Input> {
    let scalars: &[Scalar] = match layout(format).0 {
        Encoding::Uint => &[Scalar::U32],
        Encoding::Sint => &[Scalar::I32],
        Encoding::Unorm | Encoding::Snorm | Encoding::Float => &[Scalar::F32, Scalar::F16],
    };
    scalars.iter().flat_map(|&scalar| (1..=4).map(move |width| Input { scalar, width })).collect()
}

impl fmt::Display for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = format!("{:?}", self.scalar).to_lowercase();
        match self.width {
            1 => write!(formatter, "{scalar}"),
            width => write!(formatter, "vec{width}<{scalar}>"),
        }
    }
}

impl Input {
    /// WGSL for a `vec4u` with the bits of the input called `name`, an `f16` widened to `f32`.
    pub fn bits_in_wgsl(self, name: &str) -> String {
        let widened = Input { scalar: Scalar::F32, ..self };
        let (scalar, value) = match self.scalar {
            Scalar::F32 => ("f32", name.to_owned()),
            Scalar::F16 => ("f32", format!("{widened}({name})")),
            Scalar::I32 => ("i32", name.to_owned()),
            Scalar::U32 => ("u32", name.to_owned()),
        };
        format!("bitcast<vec4u>(vec4<{scalar}>({value}{}))", ", 0".repeat(4 - self.width))
    }

    /// Whether `seen`, made by [`Self::bits_in_wgsl`], is `expected` of a `format`.
    ///
    /// A value that has to be rounded may be off by one unit in the last place.
    pub fn matches(self, format: VertexFormat, expected: [f64; 4], seen: [u32; 4]) -> bool {
        let normalized = matches!(layout(format).0, Encoding::Unorm | Encoding::Snorm);
        expected.into_iter().zip(seen).take(self.width).all(|(expected, seen)| {
            let float = f32::from_bits(seen);
            match self.scalar {
                Scalar::U32 => f64::from(seen) == expected,
                Scalar::I32 => f64::from(seen as i32) == expected,
                Scalar::F32 | Scalar::F16 if expected.is_nan() => float.is_nan(),
                Scalar::F32 => {
                    let rounded = normalized && expected.fract() != 0.0;
                    seen.abs_diff((expected as f32).to_bits()) <= u32::from(rounded)
                }
                Scalar::F16 => {
                    let nearest = f16::from_f64(expected);
                    let rounded = nearest.to_f64() != expected;
                    f16::from_f32(float).to_bits().abs_diff(nearest.to_bits()) <= u16::from(rounded)
                }
            }
        })
    }
}

/// Where `element` is read from, in a buffer of `size` bytes: its own place, or that of the last
/// element whose first `extent` bytes are there. `None` if there is no such element.
pub fn start_of(element: u32, stride: u64, extent: u64, size: u64) -> Option<u64> {
    let starts = (0..=u64::from(element)).map(|each| each * stride);
    let distinct = if stride == 0 { 1 } else { usize::MAX };
    starts.take(distinct).take_while(|start| start + extent <= size).last()
}
