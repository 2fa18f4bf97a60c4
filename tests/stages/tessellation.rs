//! Pipelines with tessellation stages draw what the driver's own stages draw.

use naga_pipeline::{
    ClipMode, DomainOrigin, SpirvTarget, reflection::Steps, wgpu_types::IndexFormat,
};
use rspirv::{
    binary::Assemble,
    dr::{Instruction, Module},
    spirv::{BuiltIn, Decoration, ExecutionMode as Mode, Op},
};

use crate::{
    glsl,
    scene::{Indices, Input::Patches, Scene, assert_alike},
};

/// Shows the winding and the primitive's id too.
pub const FRAGMENT: &str = "
    layout(location = 0) in vec3 tint;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(tint, (gl_FrontFacing ? 0.5 : 0.25) + 0.04 * gl_PrimitiveID); }";

/// Square patches of four points, side by side and for each instance above one another.
const SQUARES: &str = "
    layout(location = 0) out vec2 at;
    void main() {
        vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1) * vec2(0.41, 0.53);
        at = corner + vec2(gl_VertexIndex / 4, gl_InstanceIndex) * vec2(0.47, 0.61) - 0.93;
    }";

/// Patch 2 is culled by a level of 0, and patch 3 by NaN.
const LEVELS: &str = "
    layout(vertices = 4) out;
    layout(location = 0) in vec2 at[];
    layout(location = 0) out vec2 point[];
    void main() {
        point[gl_InvocationID] = at[gl_InvocationID];
        float first = gl_PrimitiveID == 2 ? 0.0 : gl_PrimitiveID == 3 ? uintBitsToFloat(0x7fc00000) : 3.4;
        gl_TessLevelOuter = float[](first, 5.0 + gl_PrimitiveID, 2.6, 7.0);
        gl_TessLevelInner = float[](4.5, 6.25 + gl_PrimitiveID);
    }";

/// Bends the patch, so that the picture depends on where the vertices are.
fn evaluation(layout: &str) -> String {
    // Some points share a pixel, and their order within a patch is up to the tessellator.
    let is_points = layout.contains("point_mode");
    let size = if is_points { "gl_PointSize = 1.0; tint.xy = vec2(1.0);" } else { "" };
    format!(
        "layout({layout}) in;
         layout(location = 0) in vec2 point[];
         layout(location = 0) out vec3 tint;
         void main() {{
             vec2 uv = gl_TessCoord.xy;
             vec2 at = mix(mix(point[0], point[1], uv.x), mix(point[2], point[3], uv.x), uv.y);
             tint = vec3(uv * uv, 0.1 * gl_TessLevelOuter[1]);
             gl_Position = vec4(at + 0.031 * sin(uv.yx * 7.0), 0.5, 1.0);
             {size}
         }}"
    )
}

pub fn squares(layout: &str, geometry: Option<&str>) -> Scene {
    let evaluation = evaluation(layout);
    let mut stages =
        vec![("vert", SQUARES), ("tesc", LEVELS), ("tese", &evaluation), ("frag", FRAGMENT)];
    stages.extend(geometry.map(|source| ("geom", source)));
    let mut scene = Scene::new(&stages, Patches(4), 16);
    scene.instances = 0..3;
    scene
}

#[test]
fn patches_with_per_patch_outputs_draw_on_every_output() {
    let scene = Scene::case("rounded_triangles", Patches(3), 6);
    let native = scene.native().picture;
    assert_alike(&scene.emulated().picture, &native);
    let (wgsl, naga) = scene.with_pipeline(|pipeline| (pipeline.to_wgsl(), pipeline.to_naga()));
    assert_alike(&scene.run(wgsl.unwrap(), scene.capacity()).0.picture, &native);
    // More capacity than the draw needs changes nothing.
    assert_alike(&scene.run(naga.unwrap(), 1000).0.picture, &native);
}

#[test]
fn clip_distances_pass_through_every_stage_at_dynamic_indices() {
    let scene = Scene::case("clip_dynamic_index", Patches(3), 6);
    let native = scene.native().picture;
    assert_alike(&scene.emulated().picture, &native);
    let emulated = scene.with_pipeline(|pipeline| {
        pipeline.clip(ClipMode::Emulate).to_spirv(&SpirvTarget::default())
    });
    assert_alike(&scene.run(emulated.unwrap(), scene.capacity()).0.picture, &native);
}

#[test]
fn each_domain_spacing_and_winding() {
    for layout in [
        "quads, equal_spacing, cw",
        "quads, fractional_odd_spacing, ccw",
        "triangles, fractional_even_spacing, cw",
        "isolines, equal_spacing",
        "quads, fractional_even_spacing, point_mode",
    ] {
        println!("{layout}");
        squares(layout, None).assert_draws_as_native();
    }
}

#[test]
fn the_lower_left_origin_reverses_the_winding() {
    let mut scene = squares("triangles, equal_spacing, ccw", None);
    scene.origin = DomainOrigin::LowerLeft;
    scene.assert_draws_as_native();
}

/// 32 points in and 4 out, with a barrier, and a count of the invocations.
pub fn shared_work() -> Scene {
    const VERTEX: &str = "
        layout(location = 0) in vec2 at;
        layout(location = 0) out Block { mat2 turn; vec2 pair[2]; } block;
        void main() {
            block.turn = mat2(1.0, 0.1, -0.1, 1.0);
            block.pair = vec2[](at, vec2(0.0, 0.5 * (gl_InstanceIndex - 4)));
        }";
    const CONTROL: &str = "
        layout(vertices = 4) out;
        layout(binding = 0) buffer Counts { uint invocations; uint patches; };
        layout(location = 0) in Block { mat2 turn; vec2 pair[2]; } block[];
        layout(location = 0) out vec2 point[];
        layout(location = 1) out vec2 own[];
        void main() {
            atomicAdd(invocations, 1);
            vec2 sum = vec2(0.0);
            for (int i = gl_InvocationID; i < gl_PatchVerticesIn; i += 4) sum += block[i].pair[0];
            own[gl_InvocationID] = block[31].turn * sum / 8.0 + block[0].pair[1];
            barrier();
            point[gl_InvocationID] = own[gl_InvocationID ^ 1];
            if (gl_InvocationID == 2) {
                atomicAdd(patches, 1);
                gl_TessLevelOuter = float[](64.0, 1.0, 200.0, 3.0);
                gl_TessLevelInner = float[](5.0, 3.0);
            }
        }";
    let stages =
        [("vert", VERTEX), ("tesc", CONTROL), ("tese", &evaluation("quads")), ("frag", FRAGMENT)];
    let mut scene = Scene::new(&stages, Patches(32), 0);
    let corner = |index: u32| {
        [
            (index & 1) as f32 * 0.37 + (index / 4) as f32 * 0.45 - 0.9,
            (index >> 1 & 1) as f32 * 0.33,
        ]
    };
    scene.positions = (0..12).map(corner).collect();
    // Three indices are skipped, and five are left over.
    let values = (0..72_u32)
        .map(|position| position.saturating_sub(3))
        .map(|at| 2 + at % 4 + at / 32 % 2 * 4);
    scene.indices =
        Some(Indices { format: IndexFormat::Uint16, values: values.collect(), base_vertex: 2 });
    (scene.vertices, scene.instances) = (3..72, 3..6);
    scene
}

#[test]
fn invocations_share_their_outputs_and_each_runs_once() {
    let scene = shared_work();
    let native = scene.native().picture;
    for scene in [scene.clone(), scene.optimized()] {
        let ours = scene.emulated();
        assert_alike(&ours.picture, &native);
        assert_eq!(ours.counters[..2], [24, 6]);
    }
}

#[test]
fn many_patches_of_very_different_levels_keep_their_order() {
    const OVERLAPPING: &str = "
        layout(location = 0) out vec2 at;
        void main() {
            float n = gl_InstanceIndex * 5 + gl_VertexIndex / 4;
            at = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1) * 0.2 + fract(n * vec2(0.618, 0.0137)) * 1.7 - 0.95;
        }";
    const UNEVEN: &str = "
        layout(vertices = 4) out;
        layout(location = 0) in vec2 at[];
        layout(location = 0) out vec2 point[];
        void main() {
            point[gl_InvocationID] = at[gl_InvocationID];
            float level = at[0].y > 0.74 ? 24.0 : float(int(at[0].x * 40.0 + 40.0) % 3);
            gl_TessLevelOuter = float[](level, level, level, level);
            gl_TessLevelInner = float[](level, level);
        }";
    let stages = [
        ("vert", OVERLAPPING),
        ("tesc", UNEVEN),
        ("tese", &evaluation("quads")),
        ("frag", FRAGMENT),
    ];
    let mut scene = Scene::new(&stages, Patches(4), 20);
    // More than one workgroup of the prefix sum takes.
    scene.instances = 0..900;
    scene.assert_draws_as_native();
}

#[test]
fn a_draw_past_its_capacity_is_skipped_and_reported() {
    let scene = shared_work();
    let compiled =
        scene.with_pipeline(|pipeline| pipeline.to_spirv(&SpirvTarget::default())).unwrap();
    let needed = |capacity| {
        let (drawn, scratch) = scene.run(compiled.clone(), capacity);
        let is_empty =
            drawn.picture.iter().all(|pixel| *pixel == [0.0; 4]) && drawn.counters == [0; 4];
        (is_empty, scratch[Steps::NEEDED_CAPACITY_OFFSET as usize / 4])
    };
    assert_eq!(needed(206), (true, 207));
    assert_eq!(needed(207), (false, 0));
}

#[test]
fn a_few_patches_of_the_highest_level_among_many_culled_ones() {
    const NEAR: &str = "
        layout(vertices = 4) out;
        layout(location = 0) in vec2 at[];
        layout(location = 0) out vec2 point[];
        void main() {
            point[gl_InvocationID] = at[gl_InvocationID];
            float level = at[0].y < 0.5 ? 64.0 : 0.0;
            gl_TessLevelOuter = float[](level, level, level, level);
            gl_TessLevelInner = float[](level, level);
        }";
    let stages =
        [("vert", SQUARES), ("tesc", NEAR), ("tese", &evaluation("quads")), ("frag", FRAGMENT)];
    let mut scene = Scene::new(&stages, Patches(4), 16);
    scene.instances = 0..3;
    let native = scene.native().picture;
    scene.instances = 0..3500;
    assert_alike(&scene.emulated().picture, &native);
}

#[test]
fn levels_that_are_infinite_tiny_or_negative() {
    const EXTREME: &str = "
        layout(vertices = 4) out;
        layout(location = 0) in vec2 at[];
        layout(location = 0) out vec2 point[];
        void main() {
            point[gl_InvocationID] = at[gl_InvocationID];
            float infinity = uintBitsToFloat(0x7f800000);
            float outer = float[](infinity, 3e38, 1e-30, -infinity)[gl_PrimitiveID];
            gl_TessLevelOuter = float[](outer, 3.0, 3.0, 3.0);
            gl_TessLevelInner = float[](float[](-infinity, 0.0, infinity, 3.0)[gl_PrimitiveID], 3.0);
        }";
    for layout in ["quads", "triangles, fractional_odd_spacing"] {
        let stages = [
            ("vert", SQUARES),
            ("tesc", EXTREME),
            ("tese", &evaluation(layout)),
            ("frag", FRAGMENT),
        ];
        Scene::new(&stages, Patches(4), 16).assert_draws_as_native();
    }
}

#[test]
fn a_draw_without_a_whole_patch_draws_nothing() {
    let mut scene = squares("quads", None);
    let compiled =
        scene.with_pipeline(|pipeline| pipeline.to_spirv(&SpirvTarget::default())).unwrap();
    for (vertices, instances, capacity, needed) in [
        (0, 0, 0, 0),
        (16, 0, 0, 0),
        (0, u32::MAX, 16, 0),
        (u32::MAX, 0, 16, 0),
        (3, 5, 15, 0),
        // The product wraps to 0, and to 16.
        (1 << 16, 1 << 16, 16, u32::MAX),
        (16, (1 << 28) + 1, 16, u32::MAX),
    ] {
        (scene.vertices, scene.instances) = (0..vertices, 0..instances);
        let scratch = scene.run(compiled.clone(), capacity).1;
        let word = |offset: u32| scratch[offset as usize / 4];
        assert_eq!(
            [word(Steps::DRAW_OFFSET), word(Steps::NEEDED_CAPACITY_OFFSET)],
            [0, needed],
            "{vertices} vertices, {instances} instances"
        );
    }
}

/// As DXC and Slang write it: the control stage has the modes, and its invocation 0 runs the patch
/// function after a barrier.
#[test]
fn a_hull_shader_sets_the_modes() {
    const HULL: &str = "
        layout(vertices = 4) out;
        layout(location = 0) in vec2 at[];
        layout(location = 0) out vec2 point[];
        void patch_function(vec2 points[4]) {
            float level = 4.3 + 2.0 * points[3].x;
            gl_TessLevelOuter = float[](level, 5.0, 2.6, 7.0);
            gl_TessLevelInner = float[](4.5, level);
        }
        void main() {
            point[gl_InvocationID] = at[gl_InvocationID];
            barrier();
            if (gl_InvocationID == 0) patch_function(point);
        }";
    let parsed = |stage, source| rspirv::dr::load_bytes(glsl::compile(stage, source)).unwrap();
    let bytes = |module: Module| bytemuck::cast_slice(&module.assemble()).to_vec();
    let mut hull = parsed("tesc", HULL);
    let scene =
        squares("quads, fractional_odd_spacing, cw", None).with_stage("tesc", bytes(hull.clone()));
    let native = scene.native().picture;

    for mode in [Mode::Quads, Mode::SpacingFractionalOdd, Mode::VertexOrderCw] {
        let operands = vec![hull.execution_modes[0].operands[0].clone(), mode.into()];
        hull.execution_modes.push(Instruction::new(Op::ExecutionMode, None, None, operands));
    }
    // Slang's evaluation stage always says `SpacingEqual`, and DXC's marks `TessCoord` as `Patch`.
    let source = evaluation("quads, equal_spacing, ccw");
    let mut domain = parsed("tese", &source);
    domain.execution_modes.retain(|each| !each.operands.contains(&Mode::VertexOrderCcw.into()));
    let is_coordinate = |each: &&Instruction| each.operands.contains(&BuiltIn::TessCoord.into());
    let coordinate = domain.annotations.iter().find(is_coordinate).unwrap().operands[0].clone();
    let operands = vec![coordinate, Decoration::Patch.into()];
    domain.annotations.push(Instruction::new(Op::Decorate, None, None, operands));

    let scene = scene.with_stage("tesc", bytes(hull)).with_stage("tese", bytes(domain));
    assert_alike(&scene.emulated().picture, &native);
}

#[test]
fn a_patch_of_one_point_whose_invocations_each_write_a_part_of_it() {
    const CONTROL: &str = "
        layout(vertices = 4) out;
        layout(location = 0) in vec2 at[];
        layout(location = 0) patch out vec2 point[4];
        void main() {
            point[gl_InvocationID] = at[0] + vec2(gl_InvocationID & 1, gl_InvocationID >> 1) * 0.3;
            gl_TessLevelOuter[gl_InvocationID] = 2.0 + gl_InvocationID;
            if (gl_InvocationID > 1) gl_TessLevelInner[gl_InvocationID - 2] = 1.0 + gl_InvocationID;
        }";
    let evaluation = evaluation("quads").replace("in vec2 point[]", "patch in vec2 point[4]");
    let stages = [("vert", SQUARES), ("tesc", CONTROL), ("tese", &evaluation), ("frag", FRAGMENT)];
    Scene::new(&stages, Patches(1), 5).assert_draws_as_native();
}
