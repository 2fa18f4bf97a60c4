//! Whether a pipeline stays within the device's limits.

use std::num::NonZeroU32;

use naga::{Binding, BuiltIn, ShaderStage};
use wgpu_types::{BindingType, BufferBindingType, Limits};

use crate::{
    Error, ErrorKind, Reflection, Result, VertexBuffer, ir,
    reflection::{StageReflection, Varying},
    wgpu::{Layout, Target, additions::Additions},
};

/// Checks `needed` against the limit in `$limits.$name`.
macro_rules! within {
    ($limits:expr, $name:ident, $needed:expr, $($what:tt)+) => {
        compare(stringify!($name), u64::from($limits.$name), u64::from($needed), || format!($($what)+))
    };
}

fn compare(name: &str, limit: u64, needed: u64, what: impl FnOnce() -> String) -> Result<()> {
    if needed <= limit {
        return Ok(());
    }
    let message = format!("the pipeline needs {needed} {}, and the device allows {limit}", what());
    Err(Error::new(ErrorKind::Limit, message).note(format!("the limit is `Limits::{name}`")))
}

/// Checks the place of the `additions` to the shaders' `own` layout.
pub(in crate::wgpu) fn added(target: &Target, own: &Layout, additions: &Additions) -> Result<()> {
    let Some(&last) = additions.buffers.keys().last() else { return Ok(()) };
    let groups = u64::from(additions.group) + 1;
    within!(target.limits, max_bind_groups, groups, "bind groups").map_err(|error| {
        let binding = own.next_binding(0);
        let at = format!("ResourceBinding {{ group: 0, binding: {binding} }}");
        error.note(format!(
            "share a group: `.pull_from({at})`, or `.parameters(ParameterPlacement::Uniform(..))`"
        ))
    })?;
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
    target: &Target,
    layout: &Layout,
    buffers: &[VertexBuffer],
) -> Result<()> {
    let limits = &target.limits;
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
        .map_err(|error| error.note("raise it, or use `to_wgpu` with `Fetch::Pulled`"))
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
    let locations = stage.outputs.iter().filter_map(Varying::location);
    let locations = locations.map(|location| u64::from(location) + 1).max().unwrap_or(0);
    if stage.stage == ShaderStage::Fragment {
        return within!(limits, max_color_attachments, locations, "colour attachments");
    }
    within!(limits, max_inter_stage_shader_variables, locations, "locations between its stages")?;
    let is_clip = |output: &&Varying| output.binding == Binding::BuiltIn(BuiltIn::ClipDistances);
    let planes = stage
        .outputs
        .iter()
        .find(is_clip)
        .and_then(|output| output.ty.length)
        .map_or(0, NonZeroU32::get);
    let with_planes = locations + u64::from(planes.div_ceil(4));
    within!(limits, max_inter_stage_shader_variables, with_planes, "locations between its stages")
        .map_err(|error| error.note("every four native clip distances take the highest location"))
}
