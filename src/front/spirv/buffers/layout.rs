//! Types that have a buffer's bytes by WGSL's layout rules.
//!
//! | In the buffer | Stored as |
//! |---|---|
//! | a row-major matrix | its transpose |
//! | an array with a wide stride | an array of padded structs |
//! | a vector or matrix that is misaligned or has an odd stride | an array of its parts |
//! | any such thing where arrays or structs have rules that it breaks | one member for each part |
//!
//! Uniform buffers align arrays and structs to 16 bytes, and naga allows no array in push constants.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use rspirv::spirv::{Decoration, Op, StorageClass};

use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Id, Kind, NO_ID, Numeric, Target, Type},
        refusal::{malformed, too_large, unsupported},
    },
};

const UNIFORM_ALIGNMENT: u32 = 16;
const LARGEST_ALIGNMENT: u32 = 32;
const MOST_BYTES: u32 = 1 << 30;
const MOST_FIELDS: usize = 4096;

/// How a value is stored.
pub(super) struct Layout {
    /// The type that the shader's code knows it by.
    pub ty: Id,
    pub form: Form,
    /// The members that it adds to the struct around it. All but [`Form::Spread`] add one.
    fields: Vec<Field>,
    size: u32,
    alignment: u32,
}

pub(super) enum Form {
    /// As it is.
    Plain,
    /// As its transpose.
    Transposed(Rc<Layout>),
    /// As an array, whose elements may each be the members of a padded struct.
    Array { element: Rc<Layout>, padded: bool },
    /// As a struct.
    Struct(Vec<Part>),
    /// As members of the struct around it.
    Spread(Vec<Part>),
}

/// A component, column, element or member.
pub(super) struct Part {
    pub first_field: u32,
    pub layout: Rc<Layout>,
}

#[derive(Clone)]
struct Field {
    name: String,
    ty: Id,
    offset: u32,
}

/// Where a value lies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Site {
    class: StorageClass,
    /// What every address of it is a multiple of.
    alignment: u32,
    /// The bytes up to whatever comes next.
    room: u32,
    matrix_stride: Option<u32>,
    row_major: bool,
    /// Whether a struct is to be [`Form::Spread`] in any case.
    spread: bool,
    /// Atomics change the type of their member, so such a buffer shares no type with values.
    has_atomics: bool,
}

#[derive(Default)]
pub(super) struct Layouts {
    known: HashMap<(Id, Site), Rc<Layout>>,
    /// The types whose offsets and strides the reader is to see.
    stored_types: HashSet<Id>,
}

impl Layout {
    fn single(ty: Id, stored: Id, form: Form, size: u32, alignment: u32) -> Self {
        Self {
            ty,
            form,
            fields: vec![Field { name: String::new(), ty: stored, offset: 0 }],
            size,
            alignment,
        }
    }

    pub fn stored_type(&self) -> Result<Id> {
        let field = self.fields.first().filter(|_| !self.is_spread());
        field.map(|field| field.ty).ok_or_else(|| malformed("a buffer is not a block"))
    }

    fn is_plain(&self) -> bool {
        matches!(self.form, Form::Plain)
    }

    fn is_spread(&self) -> bool {
        match &self.form {
            Form::Transposed(rows) => rows.is_spread(),
            form => matches!(form, Form::Spread(_)),
        }
    }

    /// The stride that WGSL gives an array of this.
    fn stride(&self) -> u32 {
        self.size.next_multiple_of(self.alignment)
    }
}

impl Site {
    /// The site `offset` bytes further on, or any multiple of that.
    fn after(self, offset: u32, room: u32) -> Self {
        let alignment = 1 << (self.alignment | offset).trailing_zeros();
        Self { alignment, room, spread: false, ..self }
    }

    /// Whether the address space allows an array or struct of `size` bytes here.
    fn allows_aggregate(self, size: u32) -> bool {
        self.class != StorageClass::Uniform
            || self.alignment >= UNIFORM_ALIGNMENT
                && size.next_multiple_of(UNIFORM_ALIGNMENT) <= self.room
    }
}

/// The reader refuses a runtime-sized array of uniform buffers, so it gets one element for now.
pub(super) fn of_binding_array(
    binary: &mut Binary,
    ty: Id,
    element: Rc<Layout>,
) -> Result<Rc<Layout>> {
    let stored = binary.array_type(element.stored_type()?, Some(1));
    Ok(Rc::new(Layout::single(ty, stored, Form::Array { element, padded: false }, 0, 1)))
}

impl Layouts {
    pub fn of_block(
        &mut self,
        binary: &mut Binary,
        block: Id,
        class: StorageClass,
        has_atomics: bool,
    ) -> Result<Rc<Layout>> {
        let site = Site {
            class,
            alignment: LARGEST_ALIGNMENT,
            room: MOST_BYTES,
            matrix_stride: None,
            row_major: false,
            spread: false,
            has_atomics,
        };
        self.of(binary, block, site)
    }

    /// Makes the other types those of mere values, which naga lays out as it likes.
    pub fn forget_other_offsets(&self, binary: &mut Binary) {
        for (&(Target::Id(ty) | Target::Member(ty, _)), decorations) in &mut binary.decorations {
            if !self.stored_types.contains(&ty) {
                decorations.retain(|each, _| {
                    !matches!(each, Decoration::Offset | Decoration::ArrayStride)
                });
            }
        }
    }

    fn of(&mut self, binary: &mut Binary, ty: Id, site: Site) -> Result<Rc<Layout>> {
        if let Some(known) = self.known.get(&(ty, site)) {
            return Ok(Rc::clone(known));
        }
        if self.known.len() > MOST_FIELDS * 16 {
            return Err(too_large("different places in buffers", MOST_FIELDS * 16));
        }
        let layout = match binary.ty(ty)? {
            Type::Numeric(numeric) if numeric.kind != Kind::Bool => {
                self.of_numeric(binary, ty, numeric, site)?
            }
            Type::Matrix { column, columns } => {
                self.of_matrix(binary, ty, column, columns, site)?
            }
            Type::Array { element, length } => {
                let stride = binary.decoration(ty, Decoration::ArrayStride);
                self.of_sequence(binary, ty, element, length, stride, site)?
            }
            Type::Struct(members) => self.of_struct(binary, ty, &members, site)?,
            _ => {
                return Err(malformed(format!(
                    "a buffer holds the type %{ty}, which has no bytes"
                )));
            }
        };
        if !layout.is_spread() {
            self.stored_types.insert(layout.stored_type()?);
        }
        Ok(Rc::clone(self.known.entry((ty, site)).or_insert(Rc::new(layout))))
    }

    fn of_numeric(
        &mut self,
        binary: &mut Binary,
        ty: Id,
        numeric: Numeric,
        site: Site,
    ) -> Result<Layout> {
        let width = numeric.bits / 8;
        let alignment = width * numeric.count.next_power_of_two();
        let may_be_atomic = site.has_atomics && numeric.is_integer() && numeric.count > 1;
        if alignment <= site.alignment && !may_be_atomic {
            return Ok(Layout::single(ty, ty, Form::Plain, width * numeric.count, alignment));
        }
        if numeric.count == 1 {
            return Err(malformed("a number in a buffer is misaligned"));
        }
        let scalar = binary.numeric_type(numeric.with_count(1));
        self.of_sequence(binary, ty, scalar, Some(numeric.count), Some(width), site)
    }

    fn of_matrix(
        &mut self,
        binary: &mut Binary,
        ty: Id,
        column: Id,
        columns: u32,
        site: Site,
    ) -> Result<Layout> {
        if !site.row_major {
            return self.of_sequence(binary, ty, column, Some(columns), site.matrix_stride, site);
        }
        let column = binary.numeric(column)?;
        let row = binary.numeric_type(column.with_count(columns));
        let transposed = binary.intern(Op::TypeMatrix, NO_ID, &[row, column.count]);
        let rows = self.of(binary, transposed, Site { row_major: false, ..site })?;
        let Layout { size, alignment, .. } = *rows;
        Ok(Layout {
            ty,
            fields: rows.fields.clone(),
            form: Form::Transposed(rows),
            size,
            alignment,
        })
    }

    /// An array, a matrix, or a vector that cannot be stored as one.
    fn of_sequence(
        &mut self,
        binary: &mut Binary,
        ty: Id,
        element_type: Id,
        length: Option<u32>,
        stride: Option<u32>,
        site: Site,
    ) -> Result<Layout> {
        let stride = stride.filter(|&stride| stride > 0);
        let stride =
            stride.ok_or_else(|| malformed("an array or matrix in a buffer has no stride"))?;
        let size = stride.checked_mul(length.unwrap_or(1)).filter(|&size| size <= MOST_BYTES);
        let size =
            size.ok_or_else(|| too_large("bytes in one buffer type", MOST_BYTES as usize))?;
        let element_site = site.after(stride, stride);
        let element = self.of(binary, element_type, element_site)?;
        let is_dense = !element.is_spread() && element.stride() == stride;

        let may_be_array = match site.class {
            StorageClass::PushConstant => false,
            StorageClass::Uniform => {
                site.allows_aggregate(size) && stride.is_multiple_of(UNIFORM_ALIGNMENT)
            }
            _ => true,
        };
        let (may_be_plain, is_array) = match binary.ty(ty)? {
            Type::Matrix { .. } => (size <= site.room, false),
            Type::Array { .. } => (may_be_array && !site.has_atomics, true),
            _ => (false, false),
        };
        if may_be_plain && is_dense && element.is_plain() {
            return Ok(Layout::single(ty, ty, Form::Plain, size, element.alignment));
        }
        // Only a storage buffer's parts are written one by one, so only they need a pointer.
        if !may_be_array || !is_array && site.class == StorageClass::Uniform {
            let parts = (0..binary.part_count(ty)?)
                .map(|index| (index.to_string(), index * stride, Rc::clone(&element)));
            return spread(ty, parts.collect());
        }

        let (element, stored_element) = if is_dense {
            let stored = element.stored_type()?;
            (element, stored)
        } else {
            let element = self.of(binary, element_type, Site { spread: true, ..element_site })?;
            let stored = self.padded(binary, &element, stride)?;
            (element, stored)
        };
        let stored = binary.array_type(stored_element, length);
        binary.decorate(stored, Decoration::ArrayStride, stride);
        let alignment = element.alignment;
        Ok(Layout::single(ty, stored, Form::Array { element, padded: !is_dense }, size, alignment))
    }

    /// A struct of `stride` bytes that starts with the fields of `element`.
    fn padded(&mut self, binary: &mut Binary, element: &Layout, stride: u32) -> Result<Id> {
        let mut fields = element.fields.clone();
        if element.size > stride {
            return Err(malformed("the elements of an array overlap"));
        }
        if element.stride() < stride {
            let has_room_for_word = stride.is_multiple_of(4) && stride - element.size >= 4;
            let filler = if has_room_for_word {
                Numeric::UINT
            } else {
                Numeric { bits: 16, ..Numeric::FLOAT }
            };
            let (ty, offset) = (binary.numeric_type(filler), stride - filler.bits / 8);
            fields.push(Field { name: "padding".to_owned(), ty, offset });
        }
        let name = binary.name(element.ty).unwrap_or("Padded").to_owned();
        let ty = declare_struct(binary, &fields);
        binary.names.insert(ty.into(), name);
        self.stored_types.insert(ty);
        Ok(ty)
    }

    fn of_struct(
        &mut self,
        binary: &mut Binary,
        ty: Id,
        members: &[Id],
        site: Site,
    ) -> Result<Layout> {
        let offset_of = |index| binary.decoration(Target::Member(ty, index), Decoration::Offset);
        let offsets = (0..members.len() as u32).map(offset_of).collect::<Option<Vec<u32>>>();
        let offsets =
            offsets.ok_or_else(|| malformed(format!("{} has no offsets", binary.describe(ty))))?;
        let mut ascending = offsets.clone();
        ascending.sort_unstable();

        let mut parts = Vec::new();
        for ((index, &member), &offset) in (0..).zip(members).zip(&offsets) {
            let next = ascending.get(ascending.partition_point(|&other| other <= offset));
            let room = next.copied().unwrap_or(site.room).saturating_sub(offset);
            let target = Target::Member(ty, index);
            let member_site = Site {
                matrix_stride: binary.decoration(target, Decoration::MatrixStride),
                row_major: binary.has(target, Decoration::RowMajor),
                ..site.after(offset, room)
            };
            let layout = self.of(binary, member, member_site)?;
            let name = binary.name(target).map_or_else(|| format!("member_{index}"), str::to_owned);
            if layout.size > room {
                let block = binary.describe(ty);
                return Err(unsupported(format!(
                    "`{name}` of {block}, which reaches into what follows it,"
                )));
            }
            parts.push((name, offset, layout));
        }

        let is_plain = parts.iter().all(|(.., part)| part.is_plain())
            && offsets == ascending
            && !site.has_atomics;
        let spread = spread(ty, parts)?;
        let size = spread.stride();
        if site.spread || size > site.room || !site.allows_aggregate(size) {
            return Ok(spread);
        }
        let Layout { form: Form::Spread(parts), fields, alignment, .. } = spread else {
            return Ok(spread);
        };
        if is_plain {
            return Ok(Layout::single(ty, ty, Form::Plain, size, alignment));
        }
        let stored = declare_struct(binary, &fields);
        binary.copy_name(ty, stored);
        Ok(Layout::single(ty, stored, Form::Struct(parts), size, alignment))
    }
}

/// The layout whose fields are those of `parts` (name, offset, layout), by ascending offset.
fn spread(ty: Id, parts: Vec<(String, u32, Rc<Layout>)>) -> Result<Layout> {
    let mut by_offset: Vec<_> = parts.into_iter().enumerate().collect();
    by_offset.sort_by_key(|&(_, (_, offset, _))| offset);

    let (mut fields, mut placed, mut size, mut alignment) = (Vec::new(), Vec::new(), 0, 1);
    for (index, (name, offset, layout)) in by_offset {
        if fields.len() + layout.fields.len() > MOST_FIELDS {
            return Err(too_large("members in one struct of a buffer", MOST_FIELDS));
        }
        let first_field = fields.len() as u32;
        fields.extend(layout.fields.iter().map(|field| Field {
            name: if field.name.is_empty() {
                name.clone()
            } else {
                format!("{name}_{}", field.name)
            },
            ty: field.ty,
            offset: offset + field.offset,
        }));
        (size, alignment) = (offset + layout.size, alignment.max(layout.alignment));
        placed.push((index, Part { first_field, layout }));
    }
    placed.sort_by_key(|&(index, _)| index);
    let form = Form::Spread(placed.into_iter().map(|(_, part)| part).collect());
    Ok(Layout { ty, form, fields, size, alignment })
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
