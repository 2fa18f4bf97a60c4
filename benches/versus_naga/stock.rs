//! Stock naga, used as wgpu uses it for each stage of a pipeline.

use naga_pipeline::{
    VertexBuffer,
    naga::{
        self, Module,
        back::{PipelineConstants, msl, pipeline_constants::process_overrides, spv},
        proc::{BoundsCheckPolicies, BoundsCheckPolicy},
        valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
    },
    wgpu_types::VertexStepMode,
};

use crate::Result;

/// A parsed and validated shader, with the options for each entry point made in advance.
pub struct Stock {
    module: Module,
    info: ModuleInfo,
    msl: msl::Options,
    spirv: spv::Options<'static>,
}

impl Stock {
    pub fn new(source: &str, policy: BoundsCheckPolicy) -> Result<Self> {
        let (module, info) = read(source)?;
        let bounds_check_policies = BoundsCheckPolicies {
            index: policy,
            buffer: policy,
            image_load: policy,
            binding_array: policy,
        };

        let bindings = || module.global_variables.iter().filter_map(|(_, global)| global.binding);
        let slot = |slot| msl::BindTarget {
            buffer: Some(slot),
            texture: Some(slot),
            sampler: Some(msl::BindSamplerTarget::Resource(slot)),
            ..Default::default()
        };
        let resources = msl::EntryPointResources {
            resources: bindings().zip((0..=u8::MAX).cycle().map(slot)).collect(),
            immediates_buffer: Some(28),
            sizes_buffer: Some(27),
        };
        let msl = msl::Options {
            lang_version: (2, 4),
            per_entry_point_map: module
                .entry_points
                .iter()
                .map(|each| (each.name.clone(), resources.clone()))
                .collect(),
            fake_missing_bindings: false,
            bounds_check_policies,
            ..Default::default()
        };
        let descriptor = |at: naga::ResourceBinding| {
            (
                at,
                spv::BindingInfo {
                    descriptor_set: at.group,
                    binding: at.binding,
                    ..Default::default()
                },
            )
        };
        let spirv = spv::Options {
            lang_version: (1, 3),
            flags: spv::WriterFlags::empty(),
            binding_map: bindings().map(descriptor).collect(),
            bounds_check_policies,
            ..Default::default()
        };
        Ok(Self { module, info, msl, spirv })
    }

    /// With `buffers`, the writer's own vertex pulling is on.
    pub fn msl(&self, index: usize, buffers: &[VertexBuffer]) -> Result<String> {
        let naga::EntryPoint { name, stage, .. } = &self.module.entry_points[index];
        let (module, info) = process_overrides(
            &self.module,
            &self.info,
            Some((*stage, name)),
            &PipelineConstants::default(),
        )?;
        let pipeline = msl::PipelineOptions {
            entry_point: Some((*stage, name.clone())),
            vertex_pulling_transform: !buffers.is_empty(),
            vertex_buffer_mappings: (0..)
                .zip(buffers)
                .map(|(index, buffer)| mapping(30 - index, buffer))
                .collect(),
            ..Default::default()
        };
        let (code, written) = msl::write_string(&module, &info, &self.msl, &pipeline)?;
        written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
        Ok(code)
    }

    /// The least that any pass on the IR needs of naga: a copy of `module` to change, the analysis
    /// that the writer takes, and the writer.
    pub fn msl_from_a_copy(&self, module: &Module) -> Result<String> {
        let copy = module.clone();
        let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&copy)?;
        Ok(msl::write_string(&copy, &info, &self.msl, &Default::default())?.0)
    }

    pub fn spirv(&self, index: usize) -> Result<Vec<u32>> {
        let naga::EntryPoint { name, stage, .. } = &self.module.entry_points[index];
        let (module, info) = process_overrides(
            &self.module,
            &self.info,
            Some((*stage, name)),
            &PipelineConstants::default(),
        )?;
        let pipeline = spv::PipelineOptions { shader_stage: *stage, entry_point: name.clone() };
        Ok(spv::write_vec(&module, &info, &self.spirv, Some(&pipeline))?)
    }
}

/// What wgpu does once for each shader.
pub fn read(source: &str) -> Result<(Module, ModuleInfo)> {
    let module = naga::front::wgsl::parse_str(source)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    Ok((module, info))
}

fn mapping(id: u32, buffer: &VertexBuffer) -> msl::VertexBufferMapping {
    let attributes = buffer.attributes.iter().map(|each| msl::AttributeMapping {
        shader_location: each.shader_location,
        offset: each.offset as u32,
        format: each.format,
    });
    msl::VertexBufferMapping {
        id,
        stride: buffer.array_stride as u32,
        step_mode: match buffer.step_mode {
            VertexStepMode::Vertex => msl::VertexBufferStepMode::ByVertex,
            VertexStepMode::Instance => msl::VertexBufferStepMode::ByInstance,
        },
        attributes: attributes.collect(),
    }
}
