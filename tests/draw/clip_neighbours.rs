//! A clipped fragment writes nothing, but still gives its neighbours their derivatives.

use naga_pipeline::{ClipMode, Shader};
use wgpu::{StorageTextureAccess, TextureFormat};

use crate::{
    gpu::{Binding, Gpu, Image, Target},
    planes::{Geometry, SIZE, assert_alike, coverage, target, vertex_stage},
    routes::{ROUTES, Route, stages},
};

const PIXELS: usize = (SIZE * SIZE) as usize;

/// One triangle under four planes, so that no pixel is shaded twice.
fn draw(route: Route, fragment: &str, samples: u32, more: &[Binding]) -> Image {
    let shader = Shader::from_wgsl(&(vertex_stage(4) + fragment)).unwrap();
    let mut scene = triangle().scene(target(samples));
    scene.bindings.extend_from_slice(more);
    route.draw(&stages(&shader).clip(ClipMode::Emulate), &scene)
}

fn triangle() -> Geometry {
    let mut geometry = Geometry::triangles();
    geometry.vertices.truncate(3);
    geometry
}

/// 1 for each pixel in which a sample was drawn.
fn drawn_pixels(image: &Image) -> Vec<u32> {
    let samples = coverage(image);
    samples
        .chunks(image.target.samples as usize)
        .map(|pixel| pixel.contains(&true).into())
        .collect()
}

#[test]
fn only_fragments_that_are_drawn_write_anything() {
    let fragment = "
        @group(0) @binding(1) var<storage, read_write> stored: array<u32>;
        @group(0) @binding(2) var<storage, read_write> added: array<atomic<u32>>;
        @group(0) @binding(3) var<storage, read_write> swapped: array<atomic<u32>>;
        @group(0) @binding(4) var<storage, read_write> tickets: atomic<u32>;
        @group(0) @binding(5) var image: texture_storage_2d<r32uint, write>;
        fn increment(pixel: u32) {
            var old = atomicLoad(&swapped[pixel]);
            loop {
                let result = atomicCompareExchangeWeak(&swapped[pixel], old, old + 1);
                if result.exchanged { break; }
                old = result.old_value;
            }
        }
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let pixel = u32(at.y) * 256 + u32(at.x);
            stored[pixel] = 1;
            atomicAdd(&added[pixel], 1);
            increment(pixel);
            textureStore(image, vec2u(at.xy), vec4u(1));
            return vec4f(f32(atomicAdd(&tickets, 1)));
        }";
    let gpu = Gpu::get();
    for (route, samples) in ROUTES.into_iter().flat_map(|route| [(route, 1), (route, 4)]) {
        let buffers = [PIXELS, PIXELS, PIXELS, 1].map(|length| gpu.buffer(&vec![0_u32; length]));
        let texture = gpu.texture(TextureFormat::R32Uint, [SIZE; 2], 1, &vec![0_u32; PIXELS]);
        let mut bindings: Vec<_> =
            (1..).zip(&buffers).map(|(at, buffer)| Binding::storage(0, at, buffer)).collect();
        bindings.push(Binding::storage_texture(0, 5, &texture, StorageTextureAccess::WriteOnly));
        let drawn = drawn_pixels(&draw(route, fragment, samples, &bindings));

        let [stored, added, swapped, tickets] = buffers.map(|buffer| gpu.read::<u32>(&buffer));
        let texels = gpu.read_texture::<u32>(&texture);
        for (what, trace) in
            [("store", stored), ("add", added), ("swap", swapped), ("texel", texels)]
        {
            assert!(trace == drawn, "{what}, {samples}x, {route:?}");
        }
        assert_eq!(tickets, [drawn.iter().sum::<u32>()]);
        assert!((1000..PIXELS as u32 / 3).contains(&tickets[0]));
    }
}

#[test]
fn only_samples_that_are_drawn_write_anything_under_per_sample_shading() {
    let fragment = "
        @group(0) @binding(1) var<storage, read_write> stored: array<u32>;
        @fragment fn fs(@builtin(position) at: vec4f, @builtin(sample_index) sample: u32)
            -> @location(0) vec4f {
            stored[(u32(at.y) * 256 + u32(at.x)) * 4 + sample] = 1;
            return vec4f(1);
        }";
    let gpu = Gpu::get();
    for route in ROUTES {
        let stored = gpu.buffer(&vec![0_u32; 4 * PIXELS]);
        let drawn = coverage(&draw(route, fragment, 4, &[Binding::storage(0, 1, &stored)]));
        assert!(gpu.read::<u32>(&stored).into_iter().map(|word| word == 1).eq(drawn), "{route:?}");
    }
}

/// The value is computed after a branch and a store, where a fragment that had ended would differ.
#[test]
fn derivatives_and_mip_levels_have_no_seam_along_a_plane() {
    let fragment = "
        @group(0) @binding(1) var image: texture_2d<f32>;
        @group(0) @binding(2) var trilinear: sampler;
        @group(0) @binding(3) var<storage, read_write> trace: u32;
        @fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
            trace = 1;
            var scaled = uv;
            for (var i = 0; i < 5; i++) { scaled *= 2; trace = 2; }
            let level = textureSample(image, trilinear, scaled).x;
            return vec4f(dpdx(scaled.x), dpdy(scaled.y), level, 1);
        }";
    let gpu = Gpu::get();
    // Each level has its own shade.
    let texels: Vec<u8> = (0..7).flat_map(|level| vec![level * 16; 4096 >> (2 * level)]).collect();
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    let bindings = [
        Binding::texture(0, 1, &gpu.texture(TextureFormat::R8Unorm, [64; 2], 7, &texels)),
        Binding::sampler(0, 2, wgpu::SamplerBindingType::Filtering, &sampler),
        Binding::storage(0, 3, &gpu.buffer(&[0_u32])),
    ];
    for samples in [1, 4] {
        let source = vertex_stage(4) + fragment;
        let native = triangle().draw_natively(&source, target(samples), &bindings);
        assert!(native.colors.iter().any(|color| color[2] > 0.1), "only level 0 is sampled");
        for route in ROUTES {
            assert_alike(&native, &draw(route, fragment, samples, &bindings), "derivatives");
        }
    }
}

/// Each loop ends through its own write, which a clipped fragment does not make. A drawn neighbour
/// tells through a derivative how often the clipped one iterated.
#[test]
fn a_clipped_fragment_leaves_a_loop_that_waits_for_its_own_write() {
    // The planes leave a box far from the triangle's edges, and so from its helper invocations.
    let vertex =
        |[x, y]: [f32; 2]| [x, y, 0.5, 1.0, 0.2 - x, 0.2 + x, -0.2 - y, 0.7 + y, 0., 0., 0., 0.];
    let vertices = [[-0.99, -0.99], [0.99, -0.99], [0.0, 0.99]].map(vertex).to_vec();
    let geometry = Geometry { vertices, ..triangle() };
    let gpu = Gpu::get();
    for (ty, looping) in [
        ("atomic<u32>", "while atomicAdd(&cells[pixel], 1) < 3 { iterations += 1; }"),
        ("u32", "while cells[pixel] < 3 { cells[pixel] += 1; iterations += 1; }"),
        (
            "u32",
            "cells[pixel] = 1; loop { iterations += 1; if iterations >= 3 && is_set(pixel) { break; } }",
        ),
    ] {
        let is_set = if ty == "u32" { "cells[pixel] == 1" } else { "true" };
        let fragment = format!(
            "@group(0) @binding(1) var<storage, read_write> cells: array<{ty}>;
             fn is_set(pixel: u32) -> bool {{ return {is_set}; }}
             @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
                 let pixel = u32(at.y) * 256 + u32(at.x);
                 var iterations = 0.0;
                 {looping}
                 return vec4f(iterations, abs(dpdx(iterations)), 0, 1);
             }}"
        );
        let shader = Shader::from_wgsl(&(vertex_stage(4) + &fragment)).unwrap();
        for route in ROUTES {
            let mut scene = geometry.scene(Target { size: [32; 2], ..target(1) });
            scene.bindings.push(Binding::storage(0, 1, &gpu.buffer(&vec![0_u32; PIXELS])));
            let image = route.draw(&stages(&shader).clip(ClipMode::Emulate), &scene);
            let drawn = || image.colors.iter().filter(|color| color[3] == 1.0);
            assert!(drawn().all(|color| color[0] == 3.0), "{looping}");
            let longest = drawn().map(|color| color[1]).fold(0.0, f32::max);
            assert!((1.0..1000.0).contains(&longest), "{longest} iterations more: {looping}");
        }
    }
}
