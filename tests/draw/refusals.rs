//! What cannot be made or bound is an error that says what to change, before wgpu sees it.

use naga::ResourceBinding;
use naga_pipeline::{
    ClipMode, ComputePipeline, DepthClamp, ParameterPlacement, RenderPipeline, Result, Shader,
    VertexBuffer,
    wgpu::{Fetch, Layout, RenderDescriptor, Target},
};
use wgpu::{BindGroupLayoutEntry, BufferUsages, Limits, ShaderStages, TextureFormat};

use crate::{
    glsl,
    gpu::{self, Binding, Gpu},
    planes::vertex_stage,
    routes::{COVER, ROUTES, Route, Scene, stages},
};

const MESH: &str = "
    @vertex fn vs(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }
    @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";

fn positions() -> [VertexBuffer; 1] {
    let attributes = wgpu::vertex_attr_array![0 => Unorm8x2].to_vec();
    [VertexBuffer { array_stride: 4, attributes, ..Default::default() }]
}

#[track_caller]
fn assert_says<T>(result: Result<T>, words: &[&str]) {
    let text = result.err().expect("an error").to_string();
    assert!(words.iter().all(|word| text.contains(word)), "{text}\nlacks one of {words:?}");
}

/// A device with WebGPU's limits, and no feature.
fn plain(groups: &[&[BindGroupLayoutEntry]]) -> Target {
    Target {
        backend: wgpu::Backend::Vulkan,
        features: wgpu::Features::empty(),
        limits: Limits::defaults(),
        layout: Layout::new(groups, 0),
        fetch: Fetch::Pulled,
    }
}

fn read_only(binding: u32) -> BindGroupLayoutEntry {
    Binding::read_only(0, binding, &Gpu::get().buffer(&[0_u32])).entry
}

#[test]
fn slices_that_cannot_be_pulled() {
    let gpu = Gpu::get();
    let shader = Shader::from_wgsl(MESH).unwrap();
    let pipeline = stages(&shader).vertex_buffers(positions());
    let buffer = |size, usage| {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        gpu.device.create_buffer(&descriptor)
    };
    let (good, odd) = (buffer(512, BufferUsages::STORAGE), buffer(10, BufferUsages::STORAGE));
    let vertex_only = buffer(12, BufferUsages::VERTEX);
    for (slice, fetch, words) in [
        (Some(vertex_only.slice(..)), Fetch::Pulled, "add `BufferUsages::STORAGE`"),
        (Some(odd.slice(..)), Fetch::Pulled, "pad the buffer to 12 bytes"),
        (Some(good.slice(2..)), Fetch::Pulled, "a multiple of 4"),
        (Some(vertex_only.slice(2..)), Fetch::FixedFunction, "a multiple of 4"),
        (Some(good.slice(..)), Fetch::FixedFunction, "add `BufferUsages::VERTEX`"),
        (Some(good.slice(4..)), Fetch::PulledAligned, "use `Fetch::Pulled`"),
        (None, Fetch::Pulled, "add `.vertex_buffer(0, slice)`"),
        (None, Fetch::FixedFunction, "add `.vertex_buffer(0, slice)`"),
    ] {
        let scene = Scene { vertex_buffers: vec![slice], fetch, ..Scene::default() };
        assert_says(Route::Naga.try_draw(&pipeline, &scene), &["vertex buffer 0", words]);
    }
}

#[test]
fn a_missing_value_or_entry() {
    let source = format!("{COVER} @fragment fn fs() -> @builtin(frag_depth) f32 {{ return 0; }}");
    let shader = Shader::from_wgsl(&source).unwrap();
    let target = gpu::Target { color: None, depth: true, ..Default::default() };
    let pipeline = stages(&shader).depth_clamp(DepthClamp::Runtime);
    let mut scene = Scene { target, ..Scene::default() };
    assert_says(Route::Naga.try_draw(&pipeline, &scene), &["`min_depth` has no value"]);

    scene.values = scene.values.depth_range(0.0, 1.0);
    scene.bindings.push(Binding::uniform(0, 3, &Gpu::get().buffer(&[0_u32])));
    let shared = pipeline.pull_from(ResourceBinding { group: 0, binding: 0 });
    assert_says(Route::Naga.try_draw(&shared, &scene), &["@binding(3)", "`.entries(..)`"]);
}

#[test]
fn a_pipeline_over_the_devices_limits() {
    let shader = Shader::from_wgsl(MESH).unwrap();
    let pipeline = stages(&shader).vertex_buffers(positions());
    let one = [read_only(2)];
    assert_says(
        plain(&[&one[..]; 4]).naga(&pipeline),
        &["5 bind groups", "max_bind_groups", "group: 0, binding: 3"],
    );
    let eight = Vec::from_iter((0..8).map(read_only));
    assert_says(plain(&[&eight]).spirv(&pipeline), &["9 storage buffers", "Fetch::FixedFunction"]);
    let webgl = Target { limits: Limits::downlevel_webgl2_defaults(), ..plain(&[]) };
    assert_says(webgl.naga(&pipeline), &["VERTEX_STORAGE"]);
    let far = pipeline.clone().pull_from(ResourceBinding { group: u32::MAX - 1, binding: 0 });
    assert_says(plain(&[]).naga(&far), &["max_bind_groups"]);
    let few = Limits {
        max_buffers_and_acceleration_structures_per_shader_stage: 2,
        ..Limits::defaults()
    };
    assert_says(
        Target { limits: few, ..plain(&[&one]) }.naga(&pipeline),
        &["3 buffers in its vertex"],
    );
    let immediates = pipeline.parameters(ParameterPlacement::Immediates { offset: None });
    assert_says(plain(&[]).naga(&immediates), &["Features::IMMEDIATES"]);

    let shader = Shader::from_wgsl("@compute @workgroup_size(32, 32) fn main() {}").unwrap();
    let wide = ComputePipeline::new(shader.entry("main").unwrap());
    assert_says(plain(&[]).spirv(&wide), &["1024 invocations", "allows 256"]);
}

#[test]
fn vertex_buffers_over_the_devices_limits_can_only_be_pulled_from_a_group() {
    let shader = Shader::from_wgsl(MESH).unwrap();
    let [one] = positions();
    let far = wgpu::vertex_attr_array![0 => Unorm8x2, 16 => Unorm8x2].to_vec();
    let ninth = [vec![VertexBuffer::default(); 8], vec![one.clone()]].concat();
    for (buffers, limit) in [
        (ninth, "max_vertex_buffers"),
        (
            vec![VertexBuffer { array_stride: 4096, ..one.clone() }],
            "max_vertex_buffer_array_stride",
        ),
        (vec![VertexBuffer { attributes: far, ..one.clone() }], "max_vertex_attributes"),
    ] {
        let pipeline = stages(&shader).vertex_buffers(buffers);
        assert_says(Target { fetch: Fetch::FixedFunction, ..plain(&[]) }.naga(&pipeline), &[limit]);
        assert_says(plain(&[]).msl(&pipeline), &[limit, "`to_wgpu`"]);
        assert!(plain(&[]).naga(&pipeline).is_ok());
    }
}

#[test]
fn a_forgotten_group_is_not_blamed_on_the_additions() {
    let source = format!("@group(1) @binding(0) var<uniform> tint: vec4f; {MESH}");
    let target = plain(&[&[read_only(0)]]);
    let unused = Shader::from_wgsl(&source).unwrap();
    assert!(target.naga(&stages(&unused).vertex_buffers(positions())).is_ok());
    let used = Shader::from_wgsl(&source.replace("vec4f(1)", "tint")).unwrap();
    let prepared = target.naga(&stages(&used).vertex_buffers(positions()));
    assert_says(prepared, &["`tint`", "the layout has no entry", "`groups`"]);
}

#[test]
fn a_feature_that_the_device_lacks() {
    let shader = Shader::from_wgsl(&vertex_stage(2)).unwrap();
    let target = plain(&[&[read_only(0)]]);
    assert_says(target.naga(&stages(&shader)), &["CLIP_DISTANCES", "ClipMode::Emulate"]);
    assert!(target.spirv(&stages(&shader).clip(ClipMode::Emulate)).is_ok());

    let source = "enable f16; @vertex fn vs() -> @builtin(position) vec4f { var h = 1h; return vec4f(f32(h)); }";
    let shader = Shader::from_wgsl(source).unwrap();
    assert_says(target.spirv(&stages(&shader)), &["the device does not have", "FLOAT16"]);
    assert_says(target.naga(&stages(&shader)), &["the device does not have", "FLOAT16"]);

    let source = "void main() { gl_Position = vec4(gl_BaseVertex); }";
    let shader = Shader::from_spirv(&glsl::compile("vert", source)).unwrap();
    let pipeline = RenderPipeline::new(shader.entry("main").unwrap());
    assert_says(target.spirv(&pipeline), &["SHADER_DRAW_INDEX"]);
    assert_says(target.naga(&pipeline), &["SHADER_DRAW_INDEX", "SV_VulkanVertexID"]);
    let direct3d = Target { backend: wgpu::Backend::Dx12, ..target };
    assert_says(direct3d.naga(&pipeline), &["base vertex", "Vulkan and Metal only"]);
}

#[test]
fn a_layout_that_does_not_fit_the_shader() {
    let check = |declaration: &str, using: &str, entry: BindGroupLayoutEntry| {
        let source = format!(
            "@group(0) @binding(0) {declaration}; @compute @workgroup_size(1) fn main() {{ {using}; }}"
        );
        let shader = Shader::from_wgsl(&source).unwrap();
        plain(&[&[entry]]).spirv(&ComputePipeline::new(shader.entry("main").unwrap()))
    };
    let (storage, reading) = ("var<storage> it: vec4u", "var copy = it");
    assert!(check(storage, reading, read_only(0)).is_ok());
    assert_says(check(storage, reading, read_only(1)), &["`it`", "has no entry", storage]);
    let hidden = BindGroupLayoutEntry { visibility: ShaderStages::VERTEX, ..read_only(0) };
    assert_says(check(storage, reading, hidden), &["not visible to the compute stage"]);

    let mut short = read_only(0);
    if let wgpu::BindingType::Buffer { min_binding_size, .. } = &mut short.ty {
        *min_binding_size = wgpu::BufferSize::new(12);
    }
    let texture = Gpu::get().texture(TextureFormat::R32Uint, [1, 1], 1, &[0_u32]);
    let sampled = Binding::texture(0, 0, &texture).entry;
    let stored =
        Binding::storage_texture(0, 0, &texture, wgpu::StorageTextureAccess::WriteOnly).entry;
    let measuring = "var size = textureDimensions(it)";
    for (declaration, using, entry) in [
        (storage, reading, short),
        ("var<uniform> it: u32", reading, read_only(0)),
        ("var<storage, read_write> it: u32", "it = 1", read_only(0)),
        ("var it: texture_2d<f32>", measuring, sampled),
        ("var it: texture_3d<u32>", measuring, sampled),
        ("var it: texture_storage_2d<r32float, write>", measuring, stored),
        ("var it: texture_storage_2d<r32uint, read>", measuring, stored),
    ] {
        assert_says(check(declaration, using, entry), &["does not fit the layout's entry"]);
    }
}

#[test]
fn additions_at_a_binding_of_the_layout() {
    let shader = Shader::from_wgsl(MESH).unwrap();
    let pipeline = stages(&shader).vertex_buffers(positions());
    let pipeline = pipeline.pull_from(ResourceBinding { group: 0, binding: 0 });
    let target = plain(&[&[read_only(1), read_only(6)]]);
    assert_says(target.naga(&pipeline), &["entry at binding 1", "start them at binding 7"]);
}

#[test]
fn stages_that_do_not_fit_each_other_their_attributes_or_their_targets() {
    let draw = |route: Route, vertex: &str, fragment: &str, buffers: &[VertexBuffer]| {
        let source = format!(
            "struct Out {{ @builtin(position) at: vec4f, @location(1) shade: f32 }}
             @vertex fn vs({vertex}) -> Out {{ return Out(); }}
             @fragment fn fs{fragment}"
        );
        let shader = Shader::from_wgsl(&source).unwrap();
        let scene = Scene { fetch: Fetch::FixedFunction, ..Scene::default() };
        route.try_draw(&stages(&shader).vertex_buffers(buffers), &scene)
    };
    for route in ROUTES {
        for (fragment, words) in [
            ("(@location(2) shade: f32) {}", "is not written by the vertex stage"),
            ("(@location(1) shade: vec2f) {}", "one type in the vertex stage"),
            ("(@location(1) @interpolate(flat) shade: f32) {}", "one interpolation"),
            ("() {}", "is written by no fragment output"),
            ("() -> @location(0) vec4u { return vec4u(); }", "cannot take a `vec4<u32>`"),
            ("() -> @location(0) vec2f { return vec2f(); }", "cannot take a `vec2<f32>`"),
        ] {
            assert_says(draw(route, "", fragment, &[]), &[words]);
        }
        assert_says(draw(route, "@location(0) a: f32", "() {}", &[]), &["no vertex attribute"]);
        assert_says(draw(route, "@location(0) a: u32", "() {}", &positions()), &["`unorm8x2`"]);
    }
}

#[test]
fn state_that_is_given_twice() {
    let shader = Shader::from_wgsl(COVER).unwrap();
    let (device, descriptor) = (Gpu::get().device, RenderDescriptor::default());
    let points = stages(&shader).topology(wgpu::PrimitiveTopology::PointList);
    assert_says(points.to_wgpu(device, &descriptor), &["disagree on `topology`"]);
    let four =
        stages(&shader).multisample(wgpu::MultisampleState { count: 4, ..Default::default() });
    assert_says(four.to_wgpu(device, &descriptor), &["disagree on `multisample`"]);
}

#[test]
fn passthrough_on_a_device_without_it() {
    let gpu = Gpu::get();
    let (device, _) = pollster::block_on(gpu.adapter.request_device(&Default::default())).unwrap();
    let shader = Shader::from_wgsl("@compute @workgroup_size(1) fn main() {}").unwrap();
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap());
    let made = Route::Passthrough.compute_pipeline(&device, &pipeline, &Default::default());
    assert_says(made, &["PASSTHROUGH_SHADERS", "`to_wgpu`"]);
    assert!(Route::Naga.compute_pipeline(&device, &pipeline, &Default::default()).is_ok());
}

#[test]
fn what_wgpus_glsl_cannot_have() {
    let opengl = Target { backend: wgpu::Backend::Gl, ..plain(&[]) };
    let multisample = wgpu::MultisampleState { count: 4, ..Default::default() };
    let shader = Shader::from_wgsl(&vertex_stage(1)).unwrap();
    let clipped = stages(&shader).clip(ClipMode::Emulate);
    assert!(opengl.naga(&clipped).is_ok());
    assert_says(
        opengl.naga(&clipped.multisample(multisample)),
        &["`sample_mask`", "multisampling"],
    );

    let shader = Shader::from_wgsl(COVER).unwrap();
    let masked = stages(&shader).multisample(multisample);
    assert!(opengl.naga(&masked).is_ok());
    assert_says(opengl.naga(&masked.sample_mask(0b0101)), &["`sample_mask`", "OpenGL"]);
}

#[test]
fn a_vulkan_feature_that_wgpu_never_enables() {
    let shader = Shader::from_wgsl(
        "enable wgpu_binding_array;
         @group(0) @binding(0) var images: binding_array<texture_storage_2d<r32uint, write>, 4>;
         @group(1) @binding(0) var<uniform> which: u32;
         @compute @workgroup_size(1) fn main() { textureStore(images[which], vec2i(), vec4u()); }",
    )
    .unwrap();
    let pipeline = ComputePipeline::new(shader.entry("main").unwrap());
    let target = Target { features: wgpu::Features::all(), ..plain(&[]) };
    assert_says(
        target.spirv(&pipeline),
        &["shaderStorageImageArrayDynamicIndexing", "never enables"],
    );
    assert!(target.naga(&pipeline).is_ok());

    let shader = Shader::from_wgsl(&format!(
        "@group(0) @binding(0) var<storage, read_write> seen: u32; {}",
        COVER.replace("return", "seen = i; return")
    ))
    .unwrap();
    assert_says(plain(&[]).spirv(&stages(&shader)), &["Features::VERTEX_WRITABLE_STORAGE"]);
}

#[test]
fn native_clip_distances_take_the_highest_locations() {
    let target = Target { features: wgpu::Features::CLIP_DISTANCES, ..plain(&[]) };
    let compile = |planes: u32, location: u32| {
        let shader = Shader::from_wgsl(&format!(
            "enable clip_distances;
             struct Out {{
                 @builtin(position) at: vec4f,
                 @builtin(clip_distances) planes: array<f32, {planes}>,
                 @location({location}) color: vec4f,
             }}
             @vertex fn vs() -> Out {{ var out: Out; out.color.x = 1; return out; }}
             @fragment fn fs(@location({location}) color: vec4f) -> @location(0) vec4f {{ return color; }}"
        ));
        target.spirv(&stages(&shader.unwrap()))
    };
    for (planes, highest) in [(1, 14), (4, 14), (5, 13)] {
        compile(planes, highest).unwrap();
        assert_says(compile(planes, highest + 1), &["clip distances"]);
    }
}

#[test]
fn a_layer_or_viewport_from_the_shader() {
    for (variable, name) in [("gl_Layer", "layer"), ("gl_ViewportIndex", "viewport")] {
        let source = format!(
            "#extension GL_ARB_shader_viewport_layer_array : require
             void main() {{ gl_Position = vec4(0); {variable} = gl_InstanceIndex; }}"
        );
        let shader = Shader::from_spirv(&glsl::compile("vert", &source)).unwrap();
        let pipeline = RenderPipeline::new(shader.entry("main").unwrap());
        let target = Target { features: wgpu::Features::all(), ..plain(&[]) };
        assert_says(target.naga(&pipeline), &[name]);
        assert_says(target.wgsl(&pipeline), &[name]);
        assert_says(target.spirv(&pipeline), &[name]);
        assert_says(target.msl(&pipeline), &[name]);
    }
}
