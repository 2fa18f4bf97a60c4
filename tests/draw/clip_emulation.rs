//! Emulated clipping draws what native clipping does.

use std::f32::consts::TAU;

use naga_pipeline::{ClipMode, RenderPipeline, Shader, VertexBuffer};

use crate::{
    glsl,
    gpu::{Gpu, Target},
    planes::{
        Geometry, SHADE, SIZE, VERTICES, assert_alike, coverage, covered_samples, depth_only,
        differing_pixels, direction, sample_counts, target, vertex_stage,
    },
    routes::{ROUTES, Route, Scene, stages},
};

/// Gives how many samples are drawn.
#[track_caller]
fn assert_as_native(geometry: &Geometry, source: &str, target: Target, what: &str) -> usize {
    let native = geometry.draw_natively(source, target, &[]);
    let shader = Shader::from_wgsl(source).unwrap();
    for route in ROUTES {
        let image = route.draw(&stages(&shader).clip(ClipMode::Emulate), &geometry.scene(target));
        assert_alike(&native, &image, &format!("{what}, {}x, {route:?}", target.samples));
    }
    covered_samples(&native)
}

#[track_caller]
fn assert_for_one_to_eight_planes(geometry: &Geometry, fragment: &str, what: &str) {
    for samples in sample_counts() {
        let color = target(samples).color.filter(|_| !fragment.is_empty());
        let target = Target { color, ..target(samples) };
        let drawn = Vec::from_iter((1..=8).map(|count| {
            let source = vertex_stage(count) + fragment;
            assert_as_native(geometry, &source, target, &format!("{what}, {count} planes"))
        }));
        assert!(drawn.is_sorted_by(|more, fewer| more > fewer), "a plane cuts nothing: {drawn:?}");
    }
}

#[test]
fn triangles() {
    assert_for_one_to_eight_planes(&Geometry::triangles(), SHADE, "triangles");
}

/// Four lines, each across one of the last four planes.
#[test]
fn lines() {
    for (samples, count) in
        sample_counts().flat_map(|samples| (1..=8).map(move |count| (samples, count)))
    {
        let geometry =
            Geometry::lines((0..count).rev().take(4).map(|plane| direction(plane) + 0.17));
        let source = vertex_stage(count.into()) + SHADE;
        assert_as_native(&geometry, &source, target(samples), &format!("lines, {count} planes"));
    }
}

const LINES: u8 = 36;

fn many_lines() -> Geometry {
    Geometry::lines((0..LINES).map(|index| 0.13 + f32::from(index) * TAU / f32::from(LINES)))
}

/// A line that the rasterizer has cut has a new end, which is rounded, so all of it moves a little.
#[test]
fn many_lines_differ_by_a_few_pixels_each() {
    let geometry = many_lines();
    let source = vertex_stage(8) + SHADE;
    let shader = Shader::from_wgsl(&source).unwrap();
    for (samples, per_line) in [(1, 1), (4, 3)] {
        let native = geometry.draw_natively(&source, target(samples), &[]);
        let pipeline = stages(&shader).clip(ClipMode::Emulate);
        let image = Route::Passthrough.draw(&pipeline, &geometry.scene(target(samples)));
        let count = differing_pixels(&native, &image);
        println!("{LINES} lines, {samples}x: {count} pixels differ");
        assert!(covered_samples(&native) > 1000 && count <= per_line * usize::from(LINES));
    }
}

/// The oracle is geometry: the samples of the uncut lines that lie before each line's first plane.
#[test]
fn lines_are_cut_exactly_at_their_planes() {
    let geometry = many_lines();
    let mut uncut = geometry.clone();
    uncut.vertices.iter_mut().for_each(|vertex| vertex[4..].fill(1.0));
    let source = vertex_stage(8) + SHADE;
    let shader = Shader::from_wgsl(&source).unwrap();
    let four = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];
    for offsets in [&[[0.5, 0.5]][..], &four] {
        let target = target(offsets.len() as u32);
        let whole = coverage(&uncut.draw_natively(&source, target, &[]));
        let pipeline = stages(&shader).clip(ClipMode::Emulate);
        let drawn = coverage(&Route::Passthrough.draw(&pipeline, &geometry.scene(target)));
        let is_exact = |shift: f32| {
            let places = (0..SIZE * SIZE).flat_map(|pixel| {
                let corner = [pixel % SIZE, pixel / SIZE].map(|each| each as f32 + shift);
                offsets.iter().map(move |[x, y]| [corner[0] + x, corner[1] + y])
            });
            let expected = places.zip(&whole).map(|(at, &on)| on && is_before_cut(&geometry, at));
            expected.eq(drawn.iter().copied())
        };
        // Mesa 22 interpolates along multisampled lines half a pixel off.
        assert!(is_exact(0.0) || (offsets.len() > 1 && is_exact(0.5)), "{}x", offsets.len());
    }
}

/// Whether all distances are positive where the nearest line passes the pixel position `at`.
fn is_before_cut(lines: &Geometry, at: [f32; 2]) -> bool {
    let half = SIZE as f32 / 2.0;
    let on_screen = |v: &[f32; 12]| [(1.0 + v[0] / v[3]) * half, (1.0 - v[1] / v[3]) * half];
    let measure = |ends: &[[f32; 12]]| {
        let [from, to] = [&ends[0], &ends[1]].map(on_screen);
        let ([dx, dy], [x, y]) = ([0, 1].map(|k| to[k] - from[k]), [0, 1].map(|k| at[k] - from[k]));
        let t = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
        let distance = |k: usize| (1.0 - t) * ends[0][k] / ends[0][3] + t * ends[1][k] / ends[1][3];
        ((x - t * dx).hypot(y - t * dy), (4..12).all(|k| distance(k) >= 0.0))
    };
    lines.vertices.chunks(2).map(measure).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
}

#[test]
fn points() {
    assert_for_one_to_eight_planes(&Geometry::points(), SHADE, "points");
}

#[test]
fn without_a_fragment_stage() {
    assert_for_one_to_eight_planes(&Geometry::triangles(), "", "depth only");
}

#[test]
fn per_sample_shading() {
    let fragment = "@fragment fn fs(@location(0) uv: vec2f, @builtin(sample_index) sample: u32)
        -> @location(0) vec4f { return vec4f(uv, f32(sample), 1); }";
    assert_as_native(
        &Geometry::triangles(),
        &(vertex_stage(5) + fragment),
        target(4),
        "per sample",
    );
}

#[test]
fn the_mask_input_shows_the_samples_in_front_of_the_planes() {
    // Native clipping splits a triangle, and each part sees only its own samples. So this is
    // compared with what was drawn.
    let fragment = "@fragment fn fs(@builtin(sample_mask) covered: u32) -> @location(0) vec4f {
        return vec4f(f32(covered));
    }";
    let mut geometry = Geometry::triangles();
    geometry.vertices.truncate(3);
    let shader = Shader::from_wgsl(&(vertex_stage(8) + fragment)).unwrap();
    for route in ROUTES {
        let image =
            route.draw(&stages(&shader).clip(ClipMode::Emulate), &geometry.scene(target(4)));
        for (drawn, colors) in coverage(&image).chunks(4).zip(image.colors.chunks(4)) {
            let mask: u8 = (0..4).map(|sample| u8::from(drawn[sample]) << sample).sum();
            assert_eq!(colors.iter().map(|color| color[0]).fold(0.0, f32::max), f32::from(mask));
        }
    }
}

#[test]
fn with_the_shaders_own_mask_its_discard_and_a_fixed_mask() {
    let source = vertex_stage(3)
        + "struct Shaded { @location(0) color: vec4f, @builtin(sample_mask) keep: u32 }
           @fragment fn fs(@builtin(position) at: vec4f) -> Shaded {
               if u32(at.y) % 5 == 0 { discard; }
               return Shaded(vec4f(1), u32(at.x));
           }";
    let shader = Shader::from_wgsl(&source).unwrap();
    let scene = Geometry::triangles().scene(target(4));
    let native =
        Route::Naga.draw(&stages(&shader), &Scene { sample_mask: 0b1011, ..scene.clone() });
    for route in ROUTES {
        let pipeline = stages(&shader).clip(ClipMode::Emulate).sample_mask(0b1011);
        assert_alike(&native, &route.draw(&pipeline, &scene), "three masks");
    }
}

#[test]
fn distances_written_in_a_helper_and_before_several_returns() {
    let source = format!(
        "{VERTICES}
         struct Out {{ @builtin(position) at: vec4f, @builtin(clip_distances) d: array<f32, 2> }}
         fn cut(out: ptr<function, Out>, index: u32) {{
             out.d = array(vertices[index].distances[0], vertices[index].distances[1]);
         }}
         @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{
             var out = Out(vertices[index].at, array(-1, -1));
             if index % 2 == 0 {{ cut(&out, index); return out; }}
             for (var tries = 0; tries < 3; tries++) {{
                 if tries == 2 {{ cut(&out, index); return out; }}
             }}
             return out;
         }}"
    );
    assert_as_native(&Geometry::triangles(), &source, depth_only(4), "returns");
}

/// A triangle that passes behind the eye has vertices with a negative w.
#[test]
fn a_triangle_that_crosses_the_near_plane() {
    let mut geometry = Geometry::triangles();
    geometry.vertices = [[-3.0, -0.7, -1.0], [3.0, -0.6, -1.0], [0.2, 4.0, 6.0]]
        .map(|[x, y, w]| [x, y, 0.9 * w - 0.2, w, 0.4 - x, 2.9 - w, 0., 0., 0., 0., 0., 0.])
        .to_vec();
    for samples in sample_counts() {
        assert_as_native(&geometry, &(vertex_stage(2) + SHADE), target(samples), "near plane");
    }
}

#[test]
fn a_distance_of_zero_is_in_front() {
    let mut geometry = Geometry::triangles();
    geometry.vertices.iter_mut().for_each(|vertex| vertex[4] = 0.0);
    for samples in sample_counts() {
        let drawn =
            assert_as_native(&geometry, &(vertex_stage(1) + SHADE), target(samples), "zero");
        assert!(drawn > (SIZE * SIZE * samples) as usize * 3 / 4);
    }
}

#[test]
fn glsl_that_writes_distances_in_a_loop() {
    let source = "
        out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; };
        layout(location=0) in vec4 p;
        void main() { gl_Position = p; for (int i = 0; i < 3; i++) gl_ClipDistance[i] = p[i]; }";
    let shader = Shader::from_spirv(&glsl::compile("vert", source)).unwrap();
    let attributes = wgpu::vertex_attr_array![0 => Float32x4].to_vec();
    let pipeline = RenderPipeline::new(shader.entry("main").unwrap())
        .vertex_buffers([VertexBuffer { array_stride: 48, attributes, ..Default::default() }]);
    let geometry = Geometry::triangles();
    let buffer = Gpu::get().buffer(&geometry.vertices);
    let scene =
        Scene { vertex_buffers: vec![Some(buffer.slice(..))], ..geometry.scene(depth_only(4)) };
    for route in ROUTES {
        let native = route.draw(&pipeline, &scene);
        let quadrants = [(64, 64), (192, 64), (64, 192), (192, 192)];
        assert_eq!(
            quadrants.map(|(x, y)| native.depth(x, y, 0) < 1.0),
            [false, true, false, false]
        );
        assert_alike(
            &native,
            &route.draw(&pipeline.clone().clip(ClipMode::Emulate), &scene),
            "GLSL",
        );
    }
}
