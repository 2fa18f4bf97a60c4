//! Fitting a pipeline to a device and a layout, for each of the three routes. Nothing here touches
//! the device itself.

use naga::{Module, ShaderStage, valid::Capabilities};
use wgpu_types::{Backend as Api, Features, Limits};

use super::{
    Layout,
    additions::{self, Delivery},
    checks,
};
use crate::{
    CompiledStage, MslTarget, Pipeline, Reflection, Result, SpirvTarget, VertexBuffer,
    VertexOffsets,
    back::{Backend, Platform, WriterChecks, naga_ir::NagaTarget},
    kind::Kind,
    passes::robustness::StorageLayers,
    reflection::StageReflection,
};

/// Who reads the pipeline's vertex buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fetch {
    /// The vertex stage, from slices at any offset that `set_vertex_buffer` takes.
    #[default]
    Pulled,
    /// The vertex stage, from slices that start at a multiple of
    /// `min_storage_buffer_offset_alignment`. This saves it a runtime parameter for each.
    PulledAligned,
    /// wgpu, as it would without this crate.
    FixedFunction,
}

/// A device and a layout to compile for.
///
/// [`to_wgpu`](crate::RenderPipeline::to_wgpu) makes one by itself. Use it directly to compile
/// ahead of time, or to make wgpu's objects yourself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The device's backend.
    pub backend: Api,
    /// The device's features.
    pub features: Features,
    /// The device's limits.
    pub limits: Limits,
    /// The shaders' own resources.
    pub layout: Layout,
    /// Who reads the vertex buffers.
    pub fetch: Fetch,
}

/// Code for wgpu, and what wgpu must be told beside it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fitted<T> {
    /// The stages, a vertex stage first.
    pub stages: Vec<CompiledStage<T>>,
    /// What the stages need bound.
    pub reflection: Reflection,
    /// The target's layout, with the entries of the pulled buffers and the runtime parameters.
    pub layout: Layout,
    /// The group that those entries are in, if there are any.
    pub added_group: u32,
    /// The layouts for `VertexState::buffers`, whose buffers go to `set_vertex_buffer`.
    pub vertex_buffers: Vec<VertexBuffer>,
    /// The part of the sample mask that is left to `MultisampleState::mask`.
    pub sample_mask: u32,
}

/// How code gets to the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    Naga,
    Spirv,
    Msl,
}

impl Target {
    /// `device`, with vertices pulled.
    pub fn new(device: &wgpu::Device, layout: Layout) -> Self {
        Self {
            backend: device.adapter_info().backend,
            features: device.features(),
            limits: device.limits(),
            layout,
            fetch: Fetch::default(),
        }
    }

    /// Compiles for `ShaderSource::Naga`, and leaves it to wgpu to bound loops, check divisions and
    /// zero workgroup memory.
    pub fn naga<K: Kind>(&self, pipeline: &Pipeline<'_, K>) -> Result<Fitted<Module>> {
        self.naga_with(pipeline, WriterChecks::NONE)
    }

    /// Compiles for `ShaderSource::Naga`, with `checks` in the code.
    pub(super) fn naga_with<K: Kind>(
        &self,
        pipeline: &Pipeline<'_, K>,
        checks: WriterChecks,
    ) -> Result<Fitted<Module>> {
        let storage_layers = match self.backend {
            Api::Vulkan => StorageLayers::LeftToWgpu,
            _ => StorageLayers::Guarded,
        };
        let platform = match self.backend {
            Api::Vulkan => Platform::Vulkan,
            Api::Metal => Platform::PossiblyMetal,
            Api::Dx12 | Api::Gl | Api::BrowserWebGpu | Api::Noop => Platform::Other,
        };
        self.fit(pipeline, Route::Naga, |_| Ok(NagaTarget { storage_layers, checks, platform }))
    }

    /// Compiles for passthrough on Vulkan.
    pub fn spirv<K: Kind>(&self, pipeline: &Pipeline<'_, K>) -> Result<Fitted<Vec<u32>>> {
        // wgpu flips its viewport, and does not tell whether `f16` can pass between stages. The
        // defaults suit both.
        let fitted = self.fit(pipeline, Route::Spirv, |layout| {
            Ok(SpirvTarget {
                version: self.spirv_version(),
                bindings: Some(layout.vulkan_bindings()),
                ..SpirvTarget::default()
            })
        })?;
        for stage in &fitted.reflection.stages {
            checks::features::vulkan(stage)?;
        }
        Ok(fitted)
    }

    /// Compiles for passthrough on Metal.
    pub fn msl<K: Kind>(&self, pipeline: &Pipeline<'_, K>) -> Result<Fitted<String>> {
        self.fit(pipeline, Route::Msl, |layout| {
            let slots =
                [ShaderStage::Vertex, ShaderStage::Fragment, ShaderStage::Compute].map(|stage| {
                    Ok((stage, layout.metal_slots(stage, &pipeline.state.vertex_buffers)?))
                });
            Ok(MslTarget {
                slots: slots.into_iter().collect::<Result<_>>()?,
                ..MslTarget::default()
            })
        })
    }

    /// Whether wgpu hands `MultisampleState::mask` on to the driver.
    pub(super) fn honours_sample_mask(&self) -> bool {
        match self.backend {
            Api::Vulkan | Api::Dx12 | Api::BrowserWebGpu | Api::Noop => true,
            Api::Metal | Api::Gl => false,
        }
    }

    /// wgpu does not tell its version of Vulkan. Whatever needs more than SPIR-V 1.0 also needs a
    /// feature that vouches for Vulkan 1.1, and then the default will do.
    fn spirv_version(&self) -> Option<(u8, u8)> {
        let later = Features::SUBGROUP
            | Features::SUBGROUP_VERTEX
            | Features::EXPERIMENTAL_COOPERATIVE_MATRIX
            | Features::EXPERIMENTAL_MESH_SHADER
            | Features::EXPERIMENTAL_RAY_QUERY;
        (!self.features.intersects(later)).then_some((1, 0))
    }

    fn fit<K: Kind, B: Backend>(
        &self,
        pipeline: &Pipeline<'_, K>,
        route: Route,
        backend_for: impl Fn(&Layout) -> Result<B> + Sync,
    ) -> Result<Fitted<B::Code>> {
        let mut pipeline = pipeline.clone();
        let state = &mut pipeline.state;
        let added_group = additions::place(state, &self.layout)?;
        for entry in pipeline.stages.entries() {
            checks::resources::check_group(&self.layout, added_group, entry)?;
        }
        state.binding_array_counts = self.layout.binding_array_counts();
        state.max_inter_stage_variables = self.limits.max_inter_stage_shader_variables;

        let delivery =
            if route == Route::Msl { Delivery::VertexSlots } else { Delivery::BindGroup };
        let vertex_buffers = match (self.fetch, delivery) {
            (Fetch::FixedFunction, _) => std::mem::take(&mut state.vertex_buffers),
            (_, Delivery::VertexSlots) => state.vertex_buffers.clone(),
            (_, Delivery::BindGroup) => Vec::new(),
        };
        state.vertex_offsets = match (self.fetch, delivery) {
            (Fetch::Pulled, Delivery::BindGroup) => VertexOffsets::Runtime,
            _ => VertexOffsets::Zero,
        };
        let sample_mask = if route == Route::Naga && self.honours_sample_mask() {
            std::mem::replace(&mut state.sample_mask, u32::MAX)
        } else {
            u32::MAX
        };

        pipeline.with_stack(|| {
            let backend = backend_for(&self.layout)?;
            let mut traits = backend.traits();
            // wgpu enables cull distances on no device, so they are emulated in SPIR-V too.
            traits.capabilities -= Capabilities::CULL_DISTANCE;
            let lowered = pipeline.lower(&backend, traits)?;
            let reflection = &lowered.reflection;
            for (stage, own) in lowered.stages.iter().zip(&reflection.stages) {
                checks::stage(self, route, &stage.module, own, &vertex_buffers)
                    .map_err(|error| stage.shader.locate(error))?;
            }
            let added = additions::entries(reflection, delivery);
            checks::limits::added(self, added_group, &added)?;
            let layout = additions::extend(&self.layout, added_group, added, reflection)?;
            checks::limits::layout(self, &layout, reflection)?;
            checks::limits::vertex_buffers(&self.limits, &layout, &vertex_buffers)?;

            // wgpu numbers its slots by the layout, which holds what the passes added to any stage.
            let (stages, reflection) = lowered.emit(&backend_for(&layout)?)?;
            Ok(Fitted { stages, reflection, layout, added_group, vertex_buffers, sample_mask })
        })
    }
}

impl<T> Fitted<T> {
    /// The same, with the code of each stage turned into something else.
    pub(super) fn map<U>(self, mut turn: impl FnMut(T, &StageReflection) -> U) -> Fitted<U> {
        let Self { stages, reflection, layout, added_group, vertex_buffers, sample_mask } = self;
        let stages = stages.into_iter().zip(&reflection.stages).map(|(compiled, own)| {
            let CompiledStage { stage, entry_point, code } = compiled;
            CompiledStage { stage, entry_point, code: turn(code, own) }
        });
        let stages = stages.collect();
        Fitted { stages, reflection, layout, added_group, vertex_buffers, sample_mask }
    }
}
