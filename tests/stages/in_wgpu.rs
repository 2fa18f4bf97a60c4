//! `BoundSteps` draws what the driver's own stages draw.

use naga_pipeline::{
    ErrorKind, Result,
    naga::ShaderStage,
    reflection::{Slot, Steps},
    wgpu::{
        BoundSteps, DevicePipeline, DrawCall, Fetch, Layout, RenderDescriptor, Target as Device,
    },
};
use wgpu::{Buffer, BufferSlice, IndexFormat, PrimitiveTopology};

use crate::{
    geometry::{shrunk, sprites, table, with_restarts},
    gpu::{Gpu, Target},
    native::vk,
    scene::{Input, Picture, Scene, assert_alike},
    tessellation::shared_work,
};

const TARGET: Target = Target {
    size: [128; 2],
    samples: 1,
    color: Some(wgpu::TextureFormat::Rgba32Float),
    depth: false,
};

#[derive(Clone, Copy, Debug)]
enum Route {
    Safe,
    Passthrough,
}

/// A scene's pipeline and buffers.
struct Host<'a> {
    gpu: Gpu,
    scene: &'a Scene,
    pipeline: DevicePipeline<wgpu::RenderPipeline>,
    /// The counters, if a stage has them.
    group: Option<wgpu::BindGroup>,
    counters: Buffer,
    positions: Buffer,
    indices: Buffer,
}

/// A buffer whose `words` start where no storage binding can.
fn misaligned(gpu: &Gpu, words: &[u32]) -> Buffer {
    gpu.buffer(&[&[u32::MAX; 3], words].concat())
}

fn contents(buffer: &Buffer) -> BufferSlice<'_> {
    buffer.slice(12..)
}

fn topology(scene: &Scene) -> PrimitiveTopology {
    match scene.input {
        Input::Primitives(vk::PrimitiveTopology::POINT_LIST) => PrimitiveTopology::PointList,
        Input::Primitives(vk::PrimitiveTopology::LINE_STRIP) => PrimitiveTopology::LineStrip,
        _ => PrimitiveTopology::TriangleList,
    }
}

impl<'a> Host<'a> {
    fn new(scene: &'a Scene, route: Route) -> Self {
        let gpu = Gpu::get();
        let primitive = wgpu::PrimitiveState { topology: topology(scene), ..Default::default() };
        let targets = TARGET.color_targets();
        let descriptor = RenderDescriptor { primitive, targets: &targets, ..Default::default() };
        let pipeline = scene.with_pipeline(|pipeline| match route {
            Route::Safe => pipeline.to_wgpu(gpu.device, &descriptor),
            // SAFETY: the counters are large enough, and robustness is on.
            #[expect(unsafe_code)]
            Route::Passthrough => unsafe { pipeline.to_wgpu_passthrough(gpu.device, &descriptor) },
        });
        let pipeline = pipeline.unwrap();
        let counters = gpu.buffer(&[0_u32; 4]);
        let group = (pipeline.added_group() != Some(0)).then(|| {
            let entry = wgpu::BindGroupEntry { binding: 0, resource: counters.as_entire_binding() };
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[entry],
            })
        });
        let positions = misaligned(&gpu, bytemuck::cast_slice(&scene.positions));
        let indices = misaligned(&gpu, &scene.index_words());
        Self { gpu, scene, pipeline, group, counters, positions, indices }
    }

    fn bind(&self, capacity: u32) -> Result<BoundSteps> {
        let mut binder = self.pipeline.binder();
        if !self.scene.positions.is_empty() {
            binder = binder.vertex_buffer(0, contents(&self.positions));
        }
        if let Some(indices) = &self.scene.indices {
            binder = binder.index_buffer(contents(&self.indices), indices.format);
        }
        binder.finish_steps(capacity)
    }

    fn direct(&self) -> DrawCall<'static> {
        let (vertices, instances) = (self.scene.vertices.clone(), self.scene.instances.clone());
        match &self.scene.indices {
            None => DrawCall::Direct { vertices, instances },
            Some(all) => {
                DrawCall::Indexed { indices: vertices, base_vertex: all.base_vertex, instances }
            }
        }
    }

    fn draw(&self, steps: &BoundSteps, call: DrawCall<'_>) -> Result<Picture> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        steps.prepare(&mut encoder, call, &[], |pass| {
            pass.set_bind_group(0, self.group.as_ref(), &[]);
        })?;
        self.gpu.queue.submit([encoder.finish()]);
        let image = self.gpu.render(TARGET, |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, self.group.as_ref(), &[]);
            steps.draw(pass, &[]);
        });
        Ok(image.colors)
    }

    fn draw_indirectly(&self, steps: &BoundSteps) -> Picture {
        let words = if self.scene.indices.is_some() { 5 } else { 4 };
        let buffer = &misaligned(&self.gpu, &self.scene.header(0)[..words]);
        let call = match self.scene.indices {
            None => DrawCall::Indirect { buffer, offset: 12 },
            Some(_) => DrawCall::IndexedIndirect { buffer, offset: 12 },
        };
        self.draw(steps, call).unwrap()
    }

    fn needed_capacity(&self, steps: &BoundSteps) -> u32 {
        self.gpu.read::<u32>(steps.scratch())[Steps::NEEDED_CAPACITY_OFFSET as usize / 4]
    }
}

#[test]
fn direct_and_indirect_draws_on_both_routes() {
    let strips =
        with_restarts(table(vk::PrimitiveTopology::LINE_STRIP, "lines"), IndexFormat::Uint32);
    for scene in [shared_work(), sprites(), strips, shrunk()] {
        let native = scene.native().picture;
        for route in [Route::Safe, Route::Passthrough] {
            println!("{route:?}");
            let host = Host::new(&scene, route);
            let steps = host.bind(scene.capacity() + 100).unwrap();
            assert_alike(&host.draw(&steps, host.direct()).unwrap(), &native);
            assert_alike(&host.draw_indirectly(&steps), &native);
        }
    }
}

#[test]
fn a_draw_past_the_capacity_is_reported() {
    let scene = shared_work();
    let host = Host::new(&scene, Route::Safe);
    let steps = host.bind(scene.capacity() - 1).unwrap();
    let error = host.draw(&steps, host.direct()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("207 vertices"), "{error}");

    assert!(host.draw_indirectly(&steps).iter().all(|pixel| *pixel == [0.0; 4]));
    assert_eq!(host.needed_capacity(&steps), 207);
    assert_eq!(host.gpu.read::<u32>(&host.counters), [0; 4]);

    // The next draw that fits clears the report, and runs each invocation once.
    let one_instance = DrawCall::Indexed { indices: 3..72, base_vertex: 2, instances: 3..4 };
    host.draw(&steps, one_instance).unwrap();
    assert_eq!(host.needed_capacity(&steps), 0);
    assert_eq!(host.gpu.read::<u32>(&host.counters)[..2], [8, 2]);

    let nothing = DrawCall::Direct { vertices: 0..0, instances: 0..1 };
    assert!(host.draw(&steps, nothing).unwrap().iter().all(|pixel| *pixel == [0.0; 4]));
}

#[test]
fn mistakes_are_errors() {
    #[track_caller]
    fn refused<T>(result: Result<T>, text: &str) {
        let error = result.map(drop).unwrap_err().to_string();
        assert!(error.contains(text), "{error}");
    }
    let scene = shared_work();
    let host = Host::new(&scene, Route::Safe);
    let binder = host.pipeline.binder().vertex_buffer(0, contents(&host.positions));
    refused(binder.clone().finish(), "`finish_steps`");
    let most = host.pipeline.reflection().steps.as_ref().unwrap().max_capacity;
    refused(host.bind(most), "and the device allows");
    refused(host.bind(most + 1), "this pipeline can take");
    let without_indices = binder.finish_steps(1000).unwrap();
    refused(host.draw(&without_indices, host.direct()), "no index buffer");

    let steps = host.bind(1000).unwrap();
    let too_long = DrawCall::Indexed { indices: 0..73, base_vertex: 0, instances: 0..1 };
    refused(host.draw(&steps, too_long), "the index buffer has 72");
    refused(
        host.draw(&steps, DrawCall::Indirect { buffer: &host.counters, offset: 4 }),
        "16 bytes",
    );

    let descriptor = RenderDescriptor { fetch: Fetch::FixedFunction, ..Default::default() };
    refused(scene.with_pipeline(|it| it.to_wgpu(host.gpu.device, &descriptor)), "must be pulled");
}

#[test]
fn every_backend_takes_the_stages_within_the_default_limits() {
    let device = |backend| Device {
        backend,
        features: wgpu::Features::empty(),
        limits: wgpu::Limits::default(),
        layout: Layout::default(),
        fetch: Fetch::Auto,
    };
    for scene in [shared_work(), sprites(), shrunk()] {
        // Their fragment stages read the primitive's id, which is passed as a varying.
        scene.with_pipeline(|pipeline| {
            assert!(device(wgpu::Backend::Dx12).naga(&pipeline).unwrap().steps_layout().is_some());
            assert!(device(wgpu::Backend::BrowserWebGpu).wgsl(&pipeline).unwrap().stages.len() > 2);
        });
    }

    // On Metal, each buffer has the slot at which wgpu binds it for that kind of stage.
    let prepared = shared_work().with_pipeline(|it| device(wgpu::Backend::Metal).msl(&it)).unwrap();
    assert!(prepared.vertex_buffers.is_empty());
    for stage in &prepared.reflection.stages {
        let layout = match stage.stage {
            ShaderStage::Compute => prepared.steps_layout().unwrap(),
            _ => prepared.layout.clone(),
        };
        let slots = layout.metal_slots(stage.stage, &[]).unwrap();
        for resource in &stage.resources {
            let slot = slots.resources[&resource.resource_binding()];
            assert_eq!(resource.slot, Slot::Buffer(slot), "{resource:?}");
        }
    }
}
