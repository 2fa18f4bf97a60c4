//! The pulled buffers and the runtime parameters, as part of a layout.

use std::collections::BTreeMap;

use naga::ResourceBinding;
use wgpu_types::{BindGroupLayoutEntry, BindingType, BufferBindingType, BufferSize, ShaderStages};

use super::{Layout, layout::visibility};
use crate::{
    Error, ErrorKind, ParameterPlacement, Reflection, Result, State,
    passes::parameters::Placement,
    reflection::{Access, Parameters, ResourceKind, Role},
};

/// Settles what `state` leaves open about the place of the additions, by `layout` and not by what
/// the shaders happen to use of it. Gives their group.
pub(super) fn place(state: &mut State, layout: &Layout) -> Result<u32> {
    if let ParameterPlacement::Immediates { offset } = &mut state.parameters {
        offset.get_or_insert(layout.immediate_size);
    }
    let parameters = match state.parameters {
        ParameterPlacement::Uniform(at) => Some(at),
        ParameterPlacement::AfterVertexBuffers | ParameterPlacement::Immediates { .. } => None,
    };
    let group = match (state.pulling_group, parameters) {
        (Some(group), Some(at)) if group != at.group => {
            let message = format!(
                "the vertex buffers are in group {group}, and the runtime parameters in group {}",
                at.group
            );
            return Err(Error::new(ErrorKind::Binding, message)
                .note("they are bound together, so put them in one group"));
        }
        (Some(group), _) => group,
        (None, Some(at)) => {
            let behind_parameters = at.binding.saturating_add(1);
            state.first_pulling_binding = next_binding(layout, at.group).max(behind_parameters);
            at.group
        }
        (None, None) => layout.groups.len() as u32,
    };
    state.pulling_group = Some(group);
    Ok(group)
}

/// The binding behind all of `group`.
pub(super) fn next_binding(layout: &Layout, group: u32) -> u32 {
    layout.group(group).iter().map(|entry| entry.binding.saturating_add(1)).max().unwrap_or(0)
}

/// How the pulled buffers reach the vertex stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Delivery {
    /// As storage buffers of a bind group.
    BindGroup,
    /// By `set_vertex_buffer`, since Metal has only one kind of buffer.
    VertexSlots,
}

/// The entries that the additions need in their group.
pub(super) fn entries(reflection: &Reflection, delivery: Delivery) -> Vec<BindGroupLayoutEntry> {
    let mut entries = BTreeMap::new();
    for stage in &reflection.stages {
        for resource in &stage.resources {
            let ty = match (resource.role, delivery) {
                (Role::VertexBuffer(_), Delivery::BindGroup) => {
                    BufferBindingType::Storage { read_only: true }
                }
                (Role::Pass | Role::Steps, _) => BufferBindingType::Storage {
                    read_only: resource.kind == ResourceKind::StorageBuffer(Access::Read),
                },
                (Role::Parameters, _) => BufferBindingType::Uniform,
                (Role::VertexBuffer(_) | Role::VertexBufferSizes | Role::Shader, _) => continue,
            };
            let min_binding_size = BufferSize::new(resource.min_size.unwrap_or(4).into());
            let entry = entries.entry(resource.binding).or_insert(BindGroupLayoutEntry {
                binding: resource.binding,
                visibility: ShaderStages::NONE,
                ty: BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size },
                count: None,
            });
            entry.visibility |= visibility(stage.stage);
        }
    }
    entries.into_values().collect()
}

/// `layout` with the `added` entries in `group`, and with room for parameters among the immediates.
pub(super) fn extend(
    layout: &Layout,
    group: u32,
    added: Vec<BindGroupLayoutEntry>,
    reflection: &Reflection,
) -> Result<Layout> {
    let mut extended = layout.clone();
    let sizes = reflection.stages.iter().filter_map(|stage| Some(stage.immediates?.size));
    extended.immediate_size = sizes.fold(layout.immediate_size, u32::max);
    if let Some(Parameters { placement: Placement::Immediates { offset }, .. }) =
        reflection.parameters
    {
        if offset < layout.immediate_size {
            let message = format!(
                "the runtime parameters start at byte {offset}, within the layout's own {} bytes \
                 of immediates",
                layout.immediate_size
            );
            return Err(Error::new(ErrorKind::Binding, message).note("leave their offset open"));
        }
    } else if extended.immediate_size > layout.immediate_size {
        let message = format!("the shaders have {} bytes of immediates", extended.immediate_size);
        return Err(Error::new(ErrorKind::Binding, message)
            .note(format!("the layout's `immediate_size` is {}", layout.immediate_size)));
    }

    let refuse = |problem: String, way_out: String| {
        let message =
            format!("group {group} cannot take the pulled buffers and parameters: {problem}");
        Err(Error::new(ErrorKind::Binding, message).note(way_out))
    };
    for entry in added {
        let binding = entry.binding;
        if layout.entry(ResourceBinding { group, binding }).is_some() {
            return refuse(
                format!("the layout has an entry at binding {binding}"),
                format!("start them at binding {}", next_binding(layout, group)),
            );
        }
        if matches!(entry.ty, BindingType::Buffer { ty: BufferBindingType::Uniform, .. })
            && layout.group(group).iter().any(|each| each.count.is_some())
        {
            return refuse(
                "wgpu allows no uniform buffer beside a binding array".into(),
                "choose another group, or `ParameterPlacement::Immediates`".into(),
            );
        }
        extended.groups.resize_with(extended.groups.len().max(group as usize + 1), Vec::new);
        extended.groups[group as usize].push(entry);
    }
    Ok(extended)
}
