//! Textures and samplers of SPIR-V input.
//!
//! wgpu cannot bind a combined image sampler, so the driver is given an equivalent shader with separate ones.

use naga_pipeline::{SpirvTarget, reflection::InputAttachment};
use wgpu::{
    SamplerBindingType, TextureFormat, TextureSampleType, TextureViewDimension, util::DeviceExt,
};

use crate::{
    gpu::{Binding, Draw, Gpu},
    input_support::{
        Pair, assert_alike, assert_computes_as_original, case, compiled, compute_shader, floats,
        results,
    },
};

const VERTEX: &str = "layout(location = 0) out vec3 st; void main() { gl_Position = corner(); st = corner().xyw * 0.2 + 0.3; }";

fn colors(gpu: &Gpu) -> wgpu::Texture {
    gpu.texture(
        TextureFormat::Rgba8Unorm,
        [4, 4],
        1,
        &(0..64).map(|byte| byte * 3).collect::<Vec<u8>>(),
    )
}

fn depths(gpu: &Gpu) -> wgpu::Texture {
    let descriptor = descriptor(TextureFormat::Depth16Unorm, 1);
    let texels: Vec<u16> = (0..16).map(|texel| 45_000 - texel * 2000).collect();
    gpu.device.create_texture_with_data(
        gpu.queue,
        &descriptor,
        Default::default(),
        bytemuck::cast_slice(&texels),
    )
}

fn descriptor(format: TextureFormat, layers: u32) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 4, height: 4, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn nearest(gpu: &Gpu, binding: u32) -> Binding {
    Binding::sampler(
        0,
        binding,
        SamplerBindingType::Filtering,
        &gpu.device.create_sampler(&Default::default()),
    )
}

fn comparing(gpu: &Gpu, binding: u32) -> Binding {
    let descriptor = wgpu::SamplerDescriptor {
        compare: Some(wgpu::CompareFunction::Less),
        ..Default::default()
    };
    Binding::sampler(
        0,
        binding,
        SamplerBindingType::Comparison,
        &gpu.device.create_sampler(&descriptor),
    )
}

/// Draws `pair` with its samplers where the reflection says, renumbered to close the gap.
fn draw_split(gpu: &Gpu, pair: &Pair, bindings: &[Binding]) -> crate::gpu::Image {
    let splits =
        pair.pipeline(1).to_spirv(&SpirvTarget::default()).unwrap().reflection.split_samplers;
    let map = splits.iter().flat_map(|split| {
        let packed =
            naga::ResourceBinding { group: split.group, binding: split.texture_binding + 2 };
        [(split.texture(), split.texture()), (split.sampler(), packed)]
    });
    let target = SpirvTarget { bindings: Some(map.collect()), ..SpirvTarget::default() };
    let draw = Draw::of(pair.pipeline(1).to_spirv(&target).unwrap());
    gpu.draw(&Draw { bindings: bindings.to_vec(), target: crate::input_support::target(1), ..draw })
}

#[test]
fn combined_samplers_are_split_also_as_arguments() {
    let separate = "
        layout(binding = 1) uniform texture2D albedo; layout(binding = 3) uniform sampler plain;
        layout(binding = 2) uniform texture2D shade; layout(binding = 4) uniform samplerShadow compare;
        layout(location = 0) in vec3 st; layout(location = 0) out vec4 c;
        void main() { c = texture(sampler2D(albedo, plain), st.xy) * texture(sampler2DShadow(shade, compare), st); }";
    let gpu = Gpu::get();
    let bindings = vec![
        Binding::texture(0, 1, &colors(&gpu)),
        Binding::texture(0, 2, &depths(&gpu)),
        nearest(&gpu, 3),
        comparing(&gpu, 4),
    ];
    let ours = draw_split(&gpu, &Pair::glsl(VERTEX, case!("combined_sampler.frag")), &bindings);
    assert_alike(&ours, &gpu.draw(&Draw { bindings, ..Pair::glsl(VERTEX, separate).original(1) }));
}

/// Each level of the texture has a value of its own.
#[test]
fn a_bias_picks_the_level_of_a_depth_texture() {
    let gpu = Gpu::get();
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: 3,
        ..descriptor(TextureFormat::Depth16Unorm, 1)
    };
    let texels = [vec![10_000_u16; 16], vec![30_000; 4], vec![50_000]].concat();
    let (order, bytes) = (Default::default(), bytemuck::cast_slice(&texels));
    let texture = gpu.device.create_texture_with_data(gpu.queue, &descriptor, order, bytes);
    let pair = Pair::glsl(
        VERTEX,
        "layout(binding = 1) uniform texture2D shade;
        layout(binding = 2) uniform sampler plain; layout(binding = 3) uniform samplerShadow compare;
        layout(location = 0) out vec4 c;
        void main() {
            vec2 st = gl_FragCoord.xy / 8;
            c.x = texture(sampler2D(shade, plain), st, 2).x;
            c.y = textureProj(sampler2D(shade, plain), vec3(st, 4), 5).x;
            c.z = texture(sampler2DShadow(shade, compare), vec3(st, 0));
            c.w = 1;
        }",
    );
    let bindings = vec![Binding::texture(0, 1, &texture), nearest(&gpu, 2), comparing(&gpu, 3)];
    let draw = |draw| gpu.draw(&Draw { bindings: bindings.clone(), ..draw });
    let ours = draw(pair.compiled(1));
    assert_alike(&ours, &draw(pair.original(1)));
    assert!(ours.colors.iter().any(|color| 0.4 < color[0] && color[0] < color[1]));
}

#[test]
fn a_shared_binding_is_split() {
    let (gpu, shared) = (Gpu::get(), case!("shared_binding.frag"));
    let separate = shared.replace("binding=1) uniform sampler", "binding=3) uniform sampler");
    let vertex = VERTEX.replace("vec3", "vec2").replace("xyw", "xy");
    let bindings = vec![Binding::texture(0, 1, &colors(&gpu)), nearest(&gpu, 3)];
    let ours = draw_split(&gpu, &Pair::glsl(&vertex, shared), &bindings);
    assert_alike(
        &ours,
        &gpu.draw(&Draw { bindings, ..Pair::glsl(&vertex, &separate).original(1) }),
    );
}

#[test]
fn a_function_is_given_different_textures() {
    let gpu = Gpu::get();
    let other = gpu.texture(TextureFormat::Rgba8Unorm, [1, 1], 1, &[9_u8, 8, 7, 6]);
    assert_computes_as_original(
        "layout(binding = 1) uniform texture2D a; layout(binding = 2) uniform texture2D b; layout(binding = 3) uniform sampler s;
        vec4 tap(texture2D t, float x, sampler by) { return textureLod(sampler2D(t, by), vec2(x), 0); }
        vec4 both(texture2D first, texture2D second) { return tap(first, 0.3, s) - 2 * tap(second, 0.8, s); }
        void main() { put(both(a, b)); put(both(b, a)); put(tap(a, 0.6, s)); }",
        &[Binding::texture(0, 1, &colors(&gpu)), Binding::texture(0, 2, &other), nearest(&gpu, 3)],
    );
}

#[test]
fn offsets_move_fetches_and_gathers() {
    let gpu = Gpu::get();
    let texels = gpu.texture(TextureFormat::R8Uint, [4, 4], 1, &(0..16).collect::<Vec<u8>>());
    let sampler = Binding::sampler(
        0,
        2,
        SamplerBindingType::NonFiltering,
        &gpu.device.create_sampler(&Default::default()),
    );
    let module = compute_shader(
        "layout(binding = 1) uniform utexture2D t; layout(binding = 2) uniform sampler s;
        const ivec2 OFFSETS[4] = {{0, 0}, {1, 0}, {-1, 1}, {2, 2}};
        void main() {
            put(vec4(texelFetchOffset(usampler2D(t, s), ivec2(1, zero), 0, ivec2(1, 2))).x);
            put(vec4(textureGatherOffset(usampler2D(t, s), vec2(0.5), ivec2(zero + 1, -1))));
            put(vec4(textureGatherOffsets(usampler2D(t, s), vec2(0.5), OFFSETS)));
        }",
    );
    let ours =
        floats(results(&gpu, compiled(&module, &[]), &[Binding::texture(0, 1, &texels), sampler]));
    assert_eq!(ours, [10.0, 6.0, 7.0, 3.0, 2.0, 5.0, 6.0, 8.0, 15.0]);
}

#[test]
fn layers_are_rounded_and_counted() {
    let gpu = Gpu::get();
    let texels: Vec<u8> = (0..48).map(|texel| texel * 5).collect();
    let texture = gpu.device.create_texture_with_data(
        gpu.queue,
        &descriptor(TextureFormat::R8Unorm, 3),
        Default::default(),
        &texels,
    );
    let sample_type = TextureSampleType::Float { filterable: true };
    let ty = wgpu::BindingType::Texture {
        sample_type,
        view_dimension: TextureViewDimension::D2Array,
        multisampled: false,
    };
    assert_computes_as_original(
        "layout(binding = 1) uniform texture2DArray t; layout(binding = 2) uniform sampler s;
        void main() {
            for (float layer = zero - 1.3; layer < 4; layer += 0.5) put(textureLod(sampler2DArray(t, s), vec3(0, 0, layer), 0).x);
            put(vec3(textureSize(sampler2DArray(t, s), 0)));
            put(texelFetch(sampler2DArray(t, s), ivec3(1, 2, zero + 2), 0).x);
        }",
        &[Binding::view(0, 1, ty, texture.create_view(&Default::default())), nearest(&gpu, 2)],
    );
}

#[test]
fn a_depth_texture_is_compared_and_also_read() {
    let gpu = Gpu::get();
    assert_computes_as_original(
        "layout(binding = 1) uniform texture2D t; layout(binding = 2) uniform sampler s; layout(binding = 3) uniform samplerShadow c;
        void main() {
            put(textureLod(sampler2DShadow(t, c), vec3(0.6, 0.6, 0.5), 0));
            put(textureGrad(sampler2DShadow(t, c), vec3(0.3, 0.3, 0.5), vec2(0), vec2(0)));
            put(textureGather(sampler2DShadow(t, c), vec2(0.5), 0.5));
            put(textureLod(sampler2D(t, s), vec2(0.6), 0).x);
            put(textureGather(sampler2D(t, s), vec2(0.5)));
            put(texelFetch(sampler2D(t, s), ivec2(1, 2), 0).x);
        }",
        &[Binding::texture(0, 1, &depths(&gpu)), nearest(&gpu, 2), comparing(&gpu, 3)],
    );
}

#[test]
fn an_image_is_changed_atomically() {
    let gpu = Gpu::get();
    let texture = gpu.texture(TextureFormat::R32Uint, [2, 1], 1, &[5_u32, 5]);
    let module = compute_shader(
        "layout(binding = 1, r32ui) uniform coherent uimage2D counts;
        void main() { imageAtomicAdd(counts, ivec2(zero), 3u); imageAtomicMin(counts, ivec2(1, 0), 2u); }",
    );
    let binding = Binding::storage_texture(0, 1, &texture, wgpu::StorageTextureAccess::Atomic);
    results(&gpu, compiled(&module, &[]), &[binding]);
    assert_eq!(gpu.read_texture::<u32>(&texture), [8, 2]);
}

#[test]
fn a_subpass_input_is_read_at_the_fragments_pixel() {
    let fragment = "
        layout(input_attachment_index = 3, binding = 0) uniform usubpassInput counts;
        layout(location = 0) out vec4 c;
        uint count(usubpassInput from) { return subpassLoad(from).x; }
        void main() { c = vec4(count(counts), gl_FragCoord.xy, 1); }";
    let (gpu, pair) = (Gpu::get(), Pair::glsl(VERTEX, fragment));
    let reflection = pair.pipeline(1).to_spirv(&SpirvTarget::default()).unwrap().reflection;
    assert_eq!(reflection.input_attachments, [InputAttachment { index: 3, group: 0, binding: 0 }]);

    let counts = gpu.texture(TextureFormat::R8Uint, [16, 16], 1, &(0..=255).collect::<Vec<u8>>());
    let bindings = vec![Binding::texture(0, 0, &counts)];
    let image = gpu.draw(&Draw { bindings, ..pair.compiled(1) });
    assert_eq!(image.color(7, 9, 0), [151.0, 7.5, 9.5, 1.0]);
    assert_eq!(image.color(5, 6, 0), [101.0, 5.5, 6.5, 1.0]);
}

#[test]
fn a_sparse_read_whose_status_is_ignored_gives_its_texel() {
    let gpu = Gpu::get();
    let texels = gpu.texture(TextureFormat::R8Uint, [4, 4], 1, &(0..16).collect::<Vec<u8>>());
    let module = compute_shader(
        "#extension GL_ARB_sparse_texture2 : require
        layout(binding = 1) uniform utexture2D t; layout(binding = 2) uniform sampler s;
        void main() {
            uvec4 texel;
            sparseTexelFetchOffsetARB(usampler2D(t, s), ivec2(1, zero), 0, ivec2(1, 2), texel);
            put(texel.x);
        }",
    );
    assert_eq!(results(&gpu, compiled(&module, &[]), &[Binding::texture(0, 1, &texels)]), [10]);
}

#[test]
fn two_variables_name_one_binding() {
    let gpu = Gpu::get();
    assert_computes_as_original(
        "layout(binding = 1) uniform texture2D a; layout(binding = 1) uniform texture2D b;
        layout(binding = 2) uniform sampler s; layout(binding = 2) uniform sampler t;
        void main() { put(textureLod(sampler2D(a, s), vec2(0.3), 0)); put(textureLod(sampler2D(b, t), vec2(0.8), 0)); }",
        &[Binding::texture(0, 1, &colors(&gpu)), nearest(&gpu, 2)],
    );
}
