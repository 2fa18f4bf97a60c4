//! `discard` through wgpu, and what else a stage must keep on its way through a pipeline.

use naga_pipeline::{
    ClipMode, ClipSpace, DepthRange, RenderPipeline, Shader, SingleStage, SpirvTarget,
};
use wgpu::{StorageTextureAccess, TextureFormat};

use crate::{
    glsl,
    gpu::{Binding, Draw, Gpu, Target},
    routes::{COVER, ROUTES, Scene, stages},
};

fn row(width: u32) -> Target {
    Target { size: [width, 2], depth: true, ..Target::default() }
}

#[test]
fn the_neighbour_of_a_discarded_fragment_keeps_its_derivatives() {
    // A forced early test writes depth before the shader can discard.
    for (attribute, depth) in [("", 1.0), ("@early_depth_test(force)", 0.5)] {
        let shader = Shader::from_wgsl(&format!(
            "{COVER} @group(0) @binding(0) var<storage> weights: array<f32>;
             @fragment {attribute} fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
                if u32(at.x) % 2 == 0 {{ discard; }}
                var sum = 0.0;
                for (var i = 0u; i < arrayLength(&weights); i++) {{ sum += weights[i]; }}
                return vec4f(sum, abs(dpdx(sum)), dpdx(at.x * 10), 1);
             }}"
        ))
        .unwrap();
        let bindings = vec![Binding::read_only(0, 0, &Gpu::get().buffer(&[1.0_f32; 1000]))];
        let scene = Scene { bindings, target: row(8), ..Scene::default() };
        let draw = Draw::of(stages(&shader).to_spirv(&SpirvTarget::default()).unwrap());
        let draw = Draw { bindings: scene.bindings.clone(), target: scene.target, ..draw };
        // wgpu's routes ask for a feature for the attribute, which the device is opened without.
        let routes = ROUTES.iter().filter(|_| attribute.is_empty());
        let images = routes.map(|route| route.draw(&stages(&shader), &scene));
        for image in images.chain([Gpu::get().draw(&draw)]) {
            // The last quad is clear of the diagonal, along which clipping splits the triangle.
            assert_eq!(image.colors[6..8], [[0.0; 4], [1000.0, 0.0, 10.0, 1.0]]);
            assert_eq!(image.depths[6..8], [depth, 0.5]);
        }
    }
}

#[test]
fn a_demoted_fragment_leaves_a_texel_as_it_is_and_ends_its_retry_loop() {
    let source = "#version 450
        #extension GL_EXT_demote_to_helper_invocation : require
        layout(binding = 0, r32ui) uniform uimage2D counts;
        layout(location = 0) out vec4 color;
        void main() {
            ivec2 at = ivec2(gl_FragCoord.xy);
            if (at.x % 2 == 0) demote;
            uint old = imageAtomicAdd(counts, at, 1u) + 1u;
            float tries = 1.0;
            while (imageAtomicCompSwap(counts, at, old, old + 10u) != old) tries += 1.0;
            color = vec4(old, tries, dFdx(tries), 1);
        }";
    let vertex = Shader::from_wgsl(COVER).unwrap();
    let fragment = Shader::from_spirv(&glsl::compile("frag", source)).unwrap();
    let pipeline =
        RenderPipeline::new(vertex.entry("vs").unwrap()).fragment(fragment.entry("main").unwrap());
    let gpu = Gpu::get();
    let counts = gpu.texture(TextureFormat::R32Uint, [8, 2], 1, &[5_u32; 16]);
    let bindings = vec![Binding::storage_texture(0, 0, &counts, StorageTextureAccess::Atomic)];
    let draw = Draw::of(pipeline.to_spirv(&SpirvTarget::default()).unwrap());
    let image = gpu.draw(&Draw { bindings, target: row(8), ..draw });
    assert_eq!(image.colors[6..8], [[0.0; 4], [6.0, 1.0, 0.0, 1.0]]);
    assert_eq!(gpu.read_texture::<u32>(&counts)[6..8], [5, 16]);
}

/// The last of `count` planes cuts the target in half, and the fragment stage shows its distance.
fn reading_a_distance(count: usize) -> Shader {
    let last = count - 1;
    Shader::from_wgsl(&format!(
        "enable clip_distances;
         alias Distances = array<f32, {count}>;
         struct Out {{ @builtin(position) at: vec4f, @builtin(clip_distances) d: Distances }}
         @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {{
            let at = vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0.5, 1);
            return Out(at, Distances({} at.x));
         }}
         @fragment fn fs(@builtin(clip_distances) d: Distances) -> @location(0) vec4f {{
            return vec4f(d[{last}]);
         }}",
        "1, ".repeat(last)
    ))
    .unwrap()
}

#[track_caller]
fn assert_shows_the_distance(colors: &[[f32; 4]]) {
    let is_close = |(color, expected): (&[f32; 4], f32)| (color[0] - expected).abs() < 1e-4;
    assert!(colors.iter().zip([0.0, 0.0, 0.25, 0.75]).all(is_close), "{colors:?}");
}

#[test]
fn an_extracted_fragment_stage_keeps_its_clip_inputs() {
    let shader = reading_a_distance(2);
    let [vertex, fragment] = ["vs", "fs"]
        .map(|name| Shader::from_module(shader.entry(name).unwrap().extract()).unwrap());
    let pipeline =
        RenderPipeline::new(vertex.entry("vs").unwrap()).fragment(fragment.entry("fs").unwrap());
    let scene = Scene { target: row(4), ..Scene::default() };
    for route in ROUTES {
        for mode in [ClipMode::Native, ClipMode::Emulate] {
            assert_shows_the_distance(&route.draw(&pipeline.clone().clip(mode), &scene).colors);
        }
    }
}

#[test]
fn separately_compiled_stages_pass_native_clip_distances_within_wgpus_limit() {
    for count in [1, 4, 5, 8] {
        let shader = reading_a_distance(count);
        let [vs, fs] = ["vs", "fs"].map(|name| SingleStage::new(shader.entry(name).unwrap()));
        let naga = |stage: &SingleStage<'_>| stage.to_naga().unwrap().stage;
        let spirv =
            |stage: &SingleStage<'_>| stage.to_spirv(&SpirvTarget::default()).unwrap().stage;
        for draw in [
            Draw::new(naga(&vs).into(), Some(naga(&fs).into())),
            Draw::new(spirv(&vs).into(), Some(spirv(&fs).into())),
        ] {
            assert_shows_the_distance(&Gpu::get().draw(&Draw { target: row(4), ..draw }).colors);
        }
    }
}

#[test]
fn the_position_is_converted_from_the_shaders_clip_space() {
    // It covers the upper half, where z over w is 0.25.
    let shader = Shader::from_wgsl(
        "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4, 0.25, 1) * 2;
         }",
    )
    .unwrap();
    let scene = Scene { target: Target { color: None, ..row(1) }, ..Scene::default() };
    for (flip_y, depth_range, depths) in [
        (false, DepthRange::ZeroToOne, [0.25, 1.0]),
        (true, DepthRange::ZeroToOne, [1.0, 0.25]),
        (false, DepthRange::NegativeOneToOne, [0.625, 1.0]),
        (true, DepthRange::NegativeOneToOne, [1.0, 0.625]),
    ] {
        let pipeline = stages(&shader).clip_space(ClipSpace { flip_y, depth_range });
        for route in ROUTES {
            assert_eq!(route.draw(&pipeline, &scene).depths, depths, "{route:?}");
        }
    }
}
