//! Structs.

use rspirv::spirv::Decoration;

use super::{Placement, Planner, declare_struct};
use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Id, Target},
        buffers::layout::{Form, Layout, flattened},
        errors::{malformed, unsupported},
    },
};

impl Planner {
    pub(super) fn of_struct(
        &mut self,
        binary: &mut Binary,
        ty: Id,
        members: &[Id],
        placement: Placement,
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
            let room = next.copied().unwrap_or(placement.room).saturating_sub(offset);
            let target = Target::Member(ty, index);
            let member_placement = Placement {
                matrix_stride: binary.decoration(target, Decoration::MatrixStride),
                row_major: binary.has(target, Decoration::RowMajor),
                ..placement.after(offset, room)
            };
            let layout = self.of(binary, member, member_placement)?;
            let name = binary.name(target).map_or_else(|| format!("member_{index}"), str::to_owned);
            if layout.size > room {
                let block = binary.describe(ty);
                return Err(unsupported(format!(
                    "`{name}` of {block}, which overlaps the next member,"
                )));
            }
            parts.push((name, offset, layout));
        }

        let is_plain = parts.iter().all(|(.., part)| part.is_plain())
            && offsets == ascending
            && placement.atomics.is_none();
        let flattened = flattened(ty, parts)?;
        let size = flattened.stride();
        if flattened.fields.is_empty()
            || placement.flattened
            || size > placement.room
            || !placement.allows_aggregate(size)
        {
            return Ok(flattened);
        }
        let Layout { form: Form::Flattened(parts), fields, alignment, .. } = flattened else {
            return Ok(flattened);
        };
        if is_plain {
            return Ok(Layout::single(ty, ty, Form::Plain, size, alignment));
        }
        let stored = declare_struct(binary, &fields);
        binary.copy_name(ty, stored);
        Ok(Layout::single(ty, stored, Form::Struct(parts), size, alignment))
    }
}
