//! Switching planes off, and reading distances in the fragment stage, in both modes.

use naga_pipeline::{
    Clip, ClipMode, ClipPlanes, ParameterPlacement, RenderPipeline, Shader,
    passes::parameters::Values,
};

use crate::{
    glsl,
    gpu::{Binding, Gpu, Image},
    planes::{Geometry, SHADE, SIZE, assert_alike, depth_only, most_samples, target, vertex_stage},
    routes::{ROUTES, stages},
};

const MODES: [ClipMode; 2] = [ClipMode::Native, ClipMode::Emulate];
const MASK: u32 = 0b10_0101;

/// The triangles, with the distances to the planes outside `mask` at 1.
fn with_planes(mask: u32) -> Geometry {
    let mut geometry = Geometry::triangles();
    for vertex in &mut geometry.vertices {
        (0..8).filter(|plane| mask >> plane & 1 == 0).for_each(|plane| vertex[4 + plane] = 1.0);
    }
    geometry
}

#[test]
fn each_kind_of_mask_switches_planes_off() {
    let source = vertex_stage(6)
        + SHADE
        + "struct View { scale: vec3f, planes: i32 }
           @group(0) @binding(1) var<uniform> view: View;";
    let shader = Shader::from_wgsl(&source).unwrap();
    let native = with_planes(MASK).draw_natively(&source, target(most_samples()), &[]);
    let mut scene = Geometry::triangles().scene(target(most_samples()));
    scene.bindings.push(Binding::uniform(0, 1, &Gpu::get().buffer(&[0, 0, 0, MASK])));
    scene.values = Values::default().clip_planes(MASK);

    let immediates = ParameterPlacement::Immediates { offset: None };
    for (planes, placement) in [
        (ClipPlanes::Constant(MASK), Default::default()),
        (ClipPlanes::Runtime, Default::default()),
        (ClipPlanes::Runtime, immediates),
        (ClipPlanes::Member("view.planes".into()), Default::default()),
    ] {
        for (mode, route) in MODES.into_iter().flat_map(|mode| ROUTES.map(|route| (mode, route))) {
            let clip = Clip { mode, planes: planes.clone(), ..Clip::default() };
            let image = route.draw(&stages(&shader).clip(clip).parameters(placement), &scene);
            assert_alike(&native, &image, &format!("{planes:?}, {mode:?}, {route:?}"));
        }
    }
}

#[test]
fn ignored_distances_cut_nothing() {
    let source = vertex_stage(8) + SHADE;
    let whole = with_planes(0).draw_natively(&source, target(1), &[]);
    let shader = Shader::from_wgsl(&source).unwrap();
    for route in ROUTES {
        let pipeline = stages(&shader).clip(ClipMode::Ignore);
        assert_alike(&whole, &route.draw(&pipeline, &Geometry::triangles().scene(target(1))), "");
    }
}

/// Asserts that each pixel's red is its distance to plane `x % count`, or 1 outside `mask`.
#[track_caller]
fn assert_shows_distances(image: &Image, count: u32, mask: u32) {
    let mut drawn = 0;
    for (x, y) in (0..SIZE).flat_map(|x| (0..SIZE).step_by(7).map(move |y| (x, y))) {
        if image.depth(x, y, 0) < 1.0 {
            let [across, down] = [x, y].map(|pixel| (pixel as f32 + 0.5) / SIZE as f32 * 2.0 - 1.0);
            let here = Geometry::new(Default::default(), [[across, -down]]).vertices[0];
            let plane = x % count;
            let expected = if mask >> plane & 1 == 1 { here[4 + plane as usize] } else { 1.0 };
            let seen = image.color(x, y, 0)[0];
            assert!((seen - expected).abs() < 1e-3, "at {x}, {y}: {seen}, not {expected}");
            drawn += 1;
        }
    }
    assert!(drawn > 1000);
}

#[test]
fn the_fragment_stage_reads_any_distance_in_a_helper() {
    let source = vertex_stage(6)
        + "fn pick(all: array<f32, 6>, x: f32) -> f32 { return all[u32(x) % 6]; }
           @fragment fn fs(@builtin(position) at: vec4f, @builtin(clip_distances) all: array<f32, 6>)
               -> @location(0) vec4f { return vec4f(pick(all, at.x)); }";
    let shader = Shader::from_wgsl(&source).unwrap();
    for (samples, mask) in [(1, u32::MAX), (4, MASK)] {
        let native = with_planes(mask).draw_natively(&vertex_stage(6), depth_only(samples), &[]);
        for (mode, route) in MODES.into_iter().flat_map(|mode| ROUTES.map(|route| (mode, route))) {
            let clip = Clip { mode, planes: ClipPlanes::Constant(mask), ..Clip::default() };
            let scene = Geometry::triangles().scene(target(samples));
            let image = route.draw(&stages(&shader).clip(clip), &scene);
            assert_alike(&native, &image, &format!("read, {mode:?}, {route:?}"));
            assert_shows_distances(&image, 6, mask);
        }
    }
}

#[test]
fn a_glsl_fragment_stage_reads_any_distance() {
    let vertex = Shader::from_wgsl(&vertex_stage(3)).unwrap();
    let source = "in float gl_ClipDistance[3];
        layout(location=0) out vec4 c;
        void main() { c = vec4(gl_ClipDistance[int(gl_FragCoord.x) % 3]); }";
    let fragment = Shader::from_spirv(&glsl::compile("frag", source)).unwrap();
    let pipeline =
        RenderPipeline::new(vertex.entry("vs").unwrap()).fragment(fragment.entry("main").unwrap());
    for (mode, route) in MODES.into_iter().flat_map(|mode| ROUTES.map(|route| (mode, route))) {
        let image =
            route.draw(&pipeline.clone().clip(mode), &Geometry::triangles().scene(target(1)));
        assert_shows_distances(&image, 3, u32::MAX);
    }
}
