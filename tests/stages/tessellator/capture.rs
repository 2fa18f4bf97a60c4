//! Runs our tessellator and the driver's, and reads back what they make.

use super::{
    Levels,
    functions::{Domain, DomainOrigin, Modes, Spacing, Winding},
};
use crate::{
    glsl,
    gpu::{self, Dispatch, Gpu},
    native::{Binding, Draw, Native, Stage, Topology, vk},
};

/// A value of `gl_TessCoord`.
pub type Point = [f32; 3];

pub struct Tessellated {
    /// From `coordinate`, primitive after primitive.
    pub corners: Vec<Point>,
    /// From `vertex_of`, in the same order.
    pub indices: Vec<usize>,
    /// From `vertex_coordinate`.
    pub vertices: Vec<Point>,
}

fn point(&[u, v, w, _]: &[u32; 4]) -> Point {
    [u, v, w].map(f32::from_bits)
}

fn flatten(patches: &[Levels]) -> Vec<[f32; 6]> {
    patches.iter().map(|levels| levels.to_array()).collect()
}

pub fn emulated(modes: Modes, patches: &[Levels]) -> Vec<Tessellated> {
    let (size, most) = (modes.corners() as usize, modes.max_counts());
    let (max_corners, max_vertices) = (size * most.primitives as usize, most.vertices as usize);
    let source = format!(
        "const CORNERS = {size}; const MAX_CORNERS = {max_corners}; \
         const MAX_VERTICES = {max_vertices};\n{}\n{}",
        modes.wgsl(),
        include_str!("capture.wgsl"),
    );
    let gpu = Gpu::get();
    let stride = 1 + max_corners + max_vertices;
    let run = |patches: &[Levels]| {
        let out = gpu.buffer(&vec![0_u8; 16 * stride * patches.len()]);
        let bindings = [
            gpu::Binding::read_only(0, 0, &gpu.buffer(&flatten(patches))),
            gpu::Binding::storage(0, 1, &out),
        ];
        gpu.dispatch(&Dispatch {
            workgroups: [patches.len() as u32, 1, 1],
            ..Dispatch::new(gpu::Stage::wgsl(&source, "main"), bindings)
        });
        Vec::from_iter(gpu.read::<[u32; 4]>(&out).chunks(stride).map(|out| {
            let [primitives, vertices, ..] = out[0].map(|count| count as usize);
            let (corners, coordinates) = out[1..].split_at(max_corners);
            let corners = &corners[..size * primitives];
            Tessellated {
                corners: corners.iter().map(point).collect(),
                indices: corners.iter().map(|corner| corner[3] as usize).collect(),
                vertices: coordinates[..vertices].iter().map(point).collect(),
            }
        }))
    };
    patches.chunks(BATCH).flat_map(run).collect()
}

/// As many patches as surely fit into a storage buffer of 128 MiB.
const BATCH: usize = 256;

/// The corners of each patch's primitives. A geometry stage appends them to a buffer.
pub fn native(modes: Modes, patches: &[Levels]) -> Vec<Vec<Point>> {
    let size = modes.corners() as usize;
    let stages = native_stages(modes);
    let native = Native::get();
    let run = |patches: &[Levels]| {
        let room = size * modes.max_counts().primitives as usize * patches.len();
        let (count, out) = (native.buffer(&[0_u32]), native.buffer(&vec![0_u8; 16 * room]));
        native.draw(&Draw {
            topology: Topology::Patches(1),
            domain_origin: match modes.origin {
                DomainOrigin::UpperLeft => vk::TessellationDomainOrigin::UPPER_LEFT,
                DomainOrigin::LowerLeft => vk::TessellationDomainOrigin::LOWER_LEFT,
            },
            bindings: vec![
                Binding::storage(0, 0, &native.buffer(&flatten(patches))),
                Binding::storage(0, 1, &count),
                Binding::storage(0, 2, &out),
            ],
            vertices: 0..1,
            instances: 0..patches.len() as u32,
            ..Draw::new(stages.clone())
        });
        let mut corners = vec![Vec::new(); patches.len()];
        for corner in &out.read::<[u32; 4]>()[..count.read::<u32>()[0] as usize] {
            corners[corner[3] as usize].push(point(corner));
        }
        corners
    };
    patches.chunks(BATCH).flat_map(run).collect()
}

fn native_stages(modes: Modes) -> [Stage; 4] {
    let domain = match modes.domain {
        Domain::Triangles => "triangles",
        Domain::Quads => "quads",
        Domain::Isolines => "isolines",
    };
    let spacing = match modes.spacing {
        Spacing::Equal => "equal_spacing",
        Spacing::FractionalEven => "fractional_even_spacing",
        Spacing::FractionalOdd => "fractional_odd_spacing",
    };
    let winding = match modes.winding {
        Winding::Clockwise => "cw",
        Winding::CounterClockwise => "ccw",
    };
    let point_mode = if modes.point_mode { ", point_mode" } else { "" };
    let size = modes.corners() as usize;
    let primitive = ["points", "lines", "triangles"][size - 1];

    let vertex = "layout(location = 0) out uint id;
        void main() { id = gl_InstanceIndex; }";
    let control = "layout(vertices = 1) out;
        layout(binding = 0) readonly buffer Patches { float levels[][6]; };
        layout(location = 0) in uint id[];
        layout(location = 0) out uint same_id[];
        void main() {
            same_id[gl_InvocationID] = id[0];
            for (int i = 0; i < 4; i++) gl_TessLevelOuter[i] = levels[id[0]][i];
            for (int i = 0; i < 2; i++) gl_TessLevelInner[i] = levels[id[0]][4 + i];
        }";
    let evaluation = format!(
        "layout({domain}, {spacing}, {winding}{point_mode}) in;
        layout(location = 0) in uint id[];
        layout(location = 0) out uvec4 corner;
        void main() {{ corner = uvec4(floatBitsToUint(gl_TessCoord), id[0]); }}"
    );
    let geometry = format!(
        "layout({primitive}) in;
        layout(line_strip, max_vertices = 2) out;
        layout(binding = 1) buffer Count {{ uint count; }};
        layout(binding = 2) buffer Out {{ uvec4 corners[]; }};
        layout(location = 0) in uvec4 corner[];
        void main() {{
            uint first = atomicAdd(count, {size});
            for (int i = 0; i < {size}; i++) corners[first + i] = corner[i];
        }}"
    );
    [
        Stage::vertex(&glsl::compile("vert", vertex)),
        Stage::control(&glsl::compile("tesc", control)),
        Stage::evaluation(&glsl::compile("tese", &evaluation)),
        Stage::geometry(&glsl::compile("geom", &geometry)),
    ]
}
