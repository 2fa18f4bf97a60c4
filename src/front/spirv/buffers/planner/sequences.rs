//! Vectors, matrices and arrays.

use std::rc::Rc;

use rspirv::spirv::{Decoration, Op, StorageClass};

use super::{MAX_BYTES, Placement, Planner, UNIFORM_ALIGNMENT, declare_struct};
use crate::{
    Result,
    front::spirv::{
        binary::{Atomics, Binary, Id, NO_ID, Numeric, Type},
        buffers::layout::{Field, Form, Layout, flattened},
        errors::{malformed, too_large, unsupported},
    },
};

impl Planner {
    pub(super) fn of_numeric(
        &mut self,
        binary: &mut Binary,
        ty: Id,
        numeric: Numeric,
        placement: Placement,
    ) -> Result<Layout> {
        if placement.class == StorageClass::PushConstant
            && numeric.is_integer()
            && numeric.bits == 16
        {
            return Err(unsupported("a 16-bit integer in push constants")
                .note("pack two of them into a 32-bit integer"));
        }
        let width = numeric.bits / 8;
        let alignment = width * numeric.count.next_power_of_two();
        let may_be_atomic = placement.atomics == Some(Atomics::InVectors) && numeric.count > 1;
        if alignment <= placement.alignment && !may_be_atomic {
            return Ok(Layout::single(ty, ty, Form::Plain, width * numeric.count, alignment));
        }
        if numeric.count == 1 {
            return Err(malformed("a number in a buffer is misaligned"));
        }
        let scalar = binary.numeric_type(numeric.with_count(1));
        self.of_sequence(binary, ty, scalar, Some(numeric.count), Some(width), placement)
    }

    pub(super) fn of_matrix(
        &mut self,
        binary: &mut Binary,
        ty: Id,
        column: Id,
        columns: u32,
        placement: Placement,
    ) -> Result<Layout> {
        if !placement.row_major {
            return self.of_sequence(
                binary,
                ty,
                column,
                Some(columns),
                placement.matrix_stride,
                placement,
            );
        }
        let column = binary.numeric(column)?;
        let row = binary.numeric_type(column.with_count(columns));
        let transposed = binary.intern(Op::TypeMatrix, NO_ID, &[row, column.count]);
        let rows = self.of(binary, transposed, Placement { row_major: false, ..placement })?;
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
    pub(super) fn of_sequence(
        &mut self,
        binary: &mut Binary,
        ty: Id,
        element_type: Id,
        length: Option<u32>,
        stride: Option<u32>,
        placement: Placement,
    ) -> Result<Layout> {
        let stride = stride.filter(|&stride| stride > 0);
        let stride =
            stride.ok_or_else(|| malformed("an array or matrix in a buffer has no stride"))?;
        let size = stride.checked_mul(length.unwrap_or(1)).filter(|&size| size <= MAX_BYTES);
        let size = size.ok_or_else(|| too_large("bytes in one buffer type", MAX_BYTES as usize))?;
        let element_placement = placement.after(stride, stride);
        let element = self.of(binary, element_type, element_placement)?;
        let is_dense = !element.is_flattened() && element.stride() == stride;

        let may_be_array = match placement.class {
            StorageClass::PushConstant => false,
            StorageClass::Uniform => {
                placement.allows_aggregate(size) && stride.is_multiple_of(UNIFORM_ALIGNMENT)
            }
            _ => true,
        };
        let (may_be_plain, is_array) = match binary.ty(ty)? {
            Type::Matrix { .. } => (size <= placement.room, false),
            Type::Array { .. } => (may_be_array && placement.atomics.is_none(), true),
            _ => (false, false),
        };
        if may_be_plain && is_dense && element.is_plain() {
            return Ok(Layout::single(ty, ty, Form::Plain, size, element.alignment));
        }
        // Only a storage buffer's parts are written one by one, so only they need a pointer.
        if !may_be_array || !is_array && placement.class == StorageClass::Uniform {
            let parts = (0..binary.part_count(ty)?)
                .map(|index| (index.to_string(), index * stride, Rc::clone(&element)));
            return flattened(ty, parts.collect());
        }

        let (element, stored_element) = if is_dense {
            let stored = element.stored_type()?;
            (element, stored)
        } else {
            let element =
                self.of(binary, element_type, Placement { flattened: true, ..element_placement })?;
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
}
