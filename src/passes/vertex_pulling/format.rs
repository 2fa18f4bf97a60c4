//! Vertex formats as data, and decoding an attribute's components from a vertex's words.

use naga::{FastHashMap, MathFunction, Scalar, ScalarKind, TypeInner};
use wgpu_types::VertexFormat;

use crate::ir::{Builder, Value};

/// How a component's bits become a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Uint,
    Sint,
    Unorm,
    Snorm,
    Float,
}

/// How the components are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Packing {
    /// In order, each of this many bits.
    Even(u32),
    /// Four bytes, with the first and third swapped.
    Bgra,
    /// Three of ten bits, and one of two.
    Rgb10A2,
}

/// A vertex format that can be pulled.
#[derive(Clone, Copy, Debug)]
pub(super) struct Format {
    encoding: Encoding,
    packing: Packing,
    pub(super) components: u32,
}

impl Format {
    /// `None` for the 64-bit formats.
    pub(super) fn of(format: VertexFormat) -> Option<Self> {
        use {Encoding::*, Packing::*, VertexFormat as F};
        let (encoding, packing) = match format {
            F::Uint8 | F::Uint8x2 | F::Uint8x4 => (Uint, Even(8)),
            F::Sint8 | F::Sint8x2 | F::Sint8x4 => (Sint, Even(8)),
            F::Unorm8 | F::Unorm8x2 | F::Unorm8x4 => (Unorm, Even(8)),
            F::Snorm8 | F::Snorm8x2 | F::Snorm8x4 => (Snorm, Even(8)),
            F::Uint16 | F::Uint16x2 | F::Uint16x4 => (Uint, Even(16)),
            F::Sint16 | F::Sint16x2 | F::Sint16x4 => (Sint, Even(16)),
            F::Unorm16 | F::Unorm16x2 | F::Unorm16x4 => (Unorm, Even(16)),
            F::Snorm16 | F::Snorm16x2 | F::Snorm16x4 => (Snorm, Even(16)),
            F::Float16 | F::Float16x2 | F::Float16x4 => (Float, Even(16)),
            F::Uint32 | F::Uint32x2 | F::Uint32x3 | F::Uint32x4 => (Uint, Even(32)),
            F::Sint32 | F::Sint32x2 | F::Sint32x3 | F::Sint32x4 => (Sint, Even(32)),
            F::Float32 | F::Float32x2 | F::Float32x3 | F::Float32x4 => (Float, Even(32)),
            F::Unorm8x4Bgra => (Unorm, Bgra),
            F::Unorm10_10_10_2 => (Unorm, Rgb10A2),
            F::Snorm10_10_10_2 => (Snorm, Rgb10A2),
            F::Float64 | F::Float64x2 | F::Float64x3 | F::Float64x4 => return None,
        };
        let components = match packing {
            Even(bits) => format.size() as u32 * 8 / bits,
            Bgra | Rgb10A2 => 4,
        };
        Some(Self { encoding, packing, components })
    }

    /// The kind of number that a shader reads it as.
    pub(super) fn kind(self) -> ScalarKind {
        match self.encoding {
            Encoding::Uint => ScalarKind::Uint,
            Encoding::Sint => ScalarKind::Sint,
            Encoding::Unorm | Encoding::Snorm | Encoding::Float => ScalarKind::Float,
        }
    }

    /// The first bit of a component, from the start of the attribute, and its number of bits.
    fn bits(self, component: u32) -> (u32, u32) {
        match (self.packing, component) {
            (Packing::Even(bits), _) => (component * bits, bits),
            (Packing::Bgra, 0..=2) => ((2 - component) * 8, 8),
            (Packing::Bgra, _) => (24, 8),
            (Packing::Rgb10A2, 0..=2) => (component * 10, 10),
            (Packing::Rgb10A2, _) => (30, 2),
        }
    }
}

/// The kind of number that a shader reads `format` as.
pub fn format_kind(format: VertexFormat) -> ScalarKind {
    Format::of(format).map_or(ScalarKind::Float, Format::kind)
}

/// WebGPU's name for `format`.
pub fn format_name(format: VertexFormat) -> String {
    format!("{format:?}").replace('_', "-").replace("Bgra", "-bgra").to_lowercase()
}

/// Decodes the attributes of one vertex, loading and unpacking each of its words once.
pub(super) struct Decoder<L> {
    load_word: L,
    words: FastHashMap<u32, Value>,
    unpacked: FastHashMap<(u32, MathFunction), Value>,
}

impl<L: FnMut(u32) -> Value> Decoder<L> {
    /// `load_word` returns the vertex's word of that index.
    pub(super) fn new(load_word: L) -> Self {
        Self { load_word, words: FastHashMap::default(), unpacked: FastHashMap::default() }
    }

    /// One component of the attribute that starts at byte `offset`, as an `f32`, `i32` or `u32`.
    pub(super) fn component(
        &mut self,
        b: &Builder<'_>,
        format: Format,
        offset: u32,
        component: u32,
    ) -> Value {
        use {Encoding::*, MathFunction as M};

        // WebGPU's alignment rule keeps every component inside one word.
        let (start, width) = format.bits(component);
        let (index, shift) = ((offset * 8 + start) / 32, (offset * 8 + start) % 32);
        let word = *self.words.entry(index).or_insert_with(|| (self.load_word)(index));

        let mut unpack = |function| {
            let all = *self
                .unpacked
                .entry((index, function))
                .or_insert_with(|| b.math(function, word, &[]));
            b.field(all, shift / width)
        };
        match (format.encoding, width) {
            (Uint, _) => unsigned_bits(b, word, shift, width),
            (Sint, _) => signed_bits(b, word, shift, width),
            (Float, 16) => unpack(M::Unpack2x16float),
            (Float, _) => b.bitcast(word, TypeInner::Scalar(Scalar::F32)),
            (Unorm, 8) => unpack(M::Unpack4x8unorm),
            (Snorm, 8) => unpack(M::Unpack4x8snorm),
            (Unorm, 16) => unpack(M::Unpack2x16unorm),
            (Snorm, 16) => unpack(M::Unpack2x16snorm),
            (Unorm, _) => {
                b.divide(b.to_f32(unsigned_bits(b, word, shift, width)), largest(width) as f32)
            }
            // The most negative number is one step below -1, and also means -1.
            (Snorm, _) => {
                let number = b.to_f32(signed_bits(b, word, shift, width));
                b.max(b.divide(number, largest(width - 1) as f32), -1.0)
            }
        }
    }
}

/// The largest unsigned number of `width` bits.
fn largest(width: u32) -> u32 {
    u32::MAX >> (32 - width)
}

fn unsigned_bits(b: &Builder<'_>, word: Value, shift: u32, width: u32) -> Value {
    let shifted = if shift == 0 { word } else { b.shift_right(word, shift) };
    if shift + width == 32 { shifted } else { b.and(shifted, largest(width)) }
}

/// Moves the field's sign to the top of the word, so that shifting it back down extends it.
fn signed_bits(b: &Builder<'_>, word: Value, shift: u32, width: u32) -> Value {
    let at_top = if shift + width == 32 { word } else { b.shift_left(word, 32 - shift - width) };
    let signed = b.bitcast(at_top, TypeInner::Scalar(Scalar::I32));
    if width == 32 { signed } else { b.shift_right(signed, 32 - width) }
}
