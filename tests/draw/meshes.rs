//! A mesh is bound once, for every pipeline with its vertex layouts.

use naga_pipeline::{
    Clip, ClipMode, ClipPlanes, ParameterPlacement, RenderPipeline, Shader,
    passes::parameters::Values,
    wgpu::{DevicePipeline, Fetch, RenderDescriptor},
};
use wgpu::{VertexBufferLayout, vertex_attr_array};

use crate::{
    drop_in::{TARGETS, group, painting, per_instance, red},
    gpu::{Binding, Gpu},
    routes::{ROUTES, stages},
};

pub const TWO: &[Option<VertexBufferLayout<'_>>] = &[
    per_instance(&vertex_attr_array![0 => Float32]),
    per_instance(&vertex_attr_array![1 => Float32]),
];

fn descriptor(fetch: Fetch) -> RenderDescriptor<'static> {
    RenderDescriptor { buffers: TWO, fetch, targets: TARGETS, ..Default::default() }
}

fn create(
    shader: &Shader,
    descriptor: &RenderDescriptor<'_>,
) -> DevicePipeline<wgpu::RenderPipeline> {
    stages(shader).to_wgpu(Gpu::get().device, descriptor).unwrap()
}

#[test]
fn whatever_each_shader_reads() {
    let gpu = Gpu::get();
    let shaders = [
        painting("", "@location(0) a: f32, @location(1) b: f32", "a + b"),
        painting("", "@location(0) a: f32", "a"),
        painting("", "@location(1) b: f32", "b"),
        painting("", "", "0.5"),
    ];
    let numbers = gpu.buffer(&Vec::from_iter((0..128_u8).map(f32::from)));
    for (fetch, [a, b]) in
        [(Fetch::Auto, [1, 70]), (Fetch::Pulled, [1, 70]), (Fetch::PulledAligned, [64, 0])]
    {
        for route in ROUTES {
            let pipelines = shaders.each_ref().map(|shader| {
                route.render_pipeline(gpu.device, &stages(shader), &descriptor(fetch)).unwrap()
            });
            for maker in &pipelines {
                let binder = maker.binder().vertex_buffer(0, numbers.slice(4 * a..));
                let mesh = binder.vertex_buffer(1, numbers.slice(4 * b..)).finish().unwrap();
                let seen = pipelines.each_ref().map(|each| red(each, |pass| mesh.set(pass, &[])));
                let [a, b] = [a as f32, b as f32];
                assert_eq!(seen, [a + b, a, b, 0.5], "{fetch:?} {route:?}");
            }
            // A slot that is not read may be left out.
            let mesh =
                pipelines[2].binder().vertex_buffer(1, numbers.slice(256..)).finish().unwrap();
            assert_eq!(red(&pipelines[2], |pass| mesh.set(pass, &[])), 64.0);
        }
    }
}

#[test]
fn whatever_groups_each_pipeline_has() {
    let gpu = Gpu::get();
    let shadow = painting("", "@location(0) a: f32", "a");
    let lit =
        painting("@group(1) @binding(0) var<uniform> u: vec4f;", "@location(1) b: f32", "b + u");
    let numbers = gpu.buffer(&[10.0_f32, 20.0, 30.0, 40.0]);
    for (added_group, indices) in [(None, [0, 2]), (Some(3), [3, 3])] {
        let descriptor = RenderDescriptor { added_group, ..descriptor(Fetch::Pulled) };
        let [shadow, lit] = [&shadow, &lit].map(|shader| create(shader, &descriptor));
        assert_eq!([shadow.added_group(), lit.added_group()], indices.map(Some));
        let own = group(&lit.get_bind_group_layout(1), &[numbers.as_entire_binding()]);
        let binder = shadow.binder().vertex_buffer(0, numbers.slice(4..));
        let mesh = binder.vertex_buffer(1, numbers.slice(8..)).finish().unwrap();
        let seen = red(&lit, |pass| {
            pass.set_bind_group(1, &own, &[]);
            match added_group {
                Some(_) => mesh.set(pass, &[]),
                None => mesh.set_for(&lit, pass, &[]),
            }
        });
        assert_eq!(seen, 40.0);
    }
    // Pinning the group does not ask for pulling.
    let pinned = RenderDescriptor { added_group: Some(3), ..descriptor(Fetch::Auto) };
    assert_eq!(create(&shadow, &pinned).added_group(), None);
}

/// Plane 0 cuts everything away.
const CLIPPED: &str = "
    enable clip_distances;
    struct Out { @builtin(position) at: vec4f, @builtin(clip_distances) planes: array<f32, 1> }
    @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {
        return Out(vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0.5, 1), array(-1.0));
    }";

fn with_runtime_planes(shader: &Shader) -> RenderPipeline<'_> {
    stages(shader).clip(Clip {
        mode: ClipMode::Emulate,
        planes: ClipPlanes::Runtime,
        ..Clip::default()
    })
}

#[test]
fn with_parameters_that_only_another_pipeline_reads() {
    let gpu = Gpu::get();
    let source =
        format!("{CLIPPED} @fragment fn fs() -> @location(0) vec4f {{ return vec4f(1); }}");
    let clipped = Shader::from_wgsl(&source).unwrap();
    let clipped =
        with_runtime_planes(&clipped).to_wgpu(gpu.device, &descriptor(Fetch::Pulled)).unwrap();
    assert!(
        clipped.binder().finish().unwrap_err().message().contains("`clip_planes` has no value")
    );
    let plain = create(&painting("", "", "1"), &descriptor(Fetch::Pulled));
    for (values, expected) in [(Values::default(), 0.0), (Values::default().clip_planes(0), 1.0)] {
        let mesh = plain.binder().values(values).finish().unwrap();
        assert_eq!(red(&clipped, |pass| mesh.set(pass, &[])), expected);
    }
}

/// More sets of parameters than one block holds.
#[test]
fn many_meshes_keep_their_own_offsets() {
    let gpu = Gpu::get();
    let shader = painting("", "@location(0) a: f32, @location(1) b: f32", "a * 100 + b");
    let pipeline = create(&shader, &descriptor(Fetch::Pulled));
    let numbers = gpu.buffer(&Vec::from_iter((0..64_u8).map(f32::from)));
    let bind = |index: u64| {
        let binder = pipeline.binder().vertex_buffer(0, numbers.slice(index / 64 * 4..));
        binder.vertex_buffer(1, numbers.slice(index % 64 * 4..)).finish().unwrap()
    };
    let meshes = Vec::from_iter((0..1024).chain(0..2).map(bind));
    let seen = [0, 65, 700, 1023, 1025].map(|at| red(&pipeline, |pass| meshes[at].set(pass, &[])));
    assert_eq!(seen, [0.0, 101.0, 1060.0, 1563.0, 1.0]);
}

#[test]
fn parameters_behind_the_immediates_of_another_stage() {
    let gpu = Gpu::get();
    let shader = Shader::from_wgsl(&format!(
        "{CLIPPED} var<immediate> tint: vec4f; @fragment fn fs() -> @location(0) vec4f {{ return tint; }}"
    ))
    .unwrap();
    let descriptor = RenderDescriptor { targets: TARGETS, ..Default::default() };
    for placement in
        [ParameterPlacement::Immediates { offset: None }, ParameterPlacement::default()]
    {
        let pipeline = with_runtime_planes(&shader).parameters(placement);
        let pipeline = pipeline.to_wgpu(gpu.device, &descriptor).unwrap();
        let seen = [0, 1].map(|planes| {
            let bound = pipeline.binder().values(Values::default().clip_planes(planes)).finish();
            red(&pipeline, |pass| {
                // Read as planes, these bits would all be on.
                pass.set_immediates(0, bytemuck::cast_slice(&[0x3fff_ffff_u32; 4]));
                bound.unwrap().set(pass, &[]);
            })
        });
        assert_eq!(seen, [f32::from_bits(0x3fff_ffff), 0.0], "{placement:?}");
    }
}

#[test]
fn parameters_behind_immediates_that_no_stage_has() {
    let gpu = Gpu::get();
    let source =
        format!("{CLIPPED} @fragment fn fs() -> @location(0) vec4f {{ return vec4f(1); }}");
    let shader = Shader::from_wgsl(&source).unwrap();
    let unused = [Binding::uniform(0, 0, &gpu.buffer(&[0_u32]))];
    let groups: &[&[_]] = &[&[unused[0].entry]];
    let descriptor =
        RenderDescriptor { groups, immediate_size: 16, targets: TARGETS, ..Default::default() };
    let pipeline =
        with_runtime_planes(&shader).parameters(ParameterPlacement::Immediates { offset: None });
    let pipeline = pipeline.to_wgpu(gpu.device, &descriptor);
    if crate::gpu::is_opengl() {
        assert!(pipeline.unwrap_err().to_string().contains("set `immediate_size` to 0"));
        return;
    }
    let pipeline = pipeline.unwrap();
    let seen = [0, 1].map(|planes| {
        let bound = pipeline.binder().values(Values::default().clip_planes(planes)).finish();
        red(&pipeline, |pass| {
            pass.set_bind_group(0, &gpu.bind_group(&unused).1, &[]);
            bound.unwrap().set(pass, &[]);
        })
    });
    assert_eq!(seen, [1.0, 0.0]);
}

#[test]
fn behind_a_group_that_only_dead_code_uses() {
    let gpu = Gpu::get();
    let dead = "@group(0) @binding(0) var<uniform> dead: vec4f;";
    let shader = painting(
        &format!("{dead} fn same(a: f32) -> f32 {{ let unread = dead.x; return a; }}"),
        "@location(0) a: f32",
        "same(a)",
    );
    let numbers = gpu.buffer(&[7.0_f32; 4]);
    for route in ROUTES {
        let pipeline =
            route.render_pipeline(gpu.device, &stages(&shader), &descriptor(Fetch::Pulled));
        let pipeline = pipeline.unwrap();
        assert_eq!(pipeline.added_group(), Some(1), "{route:?}");
        let own = group(&pipeline.get_bind_group_layout(0), &[numbers.as_entire_binding()]);
        let mesh = pipeline.binder().vertex_buffer(0, numbers.slice(..)).finish().unwrap();
        let seen = red(&pipeline, |pass| {
            pass.set_bind_group(0, &own, &[]);
            mesh.set(pass, &[]);
        });
        assert_eq!(seen, 7.0, "{route:?}");
    }
}
