//! A mask that the fragment stage applies does what the pipeline's own does, sample by sample.

use naga_pipeline::{Shader, SpirvTarget};

use crate::{
    gpu::{Binding, Draw, Gpu, Image, Stage, Target},
    routes::{COVER, ROUTES, Scene, stages},
};

const SIZE: u32 = 16;
const TARGET: Target = Target {
    size: [SIZE; 2],
    samples: 4,
    color: Some(wgpu::TextureFormat::Rgba32Float),
    depth: true,
};

/// Its slanted edges leave pixels with many different sets of samples.
const TRIANGLE: &str = "
    @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(-0.9, -0.8), vec2f(0.95, -0.3), vec2f(-0.2, 0.9))[i], 0.5, 1);
    }
    @group(0) @binding(0) var<storage, read_write> runs: array<atomic<u32>>;
    fn count_run(at: vec4f) { atomicAdd(&runs[u32(at.y) * 16 + u32(at.x)], 1); }";

/// The image, and how often the shader left a trace in each pixel.
fn outcome(draw: Draw, target: Target) -> (Image, Vec<u32>) {
    let gpu = Gpu::get();
    let runs = gpu.buffer(&[0_u32; (SIZE * SIZE) as usize]);
    let image = gpu.draw(&Draw { bindings: vec![Binding::storage(0, 0, &runs)], target, ..draw });
    (image, gpu.read(&runs))
}

#[track_caller]
fn assert_as_native(fragment: &str, target: Target, masks: &[u32]) {
    let source = format!("{TRIANGLE}{fragment}");
    let shader = Shader::from_wgsl(&source).unwrap();
    let fs = (!fragment.is_empty()).then(|| Stage::wgsl(&source, "fs"));
    for &mask in masks {
        let stock = Draw::new(Stage::wgsl(&source, "vs"), fs.clone());
        let (native, native_runs) = outcome(Draw { sample_mask: mask, ..stock }, target);
        assert_eq!(native.depths.contains(&0.5), mask != 0, "the oracle draws with {mask:#b}");

        let pipeline = stages(&shader).sample_mask(mask);
        for draw in [
            Draw::of(pipeline.to_naga().unwrap()),
            Draw::of(pipeline.to_spirv(&SpirvTarget::default()).unwrap()),
        ] {
            let (image, runs) = outcome(draw, target);
            assert!(image.depths == native.depths, "the depths differ with {mask:#b}");
            let differing =
                image.colors.iter().zip(&native.colors).find(|(own, other)| own != other);
            assert_eq!(differing, None, "with {mask:#b}");
            assert_eq!(runs, native_runs, "with {mask:#b}");
        }
    }
}

#[test]
fn every_mask() {
    let fragment = "@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    assert_as_native(fragment, TARGET, &Vec::from_iter(0..16));
}

#[test]
fn with_one_sample() {
    let fragment = "@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    assert_as_native(fragment, Target { samples: 1, ..TARGET }, &[0, 1]);
}

#[test]
fn with_the_shaders_own_mask_and_its_input() {
    let fragment = "
        struct Out { @location(0) color: vec4f, @builtin(sample_mask) keep: u32 }
        @fragment fn fs(@builtin(position) at: vec4f, @builtin(sample_mask) covered: u32) -> Out {
            return Out(vec4f(f32(covered), 0, 0, 1), u32(at.x));
        }";
    assert_as_native(fragment, TARGET, &[0b0101, 0b1110, 0b1111]);
}

#[test]
fn a_fragment_without_samples_has_no_side_effects() {
    let fragment = "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
        count_run(at);
        return vec4f(1);
    }";
    assert_as_native(fragment, TARGET, &[0, 0b0001, 0b1010]);
}

#[test]
fn per_sample_shading() {
    let fragment =
        "@fragment fn fs(@builtin(position) at: vec4f, @builtin(sample_index) sample: u32,
                                    @builtin(sample_mask) covered: u32) -> @location(0) vec4f {
        count_run(at);
        return vec4f(f32(sample), f32(covered), 0, 1);
    }";
    assert_as_native(fragment, TARGET, &[0b0100, 0b1011]);
}

#[test]
fn depth_only() {
    assert_as_native("", Target { color: None, ..TARGET }, &[0, 0b0110]);
}

#[test]
fn the_descriptors_mask_and_the_pipelines_both_count() {
    let source = format!("{COVER} @fragment fn fs() -> @location(0) vec4f {{ return vec4f(1); }}");
    let shader = Shader::from_wgsl(&source).unwrap();
    let target = Target { samples: 4, ..Target::default() };
    for route in ROUTES {
        let scene = Scene { target, sample_mask: 0b1101, ..Scene::default() };
        let image = route.draw(&stages(&shader).sample_mask(0b0111), &scene);
        assert_eq!([0, 1, 2, 3].map(|sample| image.color(0, 0, sample)[0]), [1.0, 0.0, 1.0, 0.0]);
    }
}
