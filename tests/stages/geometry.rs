//! Pipelines with a geometry stage draw what the driver's own stage draws.

use naga_pipeline::wgpu_types::IndexFormat;

use crate::{
    glsl,
    native::vk::PrimitiveTopology as Topology,
    scene::{Indices, Input::Primitives, Picture, Scene, assert_alike},
    tessellation::{FRAGMENT, squares},
};

pub fn sprites() -> Scene {
    Scene::case("sprites_in_order", Primitives(Topology::POINT_LIST), 7)
}

#[test]
fn strips_of_any_length_keep_their_order_and_provoking_vertex() {
    let scene = sprites();
    let native = scene.native().picture;
    assert_alike(&scene.emulated().picture, &native);
    let wgsl = scene.with_pipeline(|pipeline| pipeline.to_wgsl()).unwrap();
    assert_alike(&scene.run(wgsl, scene.capacity()).0.picture, &native);
}

/// Draws a row for each primitive, with a square for each of its vertices in the colour of its index.
pub fn table(topology: Topology, layout: &str) -> Scene {
    const VERTEX: &str = "
        layout(location = 0) out ivec2 ids;
        void main() { ids = ivec2(gl_VertexIndex, gl_InstanceIndex); }";
    let geometry = format!(
        "layout({layout}) in;
         layout(triangle_strip, max_vertices = 24) out;
         layout(binding = 0) buffer Counts {{ uint invocations; }};
         layout(location = 0) in ivec2 ids[];
         layout(location = 0) out vec3 tint;
         void main() {{
             atomicAdd(invocations, 1);
             for (int i = 0; i < ids.length(); i++) {{
                 for (int corner = 0; corner < 4; corner++) {{
                     vec2 cell = vec2(i + 8 * (ids[i].y - 1), gl_PrimitiveIDIn) + vec2(corner & 1, corner >> 1);
                     gl_Position = vec4(cell / vec2(8.0, 32.0) - 1.0, 0.5, 1.0);
                     gl_PrimitiveID = i;
                     tint = vec3(ids[i].x);
                     EmitVertex();
                 }}
                 EndPrimitive();
             }}
         }}"
    );
    let mut scene = Scene::new(
        &[("vert", VERTEX), ("geom", &geometry), ("frag", FRAGMENT)],
        Primitives(topology),
        0,
    );
    (scene.vertices, scene.instances) = (2..21, 1..3);
    scene
}

/// Gives `scene` strips of every length from 0 to 11.
pub fn with_restarts(mut scene: Scene, format: IndexFormat) -> Scene {
    let strips =
        (0..12).flat_map(|length| (0..length).map(move |at| 3 + length + at * 2).chain([u32::MAX]));
    let values: Vec<_> = strips.collect();
    scene.vertices = 0..values.len() as u32 - 1;
    scene.indices = Some(Indices { format, values, base_vertex: -3 });
    scene
}

#[track_caller]
fn assert_same_table(scene: &Scene) {
    let (ours, native) = (scene.emulated(), scene.native());
    let rounded = |picture: &[[f32; 4]]| {
        picture.iter().map(|pixel| pixel.map(|each| (each * 100.0).round())).collect::<Vec<_>>()
    };
    assert!(rounded(&ours.picture) == rounded(&native.picture));
    // A primitive's first square has 8 by 2 pixels, and the id 0.
    let primitives = native
        .picture
        .iter()
        .filter(|pixel| (pixel[3] * 100.0).round() % 25.0 == 0.0 && pixel[3] > 0.0)
        .count()
        / 16;
    assert!(primitives > 0);
    assert_eq!(ours.counters[0] as usize, primitives);
}

#[test]
fn lists_with_and_without_adjacency() {
    for (topology, layout) in [
        (Topology::LINE_LIST, "lines"),
        (Topology::TRIANGLE_LIST_WITH_ADJACENCY, "triangles_adjacency"),
    ] {
        assert_same_table(&table(topology, layout));
    }
}

#[test]
fn strips_with_restarts_and_adjacency() {
    for (topology, layout, format) in [
        (Topology::LINE_STRIP, "lines", IndexFormat::Uint16),
        (Topology::TRIANGLE_STRIP, "triangles", IndexFormat::Uint32),
        (Topology::LINE_STRIP_WITH_ADJACENCY, "lines_adjacency", IndexFormat::Uint32),
        (Topology::TRIANGLE_STRIP_WITH_ADJACENCY, "triangles_adjacency", IndexFormat::Uint16),
    ] {
        println!("{layout}");
        let scene = table(topology, layout);
        assert_same_table(&scene);
        assert_same_table(&with_restarts(scene, format));
    }
}

/// Shrinks each tessellated triangle, and in a second invocation draws a smaller one over some.
pub fn shrunk() -> Scene {
    const GEOMETRY: &str = "
        layout(triangles, invocations = 2) in;
        layout(triangle_strip, max_vertices = 5) out;
        layout(location = 0) in vec3 before[];
        layout(location = 0) out vec3 tint;
        void main() {
            vec4 middle = (gl_in[0].gl_Position + gl_in[1].gl_Position + gl_in[2].gl_Position) / 3.0;
            if (gl_InvocationID == 1 && middle.y > 0.0) return;
            for (int i = 0; i < 3; i++) {
                gl_Position = mix(middle, gl_in[i].gl_Position, 0.9 - 0.4 * gl_InvocationID);
                gl_PrimitiveID = gl_InvocationID;
                tint = before[i] + gl_InvocationID;
                EmitVertex();
            }
        }";
    squares("quads, equal_spacing, ccw", Some(GEOMETRY))
}

#[test]
fn a_geometry_stage_takes_tessellated_triangles() {
    shrunk().assert_draws_as_native();
}

#[test]
fn behind_tessellation_strips_keep_their_provoking_vertex() {
    const GEOMETRY: &str = "
        layout(triangles) in;
        layout(triangle_strip, max_vertices = 8) out;
        layout(location = 0) in vec3 before[];
        layout(location = 0) flat out vec3 tint;
        void main() {
            vec4 middle = (gl_in[0].gl_Position + gl_in[1].gl_Position + gl_in[2].gl_Position) / 3.0;
            for (int i = 0; i < 7; i++) {
                gl_Position = middle + vec4(i >> 1, i & 1, 0.0, 0.0) * 0.008;
                gl_PrimitiveID = 0;
                tint = vec3(0.1 * i);
                EmitVertex();
                if (i == 1) EndPrimitive();
            }
        }";
    let flat = FRAGMENT.replacen(" in ", " flat in ", 1);
    let scene = squares("quads", Some(GEOMETRY)).with_stage("frag", glsl::compile("frag", &flat));
    scene.assert_draws_as_native();
}

#[test]
fn behind_tessellation_the_id_counts_the_primitives_of_an_instance() {
    // Each id lights a pixel.
    const GEOMETRY: &str = "
        layout(triangles) in;
        layout(points, max_vertices = 1) out;
        layout(location = 0) out vec3 tint;
        void main() {
            vec2 pixel = vec2(gl_PrimitiveIDIn % 128, gl_PrimitiveIDIn / 128) + 0.5;
            gl_Position = vec4(pixel / 64.0 - 1.0, 0.5, 1.0);
            gl_PointSize = 1.0;
            gl_PrimitiveID = 0;
            tint = vec3(1.0);
            EmitVertex();
        }";
    let lit = |picture: Picture| picture.iter().filter(|pixel| pixel[0] > 0.0).count();
    // Two patches of an instance are not culled. Each has two triangles for an inner cell, and one
    // for each segment of its outer edges and of the inner ring.
    let triangles =
        |outer: usize, [u, v]: [usize; 2]| outer + 2 * (u - 2 + v - 2) + 2 * (u - 2) * (v - 2);
    let expected = triangles(4 + 5 + 3 + 7, [5, 7]) + triangles(4 + 6 + 3 + 7, [5, 8]);
    assert_eq!(lit(squares("quads", Some(GEOMETRY)).emulated().picture), expected);
}

#[test]
fn strips_of_a_million_vertices() {
    const VERTEX: &str = "
        layout(location = 0) out uint index;
        void main() { index = gl_VertexIndex; }";
    // An index is the number of the line that starts there.
    const GEOMETRY: &str = "
        layout(lines) in;
        layout(points, max_vertices = 1) out;
        layout(binding = 0) buffer Counts { uint right; uint wrong; };
        layout(location = 0) in uint index[];
        layout(location = 0) out vec3 tint;
        void main() {
            if (index[0] == gl_PrimitiveIDIn && index[1] == index[0] + 1) atomicAdd(right, 1);
            else atomicAdd(wrong, 1);
        }";
    let (mut values, mut lines) = (Vec::new(), 0);
    for length in (0..200).chain([1_500_000]).chain(0..200) {
        values.extend((lines..=lines + length).chain([u32::MAX]));
        lines += length;
    }
    let stages = [("vert", VERTEX), ("geom", GEOMETRY), ("frag", FRAGMENT)];
    let mut scene = Scene::new(&stages, Primitives(Topology::LINE_STRIP), values.len() as u32);
    scene.indices = Some(Indices { format: IndexFormat::Uint32, values, base_vertex: 0 });
    assert_eq!(scene.emulated().counters[..2], [lines, 0]);
}

#[test]
fn emitted_lines_and_points_are_flat_shaded_and_clipped() {
    const VERTEX: &str = "
        layout(location = 0) out float row;
        void main() { row = gl_VertexIndex * 0.13 - 0.9; }";
    for output in ["line_strip", "points"] {
        let geometry = format!(
            "layout(points) in;
             layout({output}, max_vertices = 12) out;
             layout(location = 0) in float row[];
             layout(location = 0) flat out vec3 tint;
             out float gl_ClipDistance[1];
             void main() {{
                 EndPrimitive();
                 for (int i = 0; i < gl_PrimitiveIDIn; i++) {{
                     gl_Position = vec4(i * 0.15 - 0.91, row[0], 0.5, 1.0);
                     gl_PointSize = 1.0;
                     gl_ClipDistance[0] = 8.5 - i;
                     gl_PrimitiveID = i;
                     tint = vec3(0.1 * i);
                     EmitVertex();
                     if (i == 2 || i == 3) EndPrimitive();
                 }}
             }}"
        );
        let flat = FRAGMENT.replacen(" in ", " flat in ", 1).replace("gl_FrontFacing", "true");
        let stages = [("vert", VERTEX), ("geom", &geometry), ("frag", &flat)];
        Scene::new(&stages, Primitives(Topology::POINT_LIST), 13).assert_draws_as_native();
    }
}
