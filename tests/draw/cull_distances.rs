//! A primitive vanishes only if all its vertices are behind one plane.

use naga_pipeline::{ClipMode, RenderPipeline, Shader, SpirvTarget};
use wgpu::PrimitiveTopology;

use crate::{
    glsl,
    gpu::{Draw, Gpu, Image, Target},
    planes::{Geometry, assert_alike, depth_only, target},
    routes::{ROUTES, Route},
};

/// Five cull distances, and one clip distance.
const VERTEX: &str = "
    struct Vertex { vec4 at; float distances[8]; };
    layout(set=0, binding=0, std430) readonly buffer Vertices { Vertex vertices[]; };
    out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[1]; float gl_CullDistance[5]; };
    void main() {
        gl_Position = vertices[gl_VertexIndex].at;
        for (int i = 0; i < 5; i++) gl_CullDistance[i] = vertices[gl_VertexIndex].distances[i];
        gl_ClipDistance[0] = vertices[gl_VertexIndex].distances[5];
    }";

fn read(stage: &str, source: &str) -> Shader {
    Shader::from_spirv(&glsl::compile(stage, source)).unwrap()
}

/// A grid of small primitives, so that each plane has some before it, behind it and across it.
fn grid(topology: PrimitiveTopology, corners: usize) -> Geometry {
    let primitive = |cell: u8| {
        let [x, y] = [cell % 12, cell / 12].map(|step| f32::from(step) * 0.16 - 0.953);
        [[x, y], [x + 0.143, y + 0.031], [x + 0.052, y + 0.137]].into_iter().take(corners)
    };
    Geometry::new(topology, (0..144).flat_map(primitive))
}

/// `geometry` as the rule leaves it, and with no distance that would cull more.
fn culled_by_hand(geometry: &Geometry, corners: usize) -> Geometry {
    let is_culled = |primitive: &&[[f32; 12]]| {
        (4..9).any(|distance| primitive.iter().all(|vertex| vertex[distance] < 0.0))
    };
    let kept = geometry.vertices.chunks(corners).filter(|primitive| !is_culled(primitive));
    let mut vertices: Vec<_> = kept.flatten().copied().collect();
    assert!(vertices.len() < geometry.vertices.len() * 3 / 4);
    vertices.iter_mut().for_each(|vertex| vertex[4..9].fill(1.0));
    Geometry { vertices, ..geometry.clone() }
}

#[test]
fn emulation_follows_the_rule() {
    let shader = read("vert", VERTEX);
    let pipeline = RenderPipeline::new(shader.entry("main").unwrap());
    for (topology, corners) in [
        (PrimitiveTopology::TriangleList, 3),
        (PrimitiveTopology::LineList, 2),
        (PrimitiveTopology::PointList, 1),
    ] {
        let geometry = grid(topology, corners);
        for target in [1, 4].map(depth_only) {
            let expected =
                Route::Naga.draw(&pipeline, &culled_by_hand(&geometry, corners).scene(target));
            for route in ROUTES {
                let image = route.draw(&pipeline, &geometry.scene(target));
                assert!(image.depths == expected.depths, "{topology:?}, {route:?}, {target:?}");
            }
        }
    }
}

/// wgpu has no way to turn on `shaderCullDistance`. The drivers cull without it, but the layer minds.
fn draw_natively(pipeline: &RenderPipeline<'_>, geometry: &Geometry, target: Target) -> Image {
    let draw = Draw {
        bindings: geometry.scene(target).bindings,
        target,
        vertices: 0..geometry.vertices.len() as u32,
        ..Draw::of(pipeline.to_spirv(&SpirvTarget::default()).unwrap())
    };
    Gpu::get().draw_tolerating(&draw, Some("CullDistance"))
}

#[test]
fn emulation_draws_what_native_culling_does() {
    let shader = read("vert", VERTEX);
    let pipeline = RenderPipeline::new(shader.entry("main").unwrap());
    let geometry = grid(PrimitiveTopology::TriangleList, 3);
    for target in [1, 4].map(depth_only) {
        let native = draw_natively(&pipeline, &geometry, target);
        for (route, mode) in ROUTES.into_iter().zip([ClipMode::Native, ClipMode::Emulate]) {
            let image = route.draw(&pipeline.clone().clip(mode), &geometry.scene(target));
            assert_alike(&native, &image, &format!("cull, clip {mode:?}, {route:?}"));
        }
    }
}

#[test]
fn the_fragment_stage_reads_cull_distances() {
    let vertex = read("vert", VERTEX);
    let fragment = read(
        "frag",
        "in float gl_CullDistance[5];
         layout(location=0) out vec4 c;
         void main() { c = vec4(gl_CullDistance[int(gl_FragCoord.x) % 5]); }",
    );
    let pipeline = RenderPipeline::new(vertex.entry("main").unwrap())
        .fragment(fragment.entry("main").unwrap());
    let geometry = Geometry::triangles();
    let native = draw_natively(&pipeline, &geometry, target(1));
    // This pixel shows plane 0, and lies behind it.
    let here = Geometry::new(Default::default(), [[220.5 / 128.0 - 1.0, 1.0 - 100.5 / 128.0]]);
    let expected = here.vertices[0][4];
    assert!(expected < 0.0 && (native.color(220, 100, 0)[0] - expected).abs() < 1e-3);
    for route in ROUTES {
        assert_alike(&native, &route.draw(&pipeline, &geometry.scene(target(1))), "cull read");
    }
}
