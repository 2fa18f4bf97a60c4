//! What a wgpu user expects to keep: layouts, vertex buffers and errors as in plain wgpu.

use naga::StorageAccess;
use naga_pipeline::{
    ComputePipeline, ErrorKind, RenderPipeline, Shader, Stage, ir,
    wgpu::{ComputeDescriptor, DevicePipeline, Layout, RenderDescriptor},
};
use wgpu::{BindGroupEntry, BufferUsages, ShaderStages, VertexBufferLayout};

use crate::{
    gpu::{Binding, Gpu, Target},
    routes::{COVER, ROUTES, stages},
};

pub const TARGETS: &[Option<wgpu::ColorTargetState>] = &[Some(wgpu::ColorTargetState {
    format: wgpu::TextureFormat::Rgba32Float,
    blend: None,
    write_mask: wgpu::ColorWrites::ALL,
})];

/// A shader whose vertex stage has these `inputs`, and covers the target with `color`.
pub fn painting(declarations: &str, inputs: &str, color: &str) -> Shader {
    Shader::from_wgsl(&format!(
        "{declarations}
         struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) color: vec4f }}
         @vertex fn vs(@builtin(vertex_index) i: u32, {inputs}) -> Out {{
             return Out(vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0.5, 1), vec4f({color}));
         }}
         @fragment fn fs(in: Out) -> @location(0) vec4f {{ return in.color; }}"
    ))
    .unwrap()
}

/// The red of the one pixel that `pipeline` draws, after `bind`.
pub fn red(pipeline: &wgpu::RenderPipeline, bind: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> f32 {
    let image = Gpu::get().render(Target::default(), |pass| {
        pass.set_pipeline(pipeline);
        bind(pass);
        pass.draw(0..3, 0..1);
    });
    image.colors[0][0]
}

/// One `f32` for each instance.
pub const fn per_instance(attributes: &[wgpu::VertexAttribute]) -> Option<VertexBufferLayout<'_>> {
    let step_mode = wgpu::VertexStepMode::Instance;
    Some(VertexBufferLayout { array_stride: 4, step_mode, attributes })
}

pub fn group(
    layout: &wgpu::BindGroupLayout,
    resources: &[wgpu::BindingResource<'_>],
) -> wgpu::BindGroup {
    let entries = (0..).zip(resources.iter().cloned());
    let entries: Vec<_> =
        entries.map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
    let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
    Gpu::get().device.create_bind_group(&descriptor)
}

const FIRST: &[Option<VertexBufferLayout<'_>>] =
    &[per_instance(&wgpu::vertex_attr_array![0 => Float32])];

fn plain(pipeline: &RenderPipeline<'_>) -> DevicePipeline<wgpu::RenderPipeline> {
    let descriptor = RenderDescriptor { buffers: FIRST, targets: TARGETS, ..Default::default() };
    pipeline.to_wgpu(Gpu::get().device, &descriptor).unwrap()
}

#[test]
fn four_groups_and_set_vertex_buffer_on_a_huge_arena() {
    let gpu = Gpu::get();
    let limits = wgpu::Limits::downlevel_webgl2_defaults();
    let declare = |group| format!("@group({group}) @binding(0) var<uniform> u{group}: vec4f;");
    let shader = painting(
        &String::from_iter((0..4).map(declare)),
        "@location(0) a: f32",
        "a + u0 + u1 + u2 + u3",
    );
    let pipeline = stages(&shader).vertex_buffers(FIRST);
    let webgl = naga_pipeline::wgpu::Target::new(gpu.device, Layout::default());
    let prepared = naga_pipeline::wgpu::Target { limits, ..webgl }.naga(&pipeline).unwrap();
    assert_eq!((prepared.layout.groups.len(), prepared.reflection.vertex_buffers.len()), (4, 0));

    let pipeline = plain(&pipeline);
    assert_eq!(pipeline.added_group(), None);
    let arena = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 160 << 20,
        usage: BufferUsages::VERTEX | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    gpu.queue.write_buffer(&arena, 4, &100.0_f32.to_le_bytes());
    let one = gpu.buffer(&[1.0_f32; 4]);
    let ones = group(&pipeline.get_bind_group_layout(3), &[one.as_entire_binding()]);
    let set_groups = |pass: &mut wgpu::RenderPass<'_>| {
        (0..4).for_each(|index| pass.set_bind_group(index, &ones, &[]));
    };
    let direct = red(&pipeline, |pass| {
        set_groups(pass);
        pass.set_vertex_buffer(0, arena.slice(4..));
    });
    let mesh = pipeline.binder().vertex_buffer(0, arena.slice(4..)).finish().unwrap();
    let bound = red(&pipeline, |pass| {
        set_groups(pass);
        mesh.set(pass, &[]);
    });
    assert_eq!([direct, bound], [104.0; 2]);
}

#[test]
fn more_slots_than_the_device_has_are_pulled() {
    let gpu = Gpu::get();
    let slot = gpu.device.limits().max_vertex_buffers.min(16) - 1;
    let limits = wgpu::Limits { max_vertex_buffers: slot, ..gpu.device.limits() };
    let shader = painting("", "@location(0) a: f32", "a");
    let buffers = [vec![None; slot as usize], FIRST.to_vec()].concat();
    let pipeline = stages(&shader).vertex_buffers(&buffers);
    let target = naga_pipeline::wgpu::Target::new(gpu.device, Layout::default());
    assert!(target.naga(&pipeline).unwrap().reflection.vertex_buffers.is_empty());
    let prepared = naga_pipeline::wgpu::Target { limits, ..target }.naga(&pipeline).unwrap();
    assert_eq!(prepared.reflection.vertex_buffers[0].index, slot);
    assert!(prepared.vertex_buffers.is_empty());
}

#[test]
fn a_derived_layout_has_textures_samplers_immediates_and_dead_resources() {
    let gpu = Gpu::get();
    let shader = Shader::from_wgsl(&format!(
        "{COVER}
         @group(1) @binding(0) var sampled: texture_2d<f32>;
         @group(1) @binding(1) var nearest: sampler;
         @group(1) @binding(2) var loaded: texture_2d<f32>;
         @group(1) @binding(3) var<uniform> dead: vec4f;
         @group(1) @binding(4) var<uniform> never_named: vec4f;
         var<immediate> more: f32;
         @fragment fn fs() -> @location(0) vec4f {{
             let unread = dead.x;
             return textureSample(sampled, nearest, vec2f()) + textureLoad(loaded, vec2i(), 0) + more;
         }}"
    ))
    .unwrap();
    let [white, unfilterable] = [
        gpu.texture(wgpu::TextureFormat::Rgba8Unorm, [1, 1], 1, &[u32::MAX]),
        gpu.texture(wgpu::TextureFormat::R32Float, [1, 1], 1, &[20.0_f32]),
    ]
    .map(|texture| texture.create_view(&Default::default()));
    let (sampler, dead) = (gpu.device.create_sampler(&Default::default()), gpu.buffer(&[0_u32; 4]));
    let resources = [
        wgpu::BindingResource::TextureView(&white),
        wgpu::BindingResource::Sampler(&sampler),
        wgpu::BindingResource::TextureView(&unfilterable),
        dead.as_entire_binding(),
    ];
    let descriptor = RenderDescriptor { targets: TARGETS, ..Default::default() };
    for route in ROUTES {
        let pipeline = route.render_pipeline(gpu.device, &stages(&shader), &descriptor).unwrap();
        let own = group(&pipeline.get_bind_group_layout(1), &resources);
        let seen = red(&pipeline, |pass| {
            pass.set_bind_group(1, &own, &[]);
            pass.set_immediates(0, &300.0_f32.to_le_bytes());
        });
        assert_eq!(seen, 321.0, "{route:?}");

        let mut entries = Layout::derive([&stages(&shader)]).unwrap().groups.remove(1);
        entries.pop();
        let groups: &[&[_]] = &[&[], &entries];
        let lacking = RenderDescriptor { groups, immediate_size: 4, ..descriptor.clone() };
        let error = route.render_pipeline(gpu.device, &stages(&shader), &lacking).unwrap_err();
        assert!(error.message().contains("`dead` is at"), "{error}");
    }
}

#[test]
fn pipelines_share_a_derived_layout_with_a_dynamic_offset() {
    let gpu = Gpu::get();
    let both =
        "@group(0) @binding(0) var<uniform> a: vec4f; @group(0) @binding(1) var<uniform> b: vec4f;";
    let shaders = [painting(both, "", "a"), painting(both, "", "b")];
    let pipelines = shaders.each_ref().map(stages);
    let layout = Layout::derive(&pipelines).unwrap();
    assert!(layout.clone().dynamic(0, 2).unwrap_err().message().contains("no buffer at"));
    let layout = layout.dynamic(0, 1).unwrap();
    assert_eq!(layout.group(0)[0].visibility, ShaderStages::VERTEX);

    let groups = &layout.entries_by_group();
    let descriptor = RenderDescriptor { groups, targets: TARGETS, ..Default::default() };
    let [first, second] = pipelines.map(|each| each.to_wgpu(gpu.device, &descriptor).unwrap());
    let buffer = &gpu.buffer(&[[1.0_f32; 64], [2.0; 64]]);
    let head = wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(16) };
    let head = wgpu::BindingResource::Buffer(head);
    let shared = group(&first.get_bind_group_layout(0), &[head.clone(), head]);
    let seen =
        [first, second].map(|each| red(&each, |pass| pass.set_bind_group(0, &shared, &[256])));
    assert_eq!(seen, [1.0, 2.0]);

    let other = painting("@group(0) @binding(0) var<storage> a: vec4f;", "", "a");
    let clash = Layout::derive([&stages(&shaders[0]), &stages(&other)]).unwrap_err();
    assert!(clash.message().contains("different types"), "{clash}");
    let far = painting("@group(4000000000) @binding(0) var<uniform> a: vec4f;", "", "a");
    assert_eq!(Layout::derive([&stages(&far)]).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn an_existing_pipeline_layout_takes_no_additions() {
    let gpu = Gpu::get();
    let shader =
        painting("@group(0) @binding(1) var<uniform> u: vec4f;", "@location(0) a: f32", "a + u");
    let five = gpu.buffer(&[5.0_f32; 4]);
    let (own_layout, own) = gpu.bind_group(&[0, 1].map(|at| Binding::uniform(0, at, &five)));
    let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&own_layout)],
        ..Default::default()
    });
    let descriptor = RenderDescriptor {
        layout: Some(&layout),
        buffers: FIRST,
        targets: TARGETS,
        ..Default::default()
    };
    let pipeline = stages(&shader).to_wgpu(gpu.device, &descriptor).unwrap();
    let seen = red(&pipeline, |pass| {
        pass.set_bind_group(0, &own, &[]);
        pass.set_vertex_buffer(0, five.slice(..));
    });
    assert_eq!(seen, 10.0);

    let pulled =
        RenderDescriptor { fetch: naga_pipeline::wgpu::Fetch::Pulled, ..descriptor.clone() };
    let error = stages(&shader).to_wgpu(gpu.device, &pulled).unwrap_err();
    assert!(error.to_string().contains("entries in `groups` instead"), "{error}");
    let misfit = painting("@group(0) @binding(7) var<uniform> u: vec4f;", "", "u");
    let error = stages(&misfit).to_wgpu(gpu.device, &descriptor).unwrap_err();
    assert!(error.to_string().contains("binding: 7"), "{error}");
}

#[test]
fn what_wgpu_rejects_is_an_error() {
    let gpu = Gpu::get();
    let shader = painting("", "", "1");
    let multisample = wgpu::MultisampleState { count: 3, ..Default::default() };
    let descriptor = RenderDescriptor { targets: TARGETS, multisample, ..Default::default() };
    for route in ROUTES {
        let error = route.render_pipeline(gpu.device, &stages(&shader), &descriptor).unwrap_err();
        assert_eq!(error.message(), "wgpu rejects the pipeline");
        assert!(error.to_string().to_lowercase().contains("sample count"), "{error}");
    }
    assert_eq!(red(&plain(&stages(&shader)), |_| {}), 1.0);
}

#[test]
fn a_buffer_of_a_pass_is_bound_by_name() {
    let gpu = Gpu::get();
    let shader = Shader::from_wgsl("@compute @workgroup_size(1) fn main() {}").unwrap();
    let mark = |stage: &mut Stage| {
        let word = naga::TypeInner::Scalar(naga::Scalar::U32);
        let access = StorageAccess::LOAD | StorageAccess::STORE;
        let marks = stage.add_buffer("marks", access, |module| ir::types::intern(module, word));
        stage.edit(|b, _| b.store(b.global(marks), b.value(7_u32)));
        Ok(())
    };
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap()).pass("mark", mark);
    for route in ROUTES {
        let descriptor = ComputeDescriptor::default();
        let pipeline = route.compute_pipeline(gpu.device, &pipeline, &descriptor).unwrap();
        let missing = pipeline.binder().finish().unwrap_err().to_string();
        assert!(missing.contains(r#".pass_buffer("marks", slice)"#), "{missing}");
        let marks = gpu.buffer(&[0_u32]);
        let bound = pipeline.binder().pass_buffer("marks", marks.slice(..)).finish().unwrap();
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            bound.set_compute(&mut pass, &[]);
            pass.dispatch_workgroups(1, 1, 1);
        });
        assert_eq!(gpu.read::<u32>(&marks), [7], "{route:?}");
    }
}

/// wgpu's own GLSL would read `second` at byte 4.
#[test]
fn members_keep_their_offsets() {
    let gpu = Gpu::get();
    let declarations = "struct Spaced { @size(20) first: f32, @size(12) second: f32 }
        @group(0) @binding(0) var<uniform> a: Spaced;
        var<immediate> b: Spaced;";
    let pipeline = plain(&stages(&painting(declarations, "", "a.second * 10 + b.second")));
    let numbers = [0.0_f32, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
    let own =
        group(&pipeline.get_bind_group_layout(0), &[gpu.buffer(&numbers).as_entire_binding()]);
    let seen = red(&pipeline, |pass| {
        pass.set_bind_group(0, &own, &[]);
        pass.set_immediates(0, bytemuck::cast_slice(&numbers));
    });
    assert_eq!(seen, 55.0);
}
