//! Inputs and outputs of SPIR-V stages, against the driver's own reading of the same modules.

use naga_pipeline::{ClipMode, SpirvTarget, VertexBuffer};
use wgpu::{VertexStepMode, vertex_attr_array};

use crate::{
    glsl,
    gpu::{Binding, Draw, Gpu},
    input_support::{Pair, TRIANGLE, assert_alike, case, target},
    routes::{Call, ROUTES, Scene},
};

const CORNERS: [[f32; 4]; 3] =
    [[-0.93, -0.81, 0.5, 1.0], [2.2, -1.3, 0.2, 2.5], [-0.1, 0.57, 0.3, 0.6]];

const WHITE: &str = "layout(location = 0) out vec4 c; void main() { c = vec4(1); }";

fn positions() -> VertexBuffer {
    let attributes = vertex_attr_array![0 => Float32x4].to_vec();
    VertexBuffer { array_stride: 16, step_mode: VertexStepMode::Vertex, attributes }
}

fn with_corners(draw: Draw) -> Draw {
    Draw { vertex_buffers: vec![(positions(), Gpu::get().buffer(&CORNERS))], ..draw }
}

#[test]
fn arrays_are_indexed_at_run_time_in_both_stages() {
    let vertex = case!("array_dynamic.vert").replace(
        "void main(){",
        "layout(location=3) out int pick; void main(){ pick = 2 - gl_VertexIndex;",
    );
    Pair::glsl(&vertex, case!("array_dynamic.frag")).assert_draws_as_original_with(1, with_corners);
}

#[test]
fn an_array_of_structs_takes_a_location_per_member() {
    let fragment = "
        layout(location = 0) in float first_gain;
        layout(location = 3) in vec3 second_dir;
        layout(location = 0) out vec4 c;
        void main() { c = vec4(second_dir, first_gain); }";
    let equivalent = "
        layout(location = 0) in vec4 p; layout(location = 0) out float gain; layout(location = 3) out vec3 dir;
        void main() { gl_Position = p; gain = p.w; dir = p.xyz; }";
    let gpu = Gpu::get();
    let ours =
        gpu.draw(&with_corners(Pair::glsl(case!("struct_array.vert"), fragment).compiled(1)));
    assert_alike(&ours, &gpu.draw(&with_corners(Pair::glsl(equivalent, fragment).original(1))));
}

#[test]
fn a_matrix_attribute_is_fetched_or_pulled() {
    let (gpu, pair) = (Gpu::get(), Pair::glsl(case!("attribute_mat4.vert"), WHITE));
    let attributes =
        vertex_attr_array![1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4].to_vec();
    let layouts = [
        positions(),
        VertexBuffer { array_stride: 64, step_mode: VertexStepMode::Instance, attributes },
    ];
    let place = [
        [0.5_f32, 0.2, 0.0, 0.0],
        [-0.3, 0.9, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.2, -0.1, 0.0, 1.0],
    ];
    let buffers = [gpu.buffer(&CORNERS), gpu.buffer(&place)];
    let fetched = |draw| Draw {
        vertex_buffers: layouts.clone().into_iter().zip(buffers.clone()).collect(),
        ..draw
    };
    pair.assert_draws_as_original_with(1, fetched);

    let pulled =
        pair.pipeline(1).vertex_buffers(layouts.clone()).to_spirv(&SpirvTarget::default()).unwrap();
    let bindings =
        (0..).zip(&buffers).map(|(at, buffer)| Binding::read_only(0, at, buffer)).collect();
    let pulled = Draw { bindings, target: target(1), ..Draw::of(pulled) };
    assert_alike(&gpu.draw(&pulled), &gpu.draw(&fetched(pair.original(1))));
}

#[test]
fn blocks_number_their_members_and_keep_them_flat() {
    let plain = "
        layout(location = 2) out Surf { vec3 n; flat int id; vec2 st; } s;
        void main() { gl_Position = corner(); s.n = corner().xyw; s.id = 7 + gl_VertexIndex; s.st = corner().wy; }";
    Pair::glsl(plain, case!("block_plain.frag")).assert_draws_as_original(1);

    let matrix = "
        layout(location = 0) out Surf { vec2 st; mat3 frame; } s;
        void main() { gl_Position = corner(); s.st = corner().xy; s.frame = outerProduct(corner().xyw, vec3(1, 2, 3)); }";
    Pair::glsl(matrix, case!("block_mat3.frag")).assert_draws_as_original(1);
}

#[test]
fn members_have_their_own_locations_and_qualifiers() {
    let block = "Data {
        layout(location = 6) noperspective vec2 linear[2];
        layout(location = 1) flat vec2 first;
        layout(location = 2) centroid mat2 inside;
        layout(location = 0) float plain;
    } data;";
    let vertex = format!(
        "out {block}
        void main() {{
            vec4 p = gl_Position = corner();
            data.linear = vec2[](p.xy, p.zw); data.first = p.yx; data.inside = mat2(p); data.plain = p.w;
        }}"
    );
    let fragment = format!(
        "in {block}
        layout(location = 0) out vec4 c;
        void main() {{ c = vec4(data.linear[int(gl_FragCoord.x) & 1] + data.first, data.inside[1] * data.plain); }}"
    );
    Pair::glsl(&vertex, &fragment).assert_draws_as_original(4);
}

#[test]
fn nested_composites_are_copied_whole() {
    let types = "struct Leaf { vec2 a[2]; float b; }; struct Tree { Leaf leaves[2]; mat2x3 m; };";
    let vertex = format!(
        "{types} layout(location = 1) out Tree tree;
        void main() {{
            vec4 p = gl_Position = corner();
            tree = Tree(Leaf[](Leaf(vec2[](p.xy, p.yz), p.w), Leaf(vec2[](p.zw, p.wx), p.y)), mat2x3(p.xyz, p.wzy));
        }}"
    );
    let fragment = format!(
        "{types} layout(location = 1) in Tree tree; layout(location = 0) out vec4 c[1];
        vec4 pick(Tree t, ivec2 i) {{ return vec4(t.leaves[i.x].a[i.y], t.leaves[i.y].b, t.m[i.x][i.y]); }}
        void main() {{ c[0] = pick(tree, ivec2(gl_FragCoord.xy) & 1); }}"
    );
    Pair::glsl(&vertex, &fragment).assert_draws_as_original(1);
}

#[test]
fn centroid_and_sample_survive_without_another_qualifier() {
    let vertex = "
        layout(location = 0) out vec2 v[4];
        void main() { vec4 p = gl_Position = corner(); v = vec2[](p.xy, p.yw, p.wx, p.ww); }";
    let gpu = Gpu::get();
    let draw = |fragment: &str| {
        let pair = Pair::glsl(vertex, fragment);
        let image = gpu.draw(&pair.compiled(4));
        // The layer objects to an array on one side and vectors on the other, which Vulkan allows.
        assert_alike(&image, &gpu.draw_tolerating(&pair.original(4), Some("Interface")));
        image.colors
    };
    let whole = case!("centroid_sample.frag");
    let without_sample = whole.replace("sample in", "in");
    assert_ne!(draw(whole), draw(&without_sample));
    assert_ne!(draw(&without_sample), draw(&without_sample.replace(") centroid in", ") in")));
}

#[test]
fn components_share_a_location() {
    let whole = "layout(location = 0) out vec4 v; void main() { v = gl_Position = corner(); }";
    let gpu = Gpu::get();
    let expected =
        "layout(location = 0) in vec4 v; layout(location = 0) out vec4 c; void main() { c = v; }";
    let expected = gpu.draw(&Pair::glsl(whole, expected).original(1));
    assert_alike(&gpu.draw(&Pair::glsl(whole, case!("component.frag")).compiled(1)), &expected);

    let vertex = "
        layout(location = 0, component = 3) in float w;
        layout(location = 0) in vec3 xyz;
        layout(location = 1, component = 1) out vec2 middle[2];
        layout(location = 2, component = 3) out float last;
        layout(location = 1) out float first;
        void main() { gl_Position = vec4(xyz, w); middle = vec2[](xyz.xy, xyz.yz); last = w; first = 2 * w; }";
    let fragment = "
        layout(location = 1, component = 1) in vec2 middle[2];
        layout(location = 2, component = 3) in float last;
        layout(location = 0, component = 1) out vec3 gba;
        layout(location = 0) out float r;
        void main() { r = last; gba = vec3(middle[0], middle[1].y); }";
    let equivalent = Pair::glsl(
        "layout(location = 0) in vec4 p; layout(location = 0) out vec4 v; void main() { gl_Position = p; v = p.wxyz; }",
        "layout(location = 0) in vec4 v; layout(location = 0) out vec4 c; void main() { c = v; }",
    );
    let ours = gpu.draw(&with_corners(Pair::glsl(vertex, fragment).compiled(1)));
    assert_alike(&ours, &gpu.draw(&with_corners(equivalent.original(1))));
}

#[test]
fn an_integer_output_is_flat() {
    let fragment = "layout(location = 0) flat in int layer; layout(location = 0) out vec4 c; void main() { c = vec4(layer); }";
    Pair::glsl(case!("integer_output.vert"), fragment)
        .assert_draws_as_original_with(1, |draw| Draw { instances: 5..6, ..with_corners(draw) });
}

#[test]
fn the_sample_mask_is_read_and_written() {
    let pair = Pair::glsl("void main() { gl_Position = corner(); }", case!("in_and_out.frag"));
    pair.assert_draws_as_original(4);
    let image = Gpu::get().draw(&pair.compiled(4));
    assert_eq!([0, 1, 2, 3].map(|sample| image.color(7, 7, sample)[0]), [1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn the_bases_of_a_draw_are_read() {
    let vertex = "
        layout(location = 0) out vec4 v;
        void main() {
            gl_Position = vec4(vec2((gl_VertexIndex - gl_BaseVertex) & ivec2(1, 2)) * vec2(4, 2) - 1, 0, 1);
            v = vec4(gl_BaseVertex, gl_BaseInstance, gl_InstanceIndex, 1);
        }";
    let fragment = "layout(location = 0) flat in vec4 v; layout(location = 0) out vec4 c; void main() { c = v; }";
    let pair = Pair::glsl(vertex, fragment);
    let call = Call { instances: 2..4, ..Call::of(4..7) };
    let scene = Scene { call, target: target(1), ..Scene::default() };
    for route in ROUTES {
        let color = route.draw(&pair.pipeline(1), &scene).color(3, 3, 0);
        assert_eq!(color, [4.0, 2.0, 3.0, 1.0], "{route:?}");
    }
}

fn assert_both_clip_modes_draw(pair: &Pair, expected: Draw) {
    let gpu = Gpu::get();
    let expected = gpu.draw(&with_corners(expected));
    for mode in [ClipMode::Native, ClipMode::Emulate] {
        let compiled = pair.pipeline(1).clip(mode).to_spirv(&SpirvTarget::default()).unwrap();
        assert_alike(
            &gpu.draw(&with_corners(Draw { target: target(1), ..Draw::of(compiled) })),
            &expected,
        );
    }
}

#[test]
fn clip_distances_are_written_in_a_loop() {
    let pair = Pair::glsl(case!("write_in_loop.vert"), WHITE);
    assert_both_clip_modes_draw(&pair, pair.original(1));
}

#[test]
fn a_fragment_reads_clip_distances_at_any_index() {
    for which in 0..3 {
        let vertex = case!("write_in_loop.vert").replace(
            "void main(){",
            &format!("layout(location=0) out int which; layout(location=1) out vec4 copy; void main(){{ which = {which}; copy = p;"),
        );
        let equivalent = format!(
            "layout(location=1) in vec4 copy; layout(location=0) out vec4 c; void main() {{ c = vec4(copy[{which}]); }}"
        );
        let pair = Pair::glsl(&vertex, case!("fragment_read_dynamic.frag"));
        assert_both_clip_modes_draw(&pair, Pair::glsl(&vertex, &equivalent).original(1));
    }
}

#[test]
fn a_primitive_is_culled_only_if_all_its_vertices_are_behind() {
    let gpu = Gpu::get();
    let unculled =
        Pair::glsl("layout(location = 0) in vec4 p; void main() { gl_Position = p; }", WHITE);
    let unculled = gpu.draw(&with_corners(unculled.original(1))).colors;
    for (distance, is_drawn) in [("p.z", true), ("p.z - 0.4", true), ("p.z - 0.6", false)] {
        let pair = Pair::glsl(&case!("cull.vert").replace("p.z", distance), WHITE);
        let emulated =
            pair.pipeline(1).clip(ClipMode::Emulate).to_spirv(&SpirvTarget::default()).unwrap();
        let drawn =
            gpu.draw(&with_corners(Draw { target: target(1), ..Draw::of(emulated) })).colors;
        assert_eq!(
            drawn,
            if is_drawn { unculled.clone() } else { vec![[0.0; 4]; 256] },
            "{distance}"
        );
    }
}

#[test]
fn a_demoted_fragment_writes_nothing_and_still_helps_its_neighbours() {
    let vertex =
        glsl::compile("vert", &format!("{TRIANGLE} void main() {{ gl_Position = corner(); }}"));
    let fragment = "#version 460
        #extension GL_EXT_demote_to_helper_invocation : require
        layout(binding = 0) buffer Count { uint count; };
        layout(location = 0) out vec4 c;
        void main() {
            float x = 1;
            if ((int(gl_FragCoord.x) & 1) == 0) demote;
            x = gl_FragCoord.x * 3;
            atomicAdd(count, 1);
            c = vec4(dFdx(x));
        }";
    let (gpu, pair) = (Gpu::get(), Pair::new(vertex, glsl::compile("frag", fragment)));
    let count = gpu.buffer(&[0_u32]);
    let image =
        gpu.draw(&Draw { bindings: vec![Binding::storage(0, 0, &count)], ..pair.compiled(1) });
    let drawn: Vec<_> = (0..).zip(&image.colors).filter(|(_, color)| **color != [0.0; 4]).collect();
    assert!(drawn.len() > 20 && drawn.iter().all(|&(at, color)| at % 2 == 1 && *color == [3.0; 4]));
    assert_eq!(gpu.read::<u32>(&count), [drawn.len() as u32]);
}
