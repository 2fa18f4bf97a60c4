//! Describing a pipeline, and compiling it for a target.

mod bindings;
mod distances;
mod guard;
pub mod kind;
mod link;
mod lower;
mod lower_stage;
mod lowered;
mod output;
mod primitives;
mod program;
mod prune;
mod split_samplers;
mod state;

use std::{fmt, marker::PhantomData, num::NonZeroU32, sync::Arc};

use naga::{Module, ResourceBinding, ShaderStage};
use wgpu_types::{MultisampleState, PrimitiveTopology};

pub use output::{Compiled, CompiledRender, CompiledStage};
pub use state::{
    Clip, ClipMode, ClipPlanes, DepthClamp, ParameterPlacement, Robustness, State, VertexOffsets,
};

use crate::{
    ClipSpace, Entry, Error, ErrorKind, MslTarget, PrimitiveEntry, PrimitiveState, Result, Shader,
    SpirvTarget, Stage, VertexBuffer,
    back::{Backend, Platform, WriterChecks, naga_ir::NagaTarget, wgsl::WgslTarget},
    ir,
    limits::{MAX_BLOCK_DEPTH, stack::with_stack},
    passes::robustness::StorageLayers,
    passes::{Multisampling, parameters},
};
use kind::{Kind, Rasterizing};
use primitives::PrimitiveEntries;

/// A vertex stage, perhaps a fragment stage, and the state they will run under.
pub type RenderPipeline<'a> = Pipeline<'a, kind::Render>;

/// A compute stage, and the state it will run under.
pub type ComputePipeline<'a> = Pipeline<'a, kind::Compute>;

/// One stage of any kind, compiled without knowing the others.
pub type SingleStage<'a> = Pipeline<'a, kind::Alone>;

/// Is given the name of a pass, and a stage's module after it.
pub type Inspector<'a> = &'a (dyn Fn(&str, &Module) + Sync);

/// Entry points and their [`State`]: a [`RenderPipeline`], [`ComputePipeline`] or [`SingleStage`].
#[derive(Clone)]
pub struct Pipeline<'a, K> {
    pub(crate) stages: Stages<'a>,
    pub(crate) primitive_entries: PrimitiveEntries<'a>,
    pub(crate) state: State,
    /// Runtime parameters that get a place whether or not a stage reads them.
    pub(crate) reserved_parameters: parameters::Layout,
    passes: Vec<UserPass<'a>>,
    inspector: Option<Inspector<'a>>,
    kind: PhantomData<K>,
}

/// A function from [`Pipeline::pass`].
#[derive(Clone)]
struct UserPass<'a> {
    name: String,
    run: Arc<PassFunction<'a>>,
}

type PassFunction<'a> = dyn Fn(&mut Stage) -> Result<()> + Send + Sync + 'a;

/// The entry points of a pipeline.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stages<'a> {
    Render { vertex: Entry<'a>, fragment: Option<Entry<'a>> },
    Compute(Entry<'a>),
    Alone(Entry<'a>),
}

impl<'a> Stages<'a> {
    /// Each entry point, with the stage that it must be of.
    fn slots(self) -> impl Iterator<Item = (Entry<'a>, Option<ShaderStage>)> + Clone {
        let (first, stage, fragment) = match self {
            Self::Render { vertex, fragment } => (vertex, Some(ShaderStage::Vertex), fragment),
            Self::Compute(entry) => (entry, Some(ShaderStage::Compute), None),
            Self::Alone(entry) => (entry, None, None),
        };
        [(first, stage)]
            .into_iter()
            .chain(fragment.map(|entry| (entry, Some(ShaderStage::Fragment))))
    }

    /// The entry points, in the order in which they run.
    pub(crate) fn entries(self) -> impl Iterator<Item = Entry<'a>> + Clone {
        self.slots().map(|(entry, _)| entry)
    }

    fn check_kinds(self) -> Result<()> {
        for (entry, wanted) in self.slots() {
            if let Some(wanted) = wanted.filter(|&wanted| wanted != entry.stage()) {
                let (name, stage, wanted) =
                    (entry.name(), ir::stage_name(entry.stage()), ir::stage_name(wanted));
                let message =
                    format!("`{name}` is a {stage} entry point, where a {wanted} one is needed");
                return Err(Error::new(ErrorKind::EntryPoint, message));
            }
        }
        Ok(())
    }
}

impl<'a> RenderPipeline<'a> {
    /// A depth-only pipeline with the default [`State`].
    pub fn new(vertex: Entry<'a>) -> Self {
        Self::of(Stages::Render { vertex, fragment: None })
    }

    /// Sets the fragment stage, which may come from another shader.
    #[must_use]
    pub fn fragment(mut self, entry: impl Into<Option<Entry<'a>>>) -> Self {
        if let Stages::Render { fragment, .. } = &mut self.stages {
            *fragment = entry.into();
        }
        self
    }

    /// Adds tessellation stages, which are emulated on every target. The reflection's
    /// [`Steps`](crate::reflection::Steps) tell how to draw.
    #[must_use]
    pub fn tessellation(
        mut self,
        control: PrimitiveEntry<'a>,
        evaluation: PrimitiveEntry<'a>,
    ) -> Self {
        self.primitive_entries.tessellation = Some([control, evaluation]);
        self
    }

    /// Adds a geometry stage, which is emulated likewise. It is fed by the tessellation stages, or
    /// else by primitives of the pipeline's [`topology`](Self::topology).
    #[must_use]
    pub fn geometry(mut self, entry: PrimitiveEntry<'a>) -> Self {
        self.primitive_entries.geometry = Some(entry);
        self
    }

    /// Sets what tessellation and geometry stages do not declare themselves.
    #[must_use]
    pub fn primitives(mut self, state: PrimitiveState) -> Self {
        self.state.primitives = state;
        self
    }
}

impl<'a> ComputePipeline<'a> {
    /// A pipeline with the default [`State`].
    pub fn new(compute: Entry<'a>) -> Self {
        Self::of(Stages::Compute(compute))
    }
}

impl<'a> SingleStage<'a> {
    /// A stage with the default [`State`].
    pub fn new(entry: Entry<'a>) -> Self {
        Self::of(Stages::Alone(entry))
    }
}

impl<'a, K: Kind> Pipeline<'a, K> {
    fn of(stages: Stages<'a>) -> Self {
        Self {
            stages,
            primitive_entries: PrimitiveEntries::default(),
            state: State::default(),
            reserved_parameters: parameters::Layout::default(),
            passes: Vec::new(),
            inspector: None,
            kind: PhantomData,
        }
    }

    /// Replaces the whole state.
    #[must_use]
    pub fn state(self, state: State) -> Self {
        Self { state, ..self }
    }

    /// Turns bounds checks off, or on again.
    #[must_use]
    pub fn robustness(mut self, robustness: Robustness) -> Self {
        self.state.robustness = robustness;
        self
    }

    /// Gives the override with this name or `@id` a value. Booleans are 0 and 1.
    #[must_use]
    pub fn constant(mut self, name: impl Into<String>, value: f64) -> Self {
        self.state.overrides.insert(name.into(), value);
        self
    }

    /// Gives the length of the binding array at `binding`.
    #[must_use]
    pub fn binding_array_count(mut self, binding: ResourceBinding, count: NonZeroU32) -> Self {
        self.state.binding_array_counts.insert(binding, count);
        self
    }

    /// Says where the runtime parameters go.
    #[must_use]
    pub fn parameters(mut self, placement: ParameterPlacement) -> Self {
        self.state.parameters = placement;
        self
    }

    /// Adds a pass of the caller's own, which is run on each vertex, fragment and compute stage.
    ///
    /// Such passes run in the order in which they were added, once the overrides are constants and
    /// before all other passes. So their code gets bounds checks and the target's fixes too. If one
    /// leaves a stage invalid, the error has its `name`.
    #[must_use]
    pub fn pass(
        mut self,
        name: impl Into<String>,
        pass: impl Fn(&mut Stage) -> Result<()> + Send + Sync + 'a,
    ) -> Self {
        self.passes.push(UserPass { name: name.into(), run: Arc::new(pass) });
        self
    }

    /// Has `inspector` called after each pass, to dump or check the module.
    #[must_use]
    pub fn inspect(self, inspector: Inspector<'a>) -> Self {
        Self { inspector: Some(inspector), ..self }
    }

    /// Compiles to the Metal Shading Language.
    pub fn to_msl(&self, target: &MslTarget) -> Result<K::Output<String>> {
        self.compile(target)
    }

    /// Compiles to SPIR-V for Vulkan.
    pub fn to_spirv(&self, target: &SpirvTarget) -> Result<K::Output<Vec<u32>>> {
        self.compile(target)
    }

    /// Compiles to WGSL.
    pub fn to_wgsl(&self) -> Result<K::Output<String>> {
        self.to_wgsl_with(&WgslTarget::default())
    }

    /// Like [`to_wgsl`](Self::to_wgsl), with options.
    pub fn to_wgsl_with(&self, target: &WgslTarget) -> Result<K::Output<String>> {
        self.compile(target)
    }

    /// Compiles to one valid module per stage, for wgpu.
    ///
    /// The layer of a storage texture is [left to wgpu](StorageLayers::LeftToWgpu). To write the
    /// module with naga yourself, set its `image_load` policy to `Restrict`.
    pub fn to_naga(&self) -> Result<K::Output<Module>> {
        self.compile(&NagaTarget {
            storage_layers: StorageLayers::LeftToWgpu,
            checks: WriterChecks::NONE,
            platform: Platform::PossiblyMetal,
        })
    }

    fn compile<B: Backend>(&self, backend: &B) -> Result<K::Output<B::Code>> {
        let (stages, reflection) =
            self.with_stack(|| self.lower(backend, backend.traits())?.emit(backend))?;
        K::output(stages, reflection)
            .ok_or_else(|| Error::new(ErrorKind::Internal, "no stage was compiled"))
    }

    /// Runs `work` on a stack that is large enough for the pipeline's shaders.
    pub(crate) fn with_stack<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let deepest = self.shaders().map(|shader| shader.block_depth).max().unwrap_or(0);
        // A user's pass may write code that nests deeper than the shader's.
        with_stack(if self.passes.is_empty() { deepest } else { MAX_BLOCK_DEPTH }, work)
    }
}

impl<'a, K> Pipeline<'a, K> {
    /// The shader of each stage.
    fn shaders(&self) -> impl Iterator<Item = &'a Shader> + Clone + use<'a, K> {
        let between = self.primitive_entries.iter().map(|entry| entry.shader());
        self.stages.entries().map(|entry| entry.shader).chain(between)
    }
}

impl<K: Rasterizing> Pipeline<'_, K> {
    /// Pulls the vertex attributes from buffers with these layouts, in the order of their slots.
    #[must_use]
    pub fn vertex_buffers(mut self, layouts: impl IntoIterator<Item: Into<VertexBuffer>>) -> Self {
        self.state.vertex_buffers = layouts.into_iter().map(Into::into).collect();
        self
    }

    /// Puts vertex buffer *i* in the group of `first`, *i* bindings after it.
    #[must_use]
    pub fn pull_from(mut self, first: ResourceBinding) -> Self {
        self.state.pulling_group = Some(first.group);
        self.state.first_pulling_binding = first.binding;
        self
    }

    /// Says where vertex 0 lies in what is bound for a pulled buffer.
    #[must_use]
    pub fn vertex_offsets(mut self, offsets: VertexOffsets) -> Self {
        self.state.vertex_offsets = offsets;
        self
    }

    /// Sets the kind of primitives, which decides whether a point size is written.
    #[must_use]
    pub fn topology(mut self, topology: PrimitiveTopology) -> Self {
        self.state.topology = Some(topology);
        self
    }

    /// Sets the sample count, the sample mask and alpha-to-coverage.
    #[must_use]
    pub fn multisample(mut self, state: MultisampleState) -> Self {
        self.state.multisampling = Multisampling {
            count: Some(state.count),
            alpha_to_coverage: state.alpha_to_coverage_enabled,
        };
        // No API has more than 32 samples.
        self.sample_mask(state.mask as u32)
    }

    /// Has the fragment stage apply this sample mask.
    #[must_use]
    pub fn sample_mask(mut self, mask: u32) -> Self {
        self.state.sample_mask = mask;
        self
    }

    /// Converts the position from this clip space: for shaders that have y down, or OpenGL's depth.
    #[must_use]
    pub fn clip_space(mut self, from: ClipSpace) -> Self {
        self.state.clip_space = from;
        self
    }

    /// Says whether `frag_depth` is clamped.
    #[must_use]
    pub fn depth_clamp(mut self, clamp: DepthClamp) -> Self {
        self.state.depth_clamp = clamp;
        self
    }

    /// Says how clip and cull distances take effect: a [`ClipMode`], or a whole [`Clip`].
    #[must_use]
    pub fn clip(mut self, clip: impl Into<Clip>) -> Self {
        self.state.clip = clip.into();
        self
    }
}

impl<K> fmt::Debug for Pipeline<'_, K> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Pipeline")
            .field("stages", &self.stages)
            .field("state", &self.state)
            .finish_non_exhaustive()
    }
}
