//! Lays out one argument buffer for each group, the same for all stages of a pipeline.

use std::collections::BTreeMap;

use naga::ResourceBinding;

use super::{ArgumentBuffers, MslTarget, slots::BUFFER_SLOTS};
use crate::{
    Error, ErrorKind, Reflection, Result,
    reflection::{Argument, ArgumentBuffer, ArgumentKind, Resource, ResourceKind, Role, Slot},
    stage::has_interface,
};

/// The size of a `gpuAddress` or a `gpuResourceID`.
const BYTES_PER_ID: u32 = 8;

/// About the most textures that any of Apple's GPUs can reach from a stage.
const MAX_IDS: u32 = 1 << 20;

/// Gives the shader's own resources their ids, and each stage the argument buffers that hold them.
pub(super) fn plan(
    target: &MslTarget,
    address_space: ArgumentBuffers,
    reflection: &mut Reflection,
) -> Result<()> {
    if let Some(stage) = reflection.stages.iter().find(|each| !has_interface(each.stage)) {
        let message = format!("`{}` cannot have argument buffers", stage.name);
        return Err(Error::new(ErrorKind::Unsupported, message)
            .note("only vertex, fragment and compute stages can"));
    }
    let mut groups: BTreeMap<u32, BTreeMap<u32, Argument>> = BTreeMap::new();
    for resource in reflection.stages.iter().flat_map(|stage| &stage.resources) {
        let Some(kind) = kind_of(resource) else { continue };
        let Resource { group, binding, count, .. } = *resource;
        let new = Argument { binding, kind, id: 0, offset: 0, count };
        let member = groups.entry(group).or_default().entry(binding).or_insert(new);
        if member.kind != kind || member.count.is_some() != count.is_some() {
            return Err(error(group, binding, "is not the same kind of resource in all stages"));
        }
        // An array with no length has 0, and is longer than any.
        member.count =
            [member.count, count].into_iter().flatten().max_by_key(|n| n.wrapping_sub(1));
    }

    let mut buffers: Vec<ArgumentBuffer> = Vec::with_capacity(groups.len());
    let mut slots = BTreeMap::new();
    for (group, members) in groups {
        let slot = slot_of(target, group, &buffers)?;
        let members = number(target, group, members.into_values().collect())?;
        for &Argument { binding, id, offset, .. } in &members {
            slots.insert(
                ResourceBinding { group, binding },
                Slot::Argument { buffer: slot, id, offset },
            );
        }
        let size = members.last().map_or(0, end) * BYTES_PER_ID;
        buffers.push(ArgumentBuffer { group, slot, address_space, size, members });
    }

    for stage in &mut reflection.stages {
        for resource in stage.resources.iter_mut().filter(|each| kind_of(each).is_some()) {
            resource.slot = slots[&resource.resource_binding()];
        }
        let is_taken = |buffer: &&ArgumentBuffer| {
            stage.resources.iter().any(|each| each.group == buffer.group && kind_of(each).is_some())
        };
        let taken = buffers.iter().filter(is_taken).cloned().collect();
        stage.metal.get_or_insert_default().argument_buffers = taken;
    }
    Ok(())
}

/// What `resource` is in an argument buffer. What the passes add changes from draw to draw, and
/// keeps a slot of its own, as does an external texture.
fn kind_of(resource: &Resource) -> Option<ArgumentKind> {
    match resource.kind {
        _ if resource.role != Role::Shader => None,
        ResourceKind::UniformBuffer | ResourceKind::StorageBuffer(_) => Some(ArgumentKind::Buffer),
        ResourceKind::Texture
        | ResourceKind::StorageTexture(_)
        | ResourceKind::TexelBuffer
        | ResourceKind::StorageTexelBuffer(_) => Some(ArgumentKind::Texture),
        ResourceKind::Sampler => Some(ArgumentKind::Sampler),
        ResourceKind::AccelerationStructure => Some(ArgumentKind::AccelerationStructure),
        ResourceKind::ExternalTexture => None,
    }
}

fn slot_of(target: &MslTarget, group: u32, earlier: &[ArgumentBuffer]) -> Result<u8> {
    let slot = target.argument_buffer_slots.get(&group).map_or(group, |&slot| slot.into());
    let problem = match earlier.iter().find(|other| u32::from(other.slot) == slot) {
        Some(other) => format!("which group {} has", other.group),
        None if slot >= u32::from(BUFFER_SLOTS) => format!("since Metal has {BUFFER_SLOTS}"),
        None => return Ok(slot as u8),
    };
    let message =
        format!("the argument buffer of group {group} cannot have buffer slot {slot}, {problem}");
    Err(Error::new(ErrorKind::Binding, message)
        .note("give it another in `MslTarget::argument_buffer_slots`"))
}

/// Gives each member the caller's id, or the one after the binding before, and sorts them by id.
fn number(target: &MslTarget, group: u32, mut members: Vec<Argument>) -> Result<Vec<Argument>> {
    let mut next_id = 0;
    for member in &mut members {
        let at = ResourceBinding { group, binding: member.binding };
        member.id = target.argument_ids.get(&at).copied().unwrap_or(next_id);
        next_id = end(member);
        if next_id > MAX_IDS {
            let problem = format!("does not fit in the {MAX_IDS} ids of an argument buffer");
            return Err(error(group, member.binding, &problem));
        }
        member.offset = member.id * BYTES_PER_ID;
    }
    members.sort_by_key(|member| member.id);
    for (member, next) in members.iter().zip(members.iter().skip(1)) {
        if member.count == Some(0) {
            return Err(error(
                group,
                member.binding,
                "is an array with no length, before other members",
            )
            .note("give the pipeline its count, or make it the last binding of its group"));
        }
        if end(member) > next.id {
            let problem =
                format!("cannot have id {}, which binding {} has", next.id, member.binding);
            return Err(error(group, next.binding, &problem));
        }
    }
    Ok(members)
}

/// The first id after `member`.
fn end(member: &Argument) -> u32 {
    member.id.saturating_add(member.count.unwrap_or(1).max(1))
}

fn error(group: u32, binding: u32, problem: &str) -> Error {
    Error::new(ErrorKind::Binding, format!("`@group({group}) @binding({binding})` {problem}"))
}
