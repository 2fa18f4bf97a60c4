//! Whether a pipeline stays within the device's limits.

use naga::{Binding, ShaderStage};
use wgpu_types::{BindGroupLayoutEntry, BindingType, BufferBindingType, Limits};

use crate::{
    Error, ErrorKind, Reflection, Result, VertexBuffer, ir,
    reflection::StageReflection,
    wgpu::{Layout, Target, additions::next_binding},
};

/// Checks `needed` against the limit in `$limits.$name`.
macro_rules! within {
    ($limits:expr, $name:ident, $needed:expr, $($what:tt)+) => {
        compare(stringify!($name), $limits.$name.into(), ($needed).into(), || format!($($what)+))
    };
}

fn compare(name: &str, limit: u64, needed: u64, what: impl FnOnce() -> String) -> Result<()> {
    if needed <= limit {
        return Ok(());
    }
    let message = format!("the pipeline needs {needed} {}, and the device allows {limit}", what());
    Err(Error::new(ErrorKind::Limit, message).note(format!("the limit is `Limits::{name}`")))
}

/// Checks the place of the entries that are `added` to `group`.
pub(in crate::wgpu) fn added(
    target: &Target,
    group: u32,
    added: &[BindGroupLayoutEntry],
) -> Result<()> {
    let Some(last) = added.iter().map(|entry| entry.binding).max() else { return Ok(()) };
    within!(target.limits, max_bind_groups, u64::from(group) + 1, "bind groups").map_err(
        |error| {
            let binding = next_binding(&target.layout, 0);
            let at = format!("ResourceBinding {{ group: 0, binding: {binding} }}");
            error.note(format!(
            "share a group: `.pull_from({at})`, or `.parameters(ParameterPlacement::Uniform(..))`"
        ))
        },
    )?;
    within!(target.limits, max_bindings_per_bind_group, u64::from(last) + 1, "bindings in a group")
        .map_err(|error| error.note("choose a lower first binding"))
}

/// Checks the `layout` that has the additions.
pub(in crate::wgpu) fn layout(
    target: &Target,
    layout: &Layout,
    reflection: &Reflection,
) -> Result<()> {
    let limits = &target.limits;
    within!(limits, max_bind_groups, layout.groups.len() as u64, "bind groups")?;
    within!(limits, max_immediate_size, layout.immediate_size, "bytes of immediates").map_err(
        |error| error.note("raise it, or keep the runtime parameters in a uniform buffer"),
    )?;

    for &StageReflection { stage, .. } in &reflection.stages {
        let name = ir::stage_name(stage);
        let (mut uniform, mut storage) = (0_u32, 0_u32);
        for (_, entry) in layout.visible(stage).filter(|(_, entry)| entry.count.is_none()) {
            match entry.ty {
                BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => uniform += 1,
                BindingType::Buffer { .. } => storage += 1,
                _ => {}
            }
        }
        within!(
            limits,
            max_uniform_buffers_per_shader_stage,
            uniform,
            "uniform buffers in its {name} stage"
        )
        .map_err(|error| error.note("raise it, or use `ParameterPlacement::Immediates`"))?;

        let what = format!("storage buffers in its {name} stage");
        let mut fits = within!(limits, max_storage_buffers_per_shader_stage, storage, "{what}");
        if stage == ShaderStage::Vertex {
            fits =
                (fits.and(within!(limits, max_storage_buffers_in_vertex_stage, storage, "{what}")))
                    .map_err(|error| {
                        error
                    .note("each pulled buffer is one, and needs `DownlevelFlags::VERTEX_STORAGE`")
                    .note("raise it, interleave the vertex buffers, or use `Fetch::FixedFunction`")
                    });
        }
        fits?;
        within!(
            limits,
            max_buffers_and_acceleration_structures_per_shader_stage,
            uniform + storage,
            "buffers in its {name} stage"
        )
        .map_err(|error| {
            error.note("narrow the `visibility` of the entries that it does not use")
        })?;
    }
    Ok(())
}

/// Checks the vertex `buffers` that wgpu is told of.
pub(in crate::wgpu) fn vertex_buffers(
    limits: &Limits,
    layout: &Layout,
    buffers: &[VertexBuffer],
) -> Result<()> {
    let slots = buffers.len() as u64;
    let and_groups = slots + layout.groups.len() as u64;
    let stride = buffers.iter().map(|buffer| buffer.array_stride).max().unwrap_or(0);
    let attributes = buffers.iter().flat_map(|buffer| &buffer.attributes);
    let locations = attributes.map(|each| u64::from(each.shader_location) + 1).max().unwrap_or(0);
    within!(limits, max_vertex_buffers, slots, "slots for vertex buffers")
        .and(within!(limits, max_vertex_attributes, locations, "locations for vertex attributes"))
        .and(within!(limits, max_vertex_buffer_array_stride, stride, "bytes for a vertex"))
        .and(within!(
            limits,
            max_bind_groups_plus_vertex_buffers,
            and_groups,
            "bind groups and vertex buffers"
        ))
        .map_err(|error| error.note("raise it, or pull the vertices on the Naga route: `to_wgpu`"))
}

/// Checks what is in the code of `stage`.
pub(super) fn stage(limits: &Limits, stage: &StageReflection) -> Result<()> {
    if let Some(size) = stage.workgroup_size {
        let [x, y, z] = size;
        within!(limits, max_compute_workgroup_size_x, x, "invocations along x")?;
        within!(limits, max_compute_workgroup_size_y, y, "invocations along y")?;
        within!(limits, max_compute_workgroup_size_z, z, "invocations along z")?;
        let all = size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        within!(limits, max_compute_invocations_per_workgroup, all, "invocations in a workgroup")?;
        let memory: u64 = stage.workgroup_memory.iter().map(|each| u64::from(each.size)).sum();
        within!(limits, max_compute_workgroup_storage_size, memory, "bytes of workgroup memory")?;
    }
    let locations = stage.outputs.iter().filter_map(|output| match output.binding {
        Binding::Location { location, .. } => Some(u64::from(location) + 1),
        Binding::BuiltIn(_) => None,
    });
    let locations = locations.max().unwrap_or(0);
    if stage.stage == ShaderStage::Fragment {
        within!(limits, max_color_attachments, locations, "colour attachments")
    } else {
        within!(limits, max_inter_stage_shader_variables, locations, "locations between its stages")
    }
}
