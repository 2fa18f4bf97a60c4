//! Choosing types that have a buffer's bytes by WGSL's layout rules.
//!
//! | In the buffer | Stored as |
//! |---|---|
//! | a row-major matrix | its transpose |
//! | an array with a wide stride | an array of padded structs |
//! | a vector or matrix that is misaligned or has an odd stride | an array of its parts |
//! | any such thing where arrays or structs have rules that it breaks | one member for each part |
//!
//! Uniform buffers align arrays and structs to 16 bytes, and naga allows no array in push constants.

mod sequences;
mod structs;

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use rspirv::spirv::{Decoration, Op, StorageClass};

use super::layout::{Field, Form, Layout, MAX_FIELDS};
use crate::{
    Result,
    front::spirv::{
        binary::{Atomics, Binary, Id, Kind, NO_ID, Target, Type},
        errors::{malformed, too_large},
    },
};

const UNIFORM_ALIGNMENT: u32 = 16;
const LARGEST_ALIGNMENT: u32 = 32;
const MAX_BYTES: u32 = 1 << 30;

/// The position of a value in a buffer, and the layout rules that apply there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Placement {
    class: StorageClass,
    /// What every address of it is a multiple of.
    alignment: u32,
    /// The bytes up to whatever comes next.
    room: u32,
    matrix_stride: Option<u32>,
    row_major: bool,
    /// Whether a struct is to be [`Form::Flattened`] in any case.
    flattened: bool,
    /// Atomics change the type of their member, so such a buffer shares no type with values.
    atomics: Option<Atomics>,
}

#[derive(Default)]
pub(super) struct Planner {
    known: HashMap<(Id, Placement), Rc<Layout>>,
    /// The types whose offsets and strides the reader is to see.
    stored_types: HashSet<Id>,
}

impl Placement {
    /// The placement `offset` bytes further on, or any multiple of that.
    fn after(self, offset: u32, room: u32) -> Self {
        let alignment = 1 << (self.alignment | offset).trailing_zeros();
        Self { alignment, room, flattened: false, ..self }
    }

    /// Whether the address space allows an array or struct of `size` bytes here.
    fn allows_aggregate(self, size: u32) -> bool {
        self.class != StorageClass::Uniform
            || self.alignment >= UNIFORM_ALIGNMENT
                && size.next_multiple_of(UNIFORM_ALIGNMENT) <= self.room
    }
}

/// The reader rejects a runtime-sized array of uniform buffers, so it gets one element for now.
pub(super) fn of_binding_array(
    binary: &mut Binary,
    ty: Id,
    element: Rc<Layout>,
) -> Result<Rc<Layout>> {
    let stored = binary.array_type(element.stored_type()?, Some(1));
    Ok(Rc::new(Layout::single(ty, stored, Form::Array { element, padded: false }, 0, 1)))
}

impl Planner {
    pub fn of_block(
        &mut self,
        binary: &mut Binary,
        block: Id,
        class: StorageClass,
        atomics: Option<Atomics>,
    ) -> Result<Rc<Layout>> {
        let placement = Placement {
            class,
            alignment: LARGEST_ALIGNMENT,
            room: MAX_BYTES,
            matrix_stride: None,
            row_major: false,
            flattened: false,
            atomics,
        };
        self.of(binary, block, placement)
    }

    /// Makes the other types plain value types, which naga lays out itself.
    pub fn forget_other_offsets(&self, binary: &mut Binary) {
        for (&(Target::Id(ty) | Target::Member(ty, _)), decorations) in &mut binary.decorations {
            if !self.stored_types.contains(&ty) {
                decorations.retain(|each, _| {
                    !matches!(each, Decoration::Offset | Decoration::ArrayStride)
                });
            }
        }
    }

    fn of(&mut self, binary: &mut Binary, ty: Id, placement: Placement) -> Result<Rc<Layout>> {
        if let Some(known) = self.known.get(&(ty, placement)) {
            return Ok(Rc::clone(known));
        }
        if self.known.len() > MAX_FIELDS * 16 {
            return Err(too_large("distinct member layouts in buffers", MAX_FIELDS * 16));
        }
        let layout = match binary.ty(ty)? {
            Type::Numeric(numeric) if numeric.kind != Kind::Bool => {
                self.of_numeric(binary, ty, numeric, placement)?
            }
            Type::Matrix { column, columns } => {
                self.of_matrix(binary, ty, column, columns, placement)?
            }
            Type::Array { element, length } => {
                let stride = binary.decoration(ty, Decoration::ArrayStride);
                self.of_sequence(binary, ty, element, length, stride, placement)?
            }
            Type::Struct(members) => self.of_struct(binary, ty, &members, placement)?,
            _ => {
                return Err(malformed(format!(
                    "a buffer holds the type %{ty}, which has no memory layout"
                )));
            }
        };
        if !layout.is_flattened() {
            self.stored_types.insert(layout.stored_type()?);
        }
        Ok(Rc::clone(self.known.entry((ty, placement)).or_insert(Rc::new(layout))))
    }
}

fn declare_struct(binary: &mut Binary, fields: &[Field]) -> Id {
    let members: Vec<Id> = fields.iter().map(|field| field.ty).collect();
    let ty = binary.declare(Op::TypeStruct, NO_ID, &members);
    for (index, field) in (0..).zip(fields) {
        let name = match field.name.chars().next() {
            Some(first) if first.is_ascii_digit() => format!("part_{}", field.name),
            Some(_) => field.name.clone(),
            None => "value".to_owned(),
        };
        binary.names.insert(Target::Member(ty, index), name);
        binary.decorate(Target::Member(ty, index), Decoration::Offset, field.offset);
    }
    ty
}
