//! Each resource reaches the variable that it is meant for.

use std::num::NonZeroU32;

use naga::ResourceBinding;
use naga_pipeline::{
    ComputePipeline, DepthClamp, ParameterPlacement, Shader,
    passes::parameters::Values,
    wgpu::{ComputeDescriptor, Fetch, RenderDescriptor},
};
use wgpu::{BindGroupEntry, BindingResource, ShaderStages, VertexBufferLayout};

use crate::{
    gpu::{Binding, Gpu, Target},
    routes::{COVER, ROUTES, Scene, stages},
};

#[test]
fn sparse_numbers_among_unused_and_hidden_entries() {
    let shader = Shader::from_wgsl(
        "@group(0) @binding(40) var<storage, read_write> seen: array<u32, 3>;
         @group(0) @binding(7) var<storage> a: u32;
         @group(2) @binding(900) var<storage> b: u32;
         @group(2) @binding(3) var<uniform> c: u32;
         @compute @workgroup_size(1) fn main() { seen = array(a, b, c); }",
    )
    .unwrap();
    let gpu = Gpu::get();
    let numbered = |group, binding| Binding::read_only(group, binding, &gpu.buffer(&[binding]));
    let mut hidden = numbered(2, 1);
    hidden.entry.visibility = ShaderStages::FRAGMENT;
    for route in ROUTES {
        let seen = gpu.buffer(&[0_u32; 3]);
        let first =
            [Binding::storage(0, 40, &seen), numbered(0, 7), numbered(0, 2), numbered(0, 8)];
        let uniform = Binding::uniform(2, 3, &gpu.buffer(&[3_u32]));
        let third = [numbered(2, 900), hidden.clone(), uniform, numbered(2, 4)];
        route
            .dispatch(&ComputePipeline::new(shader.entry("main").unwrap()), &[&first, &[], &third]);
        assert_eq!(gpu.read::<u32>(&seen), [7, 900, 3], "{route:?}");
    }
}

/// Each vertex has the same colour, which is added to a uniform one and an immediate one.
const TINTED: &str = "
    @group(0) @binding(9) var<uniform> tint: vec4f;
    var<immediate> more: vec3f;
    struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat) color: vec4f }
    @vertex fn vs(@builtin(vertex_index) i: u32, @location(3) color: vec4f) -> Out {
        return Out(vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0.5, 1), color + vec4f(more, 0));
    }
    @fragment fn fs(in: Out) -> @location(0) vec4f { return in.color + tint; }";

const COLORS: [Option<VertexBufferLayout<'static>>; 2] = [
    None,
    Some(VertexBufferLayout {
        array_stride: 0,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![3 => Float32x4],
    }),
];

#[test]
fn additions_share_a_group_and_the_immediates() {
    let gpu = Gpu::get();
    let shader = Shader::from_wgsl(TINTED).unwrap();
    let colors = gpu.buffer(&[9.0_f32, 1.0, 2.0, 3.0, 4.0]);
    let tints = gpu.buffer(&[[0.0_f32; 64], [10.0; 64]]);
    let mut tint = Binding::uniform(0, 9, &tints).entry;
    if let wgpu::BindingType::Buffer { has_dynamic_offset, .. } = &mut tint.ty {
        *has_dynamic_offset = true;
    }
    let size = wgpu::BufferSize::new(16);
    let resource = BindingResource::Buffer(wgpu::BufferBinding { buffer: &tints, offset: 0, size });
    let own = [BindGroupEntry { binding: 9, resource }];
    let descriptor = RenderDescriptor {
        groups: &[&[tint]],
        immediate_size: 20,
        fetch: Fetch::Pulled,
        targets: &Target::default().color_targets(),
        ..Default::default()
    };

    let at = |binding| ResourceBinding { group: 0, binding };
    let pipeline = || stages(&shader).vertex_buffers(&COLORS);
    let immediates = ParameterPlacement::Immediates { offset: None };
    for route in ROUTES {
        for pipeline in [
            pipeline().pull_from(at(10)),
            // Before the uniform, whose rank then changes.
            pipeline().pull_from(at(0)),
            pipeline().parameters(ParameterPlacement::Uniform(at(4))),
            pipeline().pull_from(at(0)).parameters(immediates),
        ] {
            let pipeline = route.render_pipeline(gpu.device, &pipeline, &descriptor).unwrap();
            let binder = pipeline.binder().entries(&own).vertex_buffer(1, colors.slice(4..));
            let bound = binder.finish().unwrap();
            let image = gpu.render(Target::default(), |pass| {
                pass.set_pipeline(&pipeline);
                bound.set(pass, &[256]);
                pass.set_immediates(0, bytemuck::cast_slice(&[100.0_f32; 5]));
                pass.draw(0..3, 0..1);
            });
            assert_eq!(image.colors, [[111.0, 112.0, 113.0, 14.0]], "{route:?}");
        }
    }
}

#[test]
fn what_is_bound_can_be_set_in_a_render_bundle() {
    let gpu = Gpu::get();
    let source = format!("{COVER} @fragment fn fs() -> @builtin(frag_depth) f32 {{ return 0; }}");
    let shader = Shader::from_wgsl(&source).unwrap();
    let target = Target { color: None, depth: true, ..Target::default() };
    let descriptor =
        RenderDescriptor { depth_stencil: target.depth_stencil(), ..Default::default() };
    let pipeline = stages(&shader).depth_clamp(DepthClamp::Runtime);
    let pipeline = pipeline.to_wgpu(gpu.device, &descriptor).unwrap();
    let bound =
        pipeline.binder().values(Values::default().depth_range(0.25, 1.0)).finish().unwrap();

    let mut bundle =
        gpu.device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            depth_stencil: Some(wgpu::RenderBundleDepthStencil {
                format: crate::gpu::DEPTH_FORMAT,
                depth_read_only: false,
                stencil_read_only: true,
            }),
            sample_count: 1,
            ..Default::default()
        });
    bundle.set_pipeline(&pipeline);
    bound.set(&mut bundle, &[]);
    bundle.draw(0..3, 0..1);
    let bundle = bundle.finish(&Default::default());
    assert_eq!(gpu.render(target, |pass| pass.execute_bundles([&bundle])).depths, [0.25]);
}

/// Not every driver has binding arrays, so this looks at the code without running it.
#[test]
fn a_binding_array_takes_its_length_from_the_layout() {
    let shader = Shader::from_wgsl(
        "enable wgpu_binding_array;
         @group(0) @binding(0) var<storage, read_write> which: u32;
         @group(0) @binding(5) var images: binding_array<texture_2d<u32>>;
         @compute @workgroup_size(1) fn main() { which = textureDimensions(images[which]).x; }",
    )
    .unwrap();
    let gpu = Gpu::get();
    let texture = gpu.texture(wgpu::TextureFormat::R32Uint, [1, 1], 1, &[0_u32]);
    let mut images = Binding::texture(0, 5, &texture).entry;
    images.count = NonZeroU32::new(37);
    let entries = [Binding::storage(0, 0, &gpu.buffer(&[0_u32])).entry, images];
    let layout = naga_pipeline::wgpu::Layout::new(&[&entries], 0);
    let mut target = naga_pipeline::wgpu::Target::new(gpu.device, layout);
    target.features |= wgpu::Features::TEXTURE_BINDING_ARRAY
        | wgpu::Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING;

    let pipeline = ComputePipeline::new(shader.entry("main").unwrap());
    let prepared = target.spirv(&pipeline).unwrap();
    assert_eq!(prepared.reflection.stages[0].resources[1].count, Some(37));
    let module = &target.naga(&pipeline).unwrap().stages[0].code;
    let mut expressions =
        naga_pipeline::ir::functions(module).flat_map(|(_, f)| f.expressions.iter());
    assert!(
        expressions.any(|(_, each)| *each == naga::Expression::Literal(naga::Literal::U32(36)))
    );
}

#[test]
fn a_compute_pipeline_has_its_overrides_immediates_and_workgroup_memory() {
    let shader = Shader::from_wgsl(
        "override lanes: u32;
         var<immediate> step: u32;
         var<workgroup> total: atomic<u32>;
         @group(0) @binding(0) var<storage, read_write> result: u32;
         @compute @workgroup_size(lanes) fn main(@builtin(local_invocation_index) lane: u32) {
             atomicAdd(&total, step);
             workgroupBarrier();
             if lane == 0 { result = atomicLoad(&total); }
         }",
    )
    .unwrap();
    let gpu = Gpu::get();
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap()).constant("lanes", 24.0);
    for route in ROUTES {
        let result = gpu.buffer(&[0_u32]);
        let bindings = [Binding::storage(0, 0, &result)];
        let groups: &[&[_]] = &[&[bindings[0].entry]];
        let descriptor = ComputeDescriptor { groups, immediate_size: 4, ..Default::default() };
        let pipeline = route.compute_pipeline(gpu.device, &pipeline, &descriptor).unwrap();
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &gpu.bind_group(&bindings).1, &[]);
            pass.set_immediates(0, &5_u32.to_le_bytes());
            pass.dispatch_workgroups(1, 1, 1);
        });
        assert_eq!(gpu.read::<u32>(&result), [120], "{route:?}");
    }
}

#[test]
fn f16_passes_between_stages() {
    let shader = Shader::from_wgsl(
        "enable f16;
         struct Out { @builtin(position) at: vec4f, @location(0) half: vec2h }
         @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {
             return Out(vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0.5, 1), vec2h(0.5, -2));
         }
         @fragment fn fs(in: Out) -> @location(0) vec4f { return vec4f(vec2f(in.half), 0, 1); }",
    )
    .unwrap();
    for route in ROUTES {
        assert_eq!(route.draw(&stages(&shader), &Scene::default()).colors, [[0.5, -2.0, 0.0, 1.0]]);
    }
}
