//! How the values that one stage passes to the next lie in the scratch buffer.

use naga::{Scalar, ScalarKind, TypeInner};

use super::library::Library;
use crate::{
    Error, ErrorKind, Result,
    ir::{Builder, Value},
    stage::{Leaf, LeafType, Port},
};

/// The values that a stage reads, with one word for each number.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    fields: Vec<Field>,
    pub(super) words: u32,
}

#[derive(Clone, Debug)]
struct Field {
    /// As it is read.
    leaf: Leaf,
    /// As it is written. A builtin that nothing writes is zero.
    written: Option<LeafType>,
    offset: u32,
}

/// One end of a [`Record`].
pub(super) struct End<'a> {
    /// For errors: "the control stage `main`".
    pub(super) stage: &'a str,
    pub(super) leaves: Vec<&'a Leaf>,
}

impl Record {
    /// Lays out what `reader` reads. As in Vulkan, it may read fewer components than are written.
    pub(super) fn between(writer: &End<'_>, reader: &End<'_>) -> Result<Self> {
        let mut record = Self::default();
        for &leaf in &reader.leaves {
            let (port, (from, to)) = (leaf.port(), (writer.stage, reader.stage));
            let error = |kind, message: String| {
                Err(Error::new(kind, message).label(leaf.place(), "read here"))
            };
            let written = writer.leaves.iter().find(|each| each.port() == port).map(|each| each.ty);
            match written {
                _ if leaf.ty.scalar.width == 8 => {
                    return error(
                        ErrorKind::Unsupported,
                        format!(
                            "`{port}` of {to} has 64-bit numbers, which cannot pass between emulated stages"
                        ),
                    );
                }
                None if leaf.location().is_some() => {
                    return error(
                        ErrorKind::Interface,
                        format!("{to} reads `{port}`, which {from} does not write"),
                    );
                }
                Some(ty)
                    if ty.scalar != leaf.ty.scalar || ty.components() < leaf.ty.components() =>
                {
                    return error(
                        ErrorKind::Interface,
                        format!(
                            "{from} writes `{port}` as `{ty}`, and {to} reads it as `{}`",
                            leaf.ty
                        ),
                    );
                }
                _ => {}
            }
            record.fields.push(Field { leaf: leaf.clone(), written, offset: record.words });
            record.words += words_of(leaf.ty);
        }
        Ok(record)
    }

    pub(super) fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.fields.iter().map(|field| &field.leaf)
    }

    /// Stores at `address` the values that `output` gives.
    pub(super) fn store(
        &self,
        b: &Builder<'_>,
        library: &Library,
        address: Value,
        output: impl Fn(Port) -> Option<Value>,
    ) {
        for Field { leaf, written, offset } in &self.fields {
            let numbers = numbers(b, written.zip(output(leaf.port())), leaf.ty);
            for (word, number) in (*offset..).zip(numbers) {
                b.store(library.word(b, address, word), to_word(b, number, leaf.ty.scalar));
            }
        }
    }

    /// The value of `leaf` in the record at `address`.
    pub(super) fn load(
        &self,
        b: &Builder<'_>,
        library: &Library,
        address: Value,
        leaf: &Leaf,
    ) -> Value {
        let Some(field) = self.fields.iter().find(|field| field.leaf.port() == leaf.port()) else {
            return convert(b, None, leaf.ty);
        };
        let words = field.offset..field.offset + words_of(leaf.ty);
        let load = |word| from_word(b, b.load(library.word(b, address, word)), leaf.ty.scalar);
        compose(b, &words.map(load).collect::<Vec<_>>(), leaf.ty)
    }
}

/// What a stage reads as a `wanted` if the one before has `written` a value, or nothing.
pub(super) fn convert(
    b: &Builder<'_>,
    written: Option<(LeafType, Value)>,
    wanted: LeafType,
) -> Value {
    match written {
        Some((ty, value)) if ty == wanted => value,
        _ => compose(b, &numbers(b, written, wanted), wanted),
    }
}

fn words_of(ty: LeafType) -> u32 {
    ty.components() * ty.length.map_or(1, u32::from)
}

/// The numbers of a `wanted`, from what is `written`. Those that it lacks are zero.
fn numbers(b: &Builder<'_>, written: Option<(LeafType, Value)>, wanted: LeafType) -> Vec<Value> {
    let number = |index: u32| {
        let (ty, mut value) = written?;
        let (element, component) = (index / wanted.components(), index % wanted.components());
        if let Some(length) = ty.length {
            value = (element < length.get()).then(|| b.field(value, element))?;
        }
        Some(ty.size.map_or(value, |_| b.field(value, component)))
    };
    let zero = || b.zero(b.ty(TypeInner::Scalar(wanted.scalar)));
    (0..words_of(wanted)).map(|index| number(index).unwrap_or_else(zero)).collect()
}

fn compose(b: &Builder<'_>, numbers: &[Value], ty: LeafType) -> Value {
    let elements = numbers.chunks(ty.components() as usize);
    let elements: Vec<_> = elements.map(|each| b.vector(ty.scalar, each.to_vec())).collect();
    match elements[..] {
        [only] if ty.length.is_none() => only,
        _ => b.compose(b.with_module(|module| ty.intern(module)), elements),
    }
}

fn to_word(b: &Builder<'_>, number: Value, scalar: Scalar) -> Value {
    let wide = b.convert(number, Scalar { width: 4, ..scalar });
    if scalar.kind == ScalarKind::Uint {
        wide
    } else {
        b.bitcast(wide, TypeInner::Scalar(Scalar::U32))
    }
}

fn from_word(b: &Builder<'_>, word: Value, scalar: Scalar) -> Value {
    let wide = Scalar { width: 4, ..scalar };
    let number = if wide == Scalar::U32 { word } else { b.bitcast(word, TypeInner::Scalar(wide)) };
    b.convert(number, scalar)
}
