//! One draw or one dispatch, from its code to its result.

use std::ops::Range;

use naga_pipeline::{CompiledRender, CompiledStage, VertexBuffer};

use super::{Binding, Gpu, Image, SCALAR_SAMPLE_MASK, Stage, Target, layer, tolerating};

/// A pipeline and one draw with it. By default a triangle, into one pixel.
#[derive(Clone, Debug)]
pub struct Draw {
    pub vertex: Stage,
    pub fragment: Option<Stage>,
    pub bindings: Vec<Binding>,
    pub immediates: Vec<u8>,
    /// For fixed-function fetch.
    pub vertex_buffers: Vec<(VertexBuffer, wgpu::Buffer)>,
    pub topology: wgpu::PrimitiveTopology,
    /// The pipeline's own mask.
    pub sample_mask: u32,
    pub target: Target,
    pub vertices: Range<u32>,
    pub instances: Range<u32>,
}

impl Draw {
    pub fn new(vertex: Stage, fragment: impl Into<Option<Stage>>) -> Self {
        Self {
            vertex,
            fragment: fragment.into(),
            bindings: Vec::new(),
            immediates: Vec::new(),
            vertex_buffers: Vec::new(),
            topology: wgpu::PrimitiveTopology::TriangleList,
            sample_mask: u32::MAX,
            target: Target::default(),
            vertices: 0..3,
            instances: 0..1,
        }
    }

    /// With what `to_spirv`, `to_naga` or `to_wgsl` gave.
    pub fn of<T>(compiled: CompiledRender<T>) -> Self
    where
        Stage: From<CompiledStage<T>>,
    {
        Self::new(compiled.vertex.into(), compiled.fragment.map(Stage::from))
    }
}

/// A compute pipeline and one dispatch with it. By default of one workgroup.
#[derive(Clone, Debug)]
pub struct Dispatch {
    pub stage: Stage,
    pub bindings: Vec<Binding>,
    pub immediates: Vec<u8>,
    pub workgroups: [u32; 3],
}

impl Dispatch {
    pub fn new(stage: impl Into<Stage>, bindings: impl Into<Vec<Binding>>) -> Self {
        let (stage, bindings) = (stage.into(), bindings.into());
        Self { stage, bindings, immediates: Vec::new(), workgroups: [1; 3] }
    }
}

impl Gpu {
    #[track_caller]
    pub fn draw(&self, draw: &Draw) -> Image {
        self.draw_tolerating(draw, (!draw.vertex.is_spirv()).then_some(SCALAR_SAMPLE_MASK))
    }

    /// Like [`draw`](Self::draw), where making the pipeline may cause messages with `text`.
    #[track_caller]
    pub fn draw_tolerating(&self, draw: &Draw, text: Option<&str>) -> Image {
        let (layout, groups) = self.bind(&draw.bindings, &draw.immediates);
        let create = || self.render_pipeline(draw, &layout);
        let pipeline = text.map_or_else(create, |text| tolerating(text, create));
        layer::assert_silent();
        self.render(draw.target, |pass| {
            pass.set_pipeline(&pipeline);
            (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            for (slot, (_, buffer)) in (0..).zip(&draw.vertex_buffers) {
                pass.set_vertex_buffer(slot, buffer.slice(..));
            }
            if !draw.immediates.is_empty() {
                pass.set_immediates(0, &draw.immediates);
            }
            pass.draw(draw.vertices.clone(), draw.instances.clone());
        })
    }

    #[track_caller]
    pub fn dispatch(&self, dispatch: &Dispatch) {
        let (layout, groups) = self.bind(&dispatch.bindings, &dispatch.immediates);
        let pipeline = self.compute_pipeline(&dispatch.stage, &layout);
        layer::assert_silent();
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            if !dispatch.immediates.is_empty() {
                pass.set_immediates(0, &dispatch.immediates);
            }
            let [x, y, z] = dispatch.workgroups;
            pass.dispatch_workgroups(x, y, z);
        });
        layer::assert_silent();
    }

    fn render_pipeline(&self, draw: &Draw, layout: &wgpu::PipelineLayout) -> wgpu::RenderPipeline {
        let buffers = draw.vertex_buffers.iter().map(|(layout, _)| {
            let VertexBuffer { array_stride, step_mode, ref attributes } = *layout;
            Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
        });
        let fragment = draw.fragment.as_ref().map(|stage| (stage.create(self.device), stage));
        let targets = draw.target.color_targets();
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module: &draw.vertex.create(self.device),
                entry_point: Some(&draw.vertex.entry_point),
                compilation_options: Default::default(),
                buffers: &buffers.collect::<Vec<_>>(),
            },
            fragment: fragment.as_ref().map(|(module, stage)| wgpu::FragmentState {
                module,
                entry_point: Some(&stage.entry_point),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState { topology: draw.topology, ..Default::default() },
            depth_stencil: draw.target.depth_stencil(),
            multisample: wgpu::MultisampleState {
                count: draw.target.samples,
                mask: draw.sample_mask.into(),
                alpha_to_coverage_enabled: false,
            },
            multiview_mask: None,
            cache: None,
        })
    }

    pub(super) fn compute_pipeline(
        &self,
        stage: &Stage,
        layout: &wgpu::PipelineLayout,
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(layout),
            module: &stage.create(self.device),
            entry_point: Some(&stage.entry_point),
            compilation_options: Default::default(),
            cache: None,
        })
    }
}
