//! A scene to cut with planes, and comparing two pictures of it.

use wgpu::PrimitiveTopology;

use crate::{
    gpu::{Binding, Draw, Gpu, Image, Stage, Target},
    routes::{Call, Scene},
};

pub const SIZE: u32 = 256;

/// How many pixels may differ because a sample lies within rounding of a plane.
pub const TOLERANCE: usize = 12;

/// Declares `vertices`, each with its position and its distances to eight planes.
pub const VERTICES: &str = "
    enable clip_distances;
    struct Vertex { at: vec4f, distances: array<f32, 8> }
    @group(0) @binding(0) var<storage> vertices: array<Vertex>;";

/// A fragment stage whose colour is interpolated.
pub const SHADE: &str =
    "@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(uv, 0, 1); }";

/// A vertex stage that writes `count` distances in a loop, and a varying `uv`.
pub fn vertex_stage(count: u32) -> String {
    format!(
        "{VERTICES}
         struct Out {{
             @builtin(position) at: vec4f,
             @location(0) uv: vec2f,
             @builtin(clip_distances) distances: array<f32, {count}>,
         }}
         @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{
             var out: Out;
             out.at = vertices[index].at;
             out.uv = out.at.xy / 8 + 0.5;
             for (var plane = 0; plane < {count}; plane++) {{
                 out.distances[plane] = vertices[index].distances[plane];
             }}
             return out;
         }}"
    )
}

/// Primitives on a floor that recedes, so that w goes from 1 to 4.
#[derive(Clone, Debug)]
pub struct Geometry {
    pub topology: PrimitiveTopology,
    /// As `Vertex` in [`VERTICES`].
    pub vertices: Vec<[f32; 12]>,
}

impl Geometry {
    pub fn triangles() -> Self {
        let corners = [[-0.95, -0.9], [0.93, -0.96], [-0.9, 0.94], [0.97, 0.91]];
        Self::new(PrimitiveTopology::TriangleList, [0, 1, 2, 2, 1, 3].map(|index| corners[index]))
    }

    /// Spokes from near the middle, at these angles.
    pub fn lines(angles: impl IntoIterator<Item = f32>) -> Self {
        let spoke =
            |angle: f32| [0.1, 0.93].map(|length| [length * angle.cos(), length * angle.sin()]);
        Self::new(PrimitiveTopology::LineList, angles.into_iter().flat_map(spoke))
    }

    pub fn points() -> Self {
        let step = |index: u16| f32::from(index) * 0.0611 - 0.9313;
        Self::new(PrimitiveTopology::PointList, (0..961).map(|at| [step(at % 31), step(at / 31)]))
    }

    /// `places` are on the screen. The planes stand around its middle, and each cuts something off.
    pub fn new(topology: PrimitiveTopology, places: impl IntoIterator<Item = [f32; 2]>) -> Self {
        let vertex = |[x, y]: [f32; 2]| {
            let w = 1.0 / (0.625 - 0.375 * y);
            let mut vertex = [x * w, y * w, 0.5 * w, w, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
            for (plane, distance) in (0..8_u8).zip(&mut vertex[4..]) {
                let angle = direction(plane);
                *distance = (0.61 - x * angle.cos() - y * angle.sin()) * w;
            }
            vertex
        };
        Self { topology, vertices: places.into_iter().map(vertex).collect() }
    }

    pub fn scene(&self, target: Target) -> Scene<'static> {
        Scene {
            bindings: vec![Binding::read_only(0, 0, &Gpu::get().buffer(&self.vertices))],
            topology: self.topology,
            target,
            call: Call::of(0..self.vertices.len() as u32),
            ..Scene::default()
        }
    }

    /// What stock naga and the rasterizer make of `source`, with `more` bindings.
    pub fn draw_natively(&self, source: &str, target: Target, more: &[Binding]) -> Image {
        let fragment = source.contains("fn fs").then(|| Stage::wgsl(source, "fs"));
        Gpu::get().draw(&Draw {
            bindings: [&self.scene(target).bindings, more].concat(),
            topology: self.topology,
            target,
            vertices: 0..self.vertices.len() as u32,
            ..Draw::new(Stage::wgsl(source, "vs"), fragment)
        })
    }
}

/// The angle at which a plane is nearest to the middle of the screen.
pub fn direction(plane: u8) -> f32 {
    0.3 + 2.37 * f32::from(plane)
}

/// 4, unless the backend has no `sample_mask`, which emulation needs for several samples.
pub fn most_samples() -> u32 {
    if crate::gpu::is_opengl() { 1 } else { 4 }
}

pub fn sample_counts() -> impl Iterator<Item = u32> {
    [1, 4].into_iter().filter(|&count| count <= most_samples())
}

pub fn depth_only(samples: u32) -> Target {
    Target { color: None, ..target(samples) }
}

pub fn target(samples: u32) -> Target {
    Target { size: [SIZE; 2], samples, depth: true, ..Target::default() }
}

/// Whether something was drawn at each sample.
pub fn coverage(image: &Image) -> Vec<bool> {
    image.depths.iter().map(|&depth| depth < 1.0).collect()
}

pub fn covered_samples(image: &Image) -> usize {
    coverage(image).into_iter().filter(|&covered| covered).count()
}

/// The pixels in which a sample is drawn in only one image, or in a clearly different colour.
pub fn differing_pixels(one: &Image, other: &Image) -> usize {
    let samples = one.target.samples as usize;
    let differs = |at: usize| {
        let drawn = one.depths[at] < 1.0;
        let shades = || one.colors[at].iter().zip(other.colors[at]);
        drawn != (other.depths[at] < 1.0)
            || (!one.colors.is_empty()
                && one.colors[at] != other.colors[at]
                && !shades().all(|(one, other)| (one - other).abs() < 0.01))
    };
    let pixels = (0..one.depths.len()).step_by(samples);
    pixels.filter(|&first| (first..first + samples).any(differs)).count()
}

/// Asserts that `image` is `native`, but for rounding. Run with `--nocapture`, it tells how nearly.
#[track_caller]
pub fn assert_alike(native: &Image, image: &Image, what: &str) {
    assert!(covered_samples(native) > 0, "{what}: nothing was drawn");
    let count = differing_pixels(native, image);
    println!("{what}: {count} pixels differ");
    assert!(count <= TOLERANCE, "{what}: {count} pixels differ");
}
