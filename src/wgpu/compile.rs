//! Compiling a pipeline for a [`Target`], in each form that wgpu takes.

use naga::{Module, ShaderStage, valid::Capabilities};
use wgpu_types::{Backend as Api, Features};

use super::{
    Fetch, Layout, Prepared, Target, additions, checks, parameter_block, prepared::VertexInput,
    target::Route,
};
use crate::{
    Error, ErrorKind, MslTarget, Pipeline, Result, SpirvTarget, VertexOffsets, WgslTarget,
    back::{Backend, Platform, WriterChecks, naga_ir::NagaTarget},
    kind::Kind,
    passes::robustness::StorageLayers,
};

impl Target {
    /// Compiles for `ShaderSource::Naga`, and leaves it to wgpu to bound loops, check divisions and
    /// zero workgroup memory. In a browser, use [`wgsl`](Self::wgsl).
    pub fn naga<K: Kind>(&self, pipeline: &Pipeline<'_, K>) -> Result<Prepared<Module>> {
        self.naga_with(pipeline, WriterChecks::NONE)
    }

    /// Compiles for `ShaderSource::Naga`, with `checks` in the code.
    pub(super) fn naga_with<K: Kind>(
        &self,
        pipeline: &Pipeline<'_, K>,
        checks: WriterChecks,
    ) -> Result<Prepared<Module>> {
        let storage_layers = match self.backend {
            Api::Vulkan => StorageLayers::LeftToWgpu,
            _ => StorageLayers::Guarded,
        };
        let platform = match self.backend {
            Api::Vulkan => Platform::Vulkan,
            Api::Metal => Platform::PossiblyMetal,
            Api::Dx12 | Api::Gl | Api::BrowserWebGpu | Api::Noop => Platform::Other,
        };
        let backend_for = |_: &Layout| Ok(NagaTarget { storage_layers, checks, platform });
        let mut prepared = self.compile(pipeline, Route::Translated, backend_for)?;
        let placement = prepared.reflection.parameters.as_ref().map(|each| each.placement);
        for stage in &mut prepared.stages {
            parameter_block::adapt(&mut stage.code, placement, self.backend)?;
        }
        Ok(prepared)
    }

    /// Compiles for `ShaderSource::Wgsl`. This is the form for a browser, where wgpu would write
    /// naga's IR as WGSL that has other member offsets and entry point names.
    pub fn wgsl<K: Kind>(&self, pipeline: &Pipeline<'_, K>) -> Result<Prepared<String>> {
        let for_browser = self.backend == Api::BrowserWebGpu;
        self.compile(pipeline, Route::Translated, |_| Ok(WgslTarget { for_browser }))
    }

    /// Compiles for passthrough on Vulkan.
    pub fn spirv<K: Kind>(&self, pipeline: &Pipeline<'_, K>) -> Result<Prepared<Vec<u32>>> {
        // wgpu flips its viewport, and does not tell whether `f16` can pass between stages. The
        // defaults suit both.
        let prepared = self.compile(pipeline, Route::Spirv, |layout| {
            Ok(SpirvTarget {
                version: self.spirv_version(),
                bindings: Some(layout.vulkan_bindings()),
                ..SpirvTarget::default()
            })
        })?;
        checks::passthrough::vulkan(self.features, &prepared.reflection)?;
        Ok(prepared)
    }

    /// Compiles for passthrough on Metal.
    pub fn msl<K: Kind>(&self, pipeline: &Pipeline<'_, K>) -> Result<Prepared<String>> {
        let in_slots = if pulls_from_slots(pipeline, Route::Msl) {
            &pipeline.state.vertex_buffers[..]
        } else {
            &[]
        };
        self.compile(pipeline, Route::Msl, |layout| {
            let slots = [ShaderStage::Vertex, ShaderStage::Fragment, ShaderStage::Compute]
                .map(|stage| Ok((stage, layout.metal_slots(stage, in_slots)?)));
            Ok(MslTarget {
                slots: slots.into_iter().collect::<Result<_>>()?,
                ..MslTarget::default()
            })
        })
    }

    /// wgpu does not tell its version of Vulkan. Whatever needs more than SPIR-V 1.0 also needs a
    /// feature that implies Vulkan 1.1, and then the default will do.
    fn spirv_version(&self) -> Option<(u8, u8)> {
        let later = Features::SUBGROUP
            | Features::SUBGROUP_VERTEX
            | Features::EXPERIMENTAL_COOPERATIVE_MATRIX
            | Features::EXPERIMENTAL_MESH_SHADER
            | Features::EXPERIMENTAL_RAY_QUERY;
        (!self.features.intersects(later)).then_some((1, 0))
    }

    /// [`fetch`](Self::fetch), with [`Fetch::Auto`] decided. The choice does not depend on what the
    /// shaders read, so that pipelines with the same vertex layouts take the same meshes.
    pub(super) fn fetch_for<K>(&self, pipeline: &Pipeline<'_, K>) -> Result<Fetch> {
        let state = &pipeline.state;
        let has_steps = !pipeline.primitive_entries.is_empty();
        let fits = || checks::limits::vertex_buffers(self, &self.layout, &state.vertex_buffers);
        Ok(match self.fetch {
            Fetch::FixedFunction if has_steps => {
                let message = "before a tessellation or geometry stage, vertices must be pulled";
                return Err(Error::new(ErrorKind::PipelineState, message).note("use `Fetch::Auto`"));
            }
            Fetch::Auto if has_steps || state.pulling_group.is_some() || fits().is_err() => {
                Fetch::Pulled
            }
            Fetch::Auto => Fetch::FixedFunction,
            chosen => chosen,
        })
    }

    fn compile<K: Kind, B: Backend>(
        &self,
        pipeline: &Pipeline<'_, K>,
        route: Route,
        backend_for: impl Fn(&Layout) -> Result<B> + Sync,
    ) -> Result<Prepared<B::Code>> {
        let mut pipeline = pipeline.clone();
        let fetch = self.fetch_for(&pipeline)?;
        let pulls_from_slots = pulls_from_slots(&pipeline, route);
        let state = &mut pipeline.state;
        additions::place(state, self)?;
        if !self.derives_layout() {
            state.binding_array_counts = self.layout.binding_array_counts();
        }
        state.max_inter_stage_variables = self.limits.max_inter_stage_shader_variables;
        state.vertex_offsets = match fetch {
            Fetch::Pulled if !pulls_from_slots => VertexOffsets::Runtime,
            _ => VertexOffsets::Zero,
        };
        let input = match fetch {
            Fetch::FixedFunction => {
                VertexInput::FixedFunction(std::mem::take(&mut state.vertex_buffers))
            }
            _ if pulls_from_slots => VertexInput::PulledFromSlots(state.vertex_buffers.clone()),
            _ => VertexInput::PulledFromGroup,
        };
        let sample_mask = if route == Route::Translated && self.honours_sample_mask() {
            std::mem::replace(&mut state.sample_mask, u32::MAX)
        } else {
            u32::MAX
        };
        pipeline.reserved_parameters = additions::reserved_parameters(state);
        if let Some(group) = pipeline.state.pulling_group.filter(|_| !self.derives_layout()) {
            for entry in pipeline.stages.entries() {
                checks::resources::check_group(&self.layout, group, entry)?;
            }
        }

        pipeline.with_stack(|| {
            let backend = backend_for(&self.layout)?;
            let mut traits = backend.traits();
            // wgpu enables cull distances on no device, so they are emulated in SPIR-V too.
            traits.capabilities -= Capabilities::CULL_DISTANCE;
            let lowered = pipeline.lower(&backend, traits)?;
            let modules: Vec<_> = lowered.stages.iter().map(|stage| &stage.module).collect();
            for (stage, own) in lowered.stages.iter().zip(&lowered.reflection.stages) {
                checks::module(self, route, &stage.module, own)
                    .map_err(|error| stage.shader.locate(error))?;
            }
            parameter_block::check_gap(&modules, &lowered.reflection, self.backend)?;
            let plan = self.plan(route, &lowered.reflection, input, Some(&pipeline.state))?;

            // wgpu numbers its slots by the layout, which holds what the passes added to any stage.
            let (stages, reflection) = lowered.emit(&backend_for(&plan.layout)?)?;
            Ok(Prepared::new(stages, reflection, plan, sample_mask))
        })
    }
}

/// Whether the shader pulls from what `set_vertex_buffer` binds, which a compute stage cannot see.
fn pulls_from_slots<K>(pipeline: &Pipeline<'_, K>, route: Route) -> bool {
    route == Route::Msl && pipeline.primitive_entries.is_empty()
}
