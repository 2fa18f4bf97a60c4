//! Checks that the harness for native stages draws what it is asked to.

use crate::{
    glsl,
    native::{Binding, Draw, Indices, Native, Stage, Target, Topology, VertexBuffer, vk},
};

const FRAGMENT: &str = "layout(location = 0) in vec4 color;
    layout(location = 0) out vec4 result;
    void main() { result = color; }";

#[test]
fn y_points_up_and_counter_clockwise_is_the_front() {
    let vertex = "layout(location = 0) out vec4 color;
        out float gl_ClipDistance[1];
        void main() {
            gl_Position = vec4(vec2[](vec2(-1, 0), vec2(5, 0), vec2(-1, 5))[gl_VertexIndex], 0, 1);
            gl_ClipDistance[0] = -gl_Position.x;
            color = vec4(1);
        }";
    let stages = [
        Stage::vertex(&glsl::compile("vert", vertex)),
        Stage::fragment(&glsl::compile("frag", FRAGMENT)),
    ];
    let draw = |cull_mode| {
        let target = Target { size: [2, 2], ..Target::default() };
        Native::get().draw(&Draw { cull_mode, target, ..Draw::new(stages.clone()) }).pixels::<u32>()
    };
    assert_eq!(draw(vk::CullModeFlags::BACK), [u32::MAX, 0, 0, 0]);
    assert_eq!(draw(vk::CullModeFlags::FRONT), [0; 4]);
}

#[test]
fn an_indexed_instanced_strip_reaches_its_layers() {
    let vertex = "layout(location = 0) in float value;
        layout(location = 0) out vec2 passed;
        void main() { passed = vec2(value, gl_InstanceIndex); }";
    let geometry = "layout(lines) in;
        layout(triangle_strip, max_vertices = 3) out;
        layout(set = 1, binding = 2) uniform Alpha { float alpha; };
        layout(location = 0) in vec2 passed[];
        layout(location = 0) out vec4 color;
        void main() {
            for (int i = 0; i < 3; i++) {
                gl_Position = vec4(4 * (i & 1) - 1, 2 * (i & 2) - 1, 0, 1);
                gl_Layer = gl_PrimitiveIDIn;
                color = vec4(passed[0].x, passed[1], alpha);
                EmitVertex();
            }
        }";
    let native = Native::get();
    let recorded = native.draw(&Draw {
        topology: Topology::Primitives(vk::PrimitiveTopology::LINE_STRIP),
        vertex_buffers: vec![VertexBuffer {
            buffer: native.buffer(&[10.0_f32, 11.0, 12.0, 13.0]),
            stride: 4,
            rate: vk::VertexInputRate::VERTEX,
            attributes: vec![(0, vk::Format::R32_SFLOAT, 0)],
        }],
        indices: Some(Indices {
            buffer: native.buffer(&[1_u16, 2, 0, 1]),
            ty: vk::IndexType::UINT16,
            base_vertex: 1,
        }),
        bindings: vec![Binding::uniform(1, 2, &native.buffer(&[0.5_f32; 4]))],
        target: Target { format: vk::Format::R32G32B32A32_SFLOAT, layers: 2, ..Target::default() },
        vertices: 1..4,
        instances: 7..8,
        ..Draw::new([
            Stage::vertex(&glsl::compile("vert", vertex)),
            Stage::geometry(&glsl::compile("geom", geometry)),
            Stage::fragment(&glsl::compile("frag", FRAGMENT)),
        ])
    });
    assert_eq!(recorded.pixels::<[f32; 4]>(), [[13.0, 11.0, 7.0, 0.5], [11.0, 12.0, 7.0, 0.5]]);
}
