//! Structs.

use rspirv::spirv::Decoration;

use super::{Planner, Site, declare_struct};
use crate::{
    Result,
    front::spirv::{
        binary::{Binary, Id, Target},
        buffers::layout::{Form, Layout, spread},
        refusal::{malformed, unsupported},
    },
};

impl Planner {
    pub(super) fn of_struct(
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
            && site.atomics.is_none();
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
