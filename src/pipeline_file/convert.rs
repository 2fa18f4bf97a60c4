//! Turns the keys of a pipeline file into the library's state and targets.

use std::{collections::BTreeMap, ops::Range};

use naga::{ResourceBinding, ShaderStage, Span};
use toml::Spanned;
use wgpu_types::VertexAttribute;

use super::{EntryChoice, EntryPoints, PipelineFile, schema};
use crate::{
    Clip, ClipPlanes, DepthClamp, Error, ErrorKind, MslSlots, MslTarget, ParameterPlacement,
    PrimitiveState, Result, Robustness, SpirvTarget, State, VertexBuffer, VertexOffsets,
    WgslTarget, WriterChecks,
    passes::{Multisampling, clip_distances::Counts},
};

pub(super) fn error_at(range: Range<usize>, message: impl Into<String>) -> Error {
    Error::new(ErrorKind::PipelineState, message).label(Span::from(range), "")
}

pub(super) fn pipeline_file(file: schema::File) -> Result<PipelineFile> {
    let defaults = WriterChecks::default();
    let checks = WriterChecks {
        bound_loops: file.checks.bound_loops.unwrap_or(defaults.bound_loops),
        zero_workgroup_memory: file
            .checks
            .zero_workgroup_memory
            .unwrap_or(defaults.zero_workgroup_memory),
        check_division: file.checks.check_division.unwrap_or(defaults.check_division),
    };
    let mut converted = PipelineFile {
        entry_points: entry_points(&file),
        state: state(&file)?,
        msl: MslTarget {
            version: file.msl.version.as_ref().map(version).transpose()?,
            sizes_slot: file.msl.sizes_slot,
            argument_buffers: file.msl.argument_buffers,
            argument_buffer_slots: file.msl.argument_buffer_slots,
            max_slot_array_length: file.msl.max_slot_array_length,
            math_mode: file.msl.math_mode,
            framebuffer_fetch: file.msl.framebuffer_fetch,
            function_constants: file.msl.function_constants,
            checks,
            ..MslTarget::default()
        },
        spirv: SpirvTarget {
            version: file.spirv.version.as_ref().map(version).transpose()?,
            flip_y: file.spirv.flip_y,
            debug_names: file.spirv.debug_names,
            checks,
            ..SpirvTarget::default()
        },
        wgsl: WgslTarget { for_browser: file.wgsl.for_browser },
    };
    add_bindings(&mut converted, &file.bindings)?;
    Ok(converted)
}

fn entry_points(file: &schema::File) -> EntryPoints {
    let choice = |table: Option<&Option<String>>| match table {
        None => EntryChoice::Unlisted,
        Some(None) => EntryChoice::Only,
        Some(Some(name)) => EntryChoice::Named(name.clone()),
    };
    let (fragment, tessellation) = (file.fragment.as_ref(), file.tessellation.as_ref());
    EntryPoints {
        vertex: choice(file.vertex.as_ref().map(|table| &table.entry_point)),
        control: choice(tessellation.map(|table| &table.control)),
        evaluation: choice(tessellation.map(|table| &table.evaluation)),
        geometry: choice(file.geometry.as_ref().map(|table| &table.entry_point)),
        fragment: match fragment.and_then(|table| table.enabled) {
            Some(false) => EntryChoice::Disabled,
            _ => choice(fragment.map(|table| &table.entry_point)),
        },
        compute: choice(file.compute.as_ref().map(|table| &table.entry_point)),
        selected: None,
    }
}

fn state(file: &schema::File) -> Result<State> {
    let fragment = file.fragment.as_ref();
    let constant = |value| match value {
        schema::Constant::Number(number) => number,
        schema::Constant::Bool(flag) => f64::from(u8::from(flag)),
    };
    let defaults = State::default();
    Ok(State {
        robustness: if file.robustness == Some(false) { Robustness::Off } else { Robustness::On },
        overrides: file
            .constants
            .iter()
            .map(|(name, &value)| (name.clone(), constant(value)))
            .collect(),
        parameters: file.parameters.as_ref().map(placement).transpose()?.unwrap_or_default(),
        vertex_buffers: vertex_buffers(file.vertex.as_ref().map_or(&[], |vertex| &vertex.buffers)),
        vertex_offsets: if file.pulling.runtime_offsets {
            VertexOffsets::Runtime
        } else {
            VertexOffsets::Zero
        },
        pulling_group: file.pulling.group,
        first_pulling_binding: file.pulling.first_binding,
        topology: file.primitive.topology,
        multisampling: Multisampling {
            count: file.multisample.count.as_ref().map(sample_count).transpose()?,
            alpha_to_coverage: file.multisample.alpha_to_coverage_enabled,
        },
        sample_mask: file.multisample.mask.unwrap_or(defaults.sample_mask),
        depth_clamp: if fragment.is_some_and(|each| each.clamp_depth) {
            DepthClamp::Runtime
        } else {
            DepthClamp::Off
        },
        clip_space: file.clip_space,
        primitives: primitives(file),
        clip: clip(&file.clip),
        max_inter_stage_variables: file
            .limits
            .max_inter_stage_shader_variables
            .unwrap_or(defaults.max_inter_stage_variables),
        ..defaults
    })
}

fn primitives(file: &schema::File) -> PrimitiveState {
    let absent = schema::Tessellation::default();
    let (table, geometry) = (file.tessellation.as_ref().unwrap_or(&absent), file.geometry.as_ref());
    PrimitiveState {
        patch_control_points: table.patch_control_points,
        output_control_points: table.output_control_points,
        domain: table.domain,
        spacing: table.spacing,
        winding: table.winding,
        point_mode: table.point_mode,
        domain_origin: table.domain_origin,
        geometry_output: geometry.and_then(|table| table.output),
        geometry_invocations: geometry.and_then(|table| table.invocations),
    }
}

/// An omitted offset or location follows the attribute before, as in a tightly packed struct.
fn vertex_buffers(buffers: &[schema::Buffer]) -> Vec<VertexBuffer> {
    let mut next_location = 0_u32;
    let convert = |buffer: &schema::Buffer| {
        let (mut next_offset, mut end) = (0_u64, 0);
        let attribute = |&schema::Attribute { format, offset, shader_location }| {
            let offset = offset.unwrap_or_else(|| align(next_offset, format.size().min(4)));
            let shader_location = shader_location.unwrap_or(next_location);
            next_offset = offset.saturating_add(format.size());
            next_location = shader_location.saturating_add(1);
            end = next_offset.max(end);
            VertexAttribute { format, offset, shader_location }
        };
        let attributes = buffer.attributes.iter().map(attribute).collect();
        VertexBuffer {
            array_stride: buffer.array_stride.unwrap_or(align(end, 4)),
            step_mode: buffer.step_mode,
            attributes,
        }
    };
    buffers.iter().map(convert).collect()
}

fn align(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

fn sample_count(count: &Spanned<u32>) -> Result<u32> {
    match *count.get_ref() {
        valid @ (1 | 2 | 4 | 8 | 16 | 32) => Ok(valid),
        _ => Err(error_at(count.span(), "the sample count must be 1, 2, 4, 8, 16 or 32")),
    }
}

fn placement(table: &Spanned<schema::Parameters>) -> Result<ParameterPlacement> {
    match *table.get_ref() {
        schema::Parameters { group: None, binding: None, immediates: true, offset } => {
            Ok(ParameterPlacement::Immediates { offset })
        }
        schema::Parameters { group: None, binding: None, immediates: false, offset: None } => {
            Ok(ParameterPlacement::AfterVertexBuffers)
        }
        schema::Parameters { group: Some(group), binding, immediates: false, offset: None } => {
            Ok(ParameterPlacement::Uniform(ResourceBinding {
                group,
                binding: binding.unwrap_or(0),
            }))
        }
        _ => Err(error_at(
            table.span(),
            "these keys do not give the runtime parameters exactly one place",
        )
        .note("give `group` and `binding`, or else `immediates = true` and perhaps an `offset`")),
    }
}

fn clip(table: &schema::Clip) -> Clip {
    let counts =
        Counts { clip: table.clip_count.unwrap_or(0), cull: table.cull_count.unwrap_or(0) };
    Clip {
        mode: table.mode,
        planes: match &table.planes {
            None => ClipPlanes::All,
            Some(schema::Planes::Constant(mask)) => ClipPlanes::Constant(*mask),
            Some(schema::Planes::Runtime(schema::Runtime::Runtime)) => ClipPlanes::Runtime,
            Some(schema::Planes::Member { member }) => ClipPlanes::Member(member.clone()),
        },
        locations: table.locations.clone(),
        counts: table.clip_count.or(table.cull_count).map(|_| counts),
    }
}

fn version(text: &Spanned<String>) -> Result<(u8, u8)> {
    let parsed = text
        .get_ref()
        .split_once('.')
        .and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)));
    parsed.ok_or_else(|| error_at(text.span(), "expected a version such as \"1.3\""))
}

fn add_bindings(file: &mut PipelineFile, bindings: &[Spanned<schema::Binding>]) -> Result<()> {
    let mut seen = BTreeMap::new();
    let mut msl = MslSlots::default();
    for table in bindings {
        let &schema::Binding { group, binding, count, msl_slot, msl_id, spirv_set, spirv_binding } =
            table.get_ref();
        let at = ResourceBinding { group, binding };
        if let Some(earlier) = seen.insert(at, table.span()) {
            let message = format!("`@group({group}) @binding({binding})` is listed twice");
            return Err(error_at(table.span(), message).label(Span::from(earlier), "first here"));
        }
        file.state.binding_array_counts.extend(count.map(|count| (at, count)));
        msl.resources.extend(msl_slot.map(|slot| (at, slot)));
        file.msl.argument_ids.extend(msl_id.map(|id| (at, id)));
        if spirv_set.or(spirv_binding).is_some() {
            let to = ResourceBinding {
                group: spirv_set.unwrap_or(group),
                binding: spirv_binding.unwrap_or(binding),
            };
            file.spirv.bindings.get_or_insert_default().insert(at, to);
        }
    }
    if !msl.resources.is_empty() {
        let stages = [
            ShaderStage::Vertex,
            ShaderStage::Fragment,
            ShaderStage::Compute,
            ShaderStage::Task,
            ShaderStage::Mesh,
        ];
        file.msl.slots = stages.into_iter().map(|stage| (stage, msl.clone())).collect();
    }
    Ok(())
}
