//! Point size and the clamp of a written depth.

use naga_pipeline::{
    DepthClamp, ParameterPlacement, RenderPipeline, Shader, passes::parameters::Values,
};
use wgpu::PrimitiveTopology;

use crate::{
    glsl,
    gpu::Target,
    routes::{COVER, Call, ROUTES, Scene, stages},
};

/// The pixels, of 8 by 8, that the first vertex covers as a point.
fn covered_by_a_point(pipeline: &RenderPipeline<'_>) -> [usize; 2] {
    let scene = Scene {
        topology: PrimitiveTopology::PointList,
        target: Target { size: [8, 8], color: None, depth: true, ..Target::default() },
        call: Call::of(0..1),
        ..Scene::default()
    };
    ROUTES.map(|route| route.draw(pipeline, &scene).depths.iter().filter(|&&z| z == 0.5).count())
}

#[test]
fn a_point_is_one_pixel() {
    let shader = Shader::from_wgsl(
        "@vertex fn vs() -> @builtin(position) vec4f { return vec4f(0.125, 0.125, 0.5, 1); }",
    );
    assert_eq!(covered_by_a_point(&stages(&shader.unwrap())), [1, 1]);
}

#[test]
fn a_shaders_own_point_size_stays() {
    let source = "void main() { gl_Position = vec4(0.125, 0.125, 0.5, 1); gl_PointSize = 3.0; }";
    let shader = Shader::from_spirv(&glsl::compile("vert", source)).unwrap();
    assert_eq!(covered_by_a_point(&RenderPipeline::new(shader.entry("main").unwrap())), [9, 9]);
}

#[test]
fn a_written_depth_is_clamped_to_the_range_of_the_draw() {
    let source = format!(
        "{COVER} @fragment fn fs(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {{
            return floor(at.x) / 4;
        }}"
    );
    let shader = Shader::from_wgsl(&source).unwrap();
    let scene = Scene {
        values: Values::default().depth_range(0.625, 0.375),
        target: Target { size: [5, 1], color: None, depth: true, ..Target::default() },
        ..Scene::default()
    };
    for route in ROUTES {
        assert_eq!(route.draw(&stages(&shader), &scene).depths, [0.0, 0.25, 0.5, 0.75, 1.0]);
        for placement in [Default::default(), ParameterPlacement::Immediates { offset: None }] {
            let clamped = stages(&shader).depth_clamp(DepthClamp::Runtime).parameters(placement);
            assert_eq!(route.draw(&clamped, &scene).depths, [0.375, 0.375, 0.5, 0.625, 0.625]);
        }
    }
}
