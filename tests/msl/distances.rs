//! Clip and cull distances, from the vertex stage's outputs through a quad of fragments.

use naga_pipeline::{
    Clip, ClipMode, ClipPlanes, RenderPipeline, Shader,
    naga::{self, Binding, BuiltIn, TypeInner},
    wgpu_types::MultisampleState,
};

use crate::{
    host::{Bindings, Stage, bytes, quad},
    metal::{Finished, Lane, TextureSize, Values},
};

/// `vs` takes each vertex's distances from a buffer, and gives it its `uv` in [`quad`].
fn wgsl(count: usize) -> String {
    format!(
        "enable clip_distances;
         alias Distances = array<f32, {count}>;
         struct Out {{
             @builtin(position) position: vec4f,
             @builtin(clip_distances) distances: Distances,
             @location(0) uv: vec2f,
         }}
         @group(0) @binding(0) var<storage> given: array<Distances, 3>;
         @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{
             var out = Out(vec4f(0, 0, 0, 1), Distances(), vec2f(f32(index & 1), f32(index / 2)));
             for (var plane = 0; plane < {count}; plane++) {{
                 out.distances[plane] = given[index][plane];
             }}
             return out;
         }}

         @fragment fn plain() -> @location(0) f32 {{ return 1; }}

         @group(0) @binding(1) var<storage> which: u32;
         fn pick(distances: Distances) -> f32 {{ return distances[which]; }}
         @fragment fn reading(@builtin(clip_distances) distances: Distances) -> @location(0) f32 {{
             return pick(distances);
         }}

         struct Log {{ count: atomic<u32>, marks: array<u32, 4> }}
         @group(0) @binding(2) var<storage, read_write> log: Log;
         @group(0) @binding(3) var canvas: texture_storage_2d<r32uint, write>;
         fn mark(pixel: vec2u) {{ log.marks[pixel.x + 2 * pixel.y] = 1; }}
         @fragment fn writing(@builtin(position) at: vec4f) {{
             mark(vec2u(at.xy) % 2);
             atomicAdd(&log.count, 1u);
             textureStore(canvas, vec2u(at.xy) % 2, vec4u());
         }}

         @group(0) @binding(4) var image: texture_2d<f32>;
         @group(0) @binding(5) var smoothly: sampler;
         @fragment fn sampling(@location(0) uv: vec2f) -> @location(0) vec2f {{
             return vec2(dpdx(uv.x), textureSample(image, smoothly, uv).x);
         }}
         @fragment fn discarding(@location(0) uv: vec2f) -> @location(0) f32 {{
             if uv.x < 0.5 {{ discard; }}
             return dpdx(uv.x);
         }}"
    )
}

/// The same shader, with cull distances for its clip distances.
fn culling(count: usize) -> Shader {
    let mut module = naga::front::wgsl::parse_str(&wgsl(count)).unwrap();
    let swap = |binding: &mut Option<Binding>| {
        if *binding == Some(Binding::BuiltIn(BuiltIn::ClipDistances)) {
            *binding = Some(Binding::BuiltIn(BuiltIn::CullDistance));
        }
    };
    let out = module.entry_points[0].function.result.as_ref().unwrap().ty;
    let mut ty = module.types[out].clone();
    let TypeInner::Struct { members, .. } = &mut ty.inner else { unreachable!() };
    members.iter_mut().for_each(|member| swap(&mut member.binding));
    module.types.replace(out, ty);
    let inputs = module.entry_points.iter_mut().flat_map(|entry| &mut entry.function.arguments);
    inputs.for_each(|input| swap(&mut input.binding));
    Shader::from_module(module).unwrap()
}

fn clipping(count: usize) -> Shader {
    Shader::from_wgsl(&wgsl(count)).unwrap()
}

fn pipeline<'a>(shader: &'a Shader, fragment: &str) -> RenderPipeline<'a> {
    RenderPipeline::new(shader.entry("vs").unwrap()).fragment(shader.entry(fragment).ok())
}

/// A distance at the three vertices. The triangle's legs are 8 pixels long.
type Plane = [f32; 3];
const IN_FRONT: Plane = [1.0, 2.0, 3.0];
/// Zero at x = 4, between the columns of the quad.
const KEEPS_RIGHT: Plane = [-4.0, 4.0, -4.0];
/// Zero at y = 2, between its rows.
const KEEPS_TOP: Plane = [2.0, 2.0, -6.0];

fn bindings(planes: &[Plane]) -> Bindings {
    let mut bindings = Bindings::default().words(1, [0]).words(2, [0; 5]);
    let by_vertex = (0..3).flat_map(|vertex| planes.iter().map(move |plane| plane[vertex]));
    bindings.buffers.insert(0, bytes(by_vertex));
    let size = TextureSize { extent: [2, 2, 1], layers: 1, levels: 1, samples: 1 };
    bindings.textures.extend([(3, vec![size]), (4, vec![size])]);
    bindings
}

fn vertices(vertex: &Stage, bindings: &Bindings) -> Vec<Values> {
    vertex.draw(bindings, [(0, 0), (1, 0), (2, 0)]).unwrap()
}

/// Shades the quad around the point (4, 2).
fn shade((vertex, fragment): &(Stage, Stage), bindings: &Bindings) -> Finished {
    fragment.run(bindings, &[quad(&vertices(vertex, bindings), 8.0, [3.5, 1.5])]).unwrap()
}

fn kept(finished: &Finished) -> Vec<bool> {
    finished.lanes.iter().map(|lane| !lane.discarded).collect()
}

#[test]
fn native_distances_reach_the_builtin() {
    let vertex = Stage::vertex(pipeline(&clipping(3), "plain"));
    let drawn = vertices(&vertex, &bindings(&[IN_FRONT, KEEPS_RIGHT, KEEPS_TOP]));
    assert_eq!(drawn[2].get::<[f32; 3]>("clip_distance"), [3.0, -4.0, -6.0]);
}

#[test]
fn each_of_up_to_eight_emulated_planes_clips() {
    for count in 1..=8 {
        let stages = Stage::both(pipeline(&clipping(count), "plain").clip(ClipMode::Emulate));
        assert!(stages.0.program.signature.outputs.iter().all(|out| !out.has("clip_distance")));
        assert_eq!(kept(&shade(&stages, &bindings(&vec![IN_FRONT; count]))), [true; 4]);
        for plane in 0..count {
            let mut planes = vec![IN_FRONT; count];
            planes[plane] = KEEPS_RIGHT;
            let kept = kept(&shade(&stages, &bindings(&planes)));
            assert_eq!(kept, [false, true, false, true], "plane {plane} of {count}");
        }
    }
}

#[test]
fn a_depth_only_pipeline_gets_a_stage_that_clips() {
    let stages = Stage::both(pipeline(&clipping(2), "none").clip(ClipMode::Emulate));
    let finished = shade(&stages, &bindings(&[KEEPS_RIGHT, KEEPS_TOP]));
    assert_eq!(kept(&finished), [false, true, false, false]);
}

#[test]
fn a_mask_switches_planes_off() {
    let shader = clipping(2);
    let with =
        |mode, planes| pipeline(&shader, "plain").clip(Clip { mode, planes, ..Clip::default() });
    let mut bindings = bindings(&[KEEPS_RIGHT, KEEPS_TOP]);

    let constant = Stage::both(with(ClipMode::Emulate, ClipPlanes::Constant(0b10)));
    assert_eq!(kept(&shade(&constant, &bindings)), [true, true, false, false]);

    let runtime = Stage::both(with(ClipMode::Emulate, ClipPlanes::Runtime));
    for (mask, expected) in [(0b00, [true; 4]), (0b01, [false, true, false, true])] {
        bindings.parameters = bindings.parameters.clip_planes(mask);
        assert_eq!(kept(&shade(&runtime, &bindings)), expected);
    }

    let native = Stage::vertex(with(ClipMode::Native, ClipPlanes::Runtime));
    assert_eq!(vertices(&native, &bindings)[2].get::<[f32; 2]>("clip_distance"), [-4.0, 1.0]);
}

#[test]
fn each_sample_is_clipped_at_its_own_position_and_then_masked() {
    let shader = clipping(1);
    let masks = |fixed_mask: u64, plane| {
        let state = MultisampleState { count: 4, mask: fixed_mask, ..MultisampleState::default() };
        let pipeline = pipeline(&shader, "plain").clip(ClipMode::Emulate).multisample(state);
        let mask = |lane: &Lane| (!lane.discarded).then(|| lane.outputs.get::<u32>("sample_mask"));
        shade(&Stage::both(pipeline), &bindings(&[plane]))
            .lanes
            .iter()
            .map(mask)
            .collect::<Vec<_>>()
    };
    // The standard samples lie at x = 6, 14, 2 and 10 sixteenths, and y = 2, 6, 10 and 14.
    let right_of_centre = [-3.5, 4.5, -3.5];
    let above_centre = [1.5, 1.5, -6.5];
    assert_eq!(masks(!0, right_of_centre), [0b1010, 0b1111, 0b1010, 0b1111].map(Some));
    assert_eq!(masks(!0, above_centre), [Some(0b0011), Some(0b0011), None, None]);
    assert_eq!(masks(0b0110, right_of_centre), [0b0010, 0b0110, 0b0010, 0b0110].map(Some));
}

#[test]
fn a_clipped_fragment_has_no_side_effects() {
    let stages = Stage::both(pipeline(&clipping(2), "writing").clip(ClipMode::Emulate));
    let finished = shade(&stages, &bindings(&[KEEPS_RIGHT, KEEPS_TOP]));
    // Only the pixel (4, 1) is left.
    assert_eq!(finished.words(2), [1, 0, 0, 1, 0]);
    let stores: Vec<_> = finished.lanes.iter().map(|lane| lane.texels.len()).collect();
    assert_eq!(stores, [0, 1, 0, 0]);
}

#[test]
fn the_neighbours_of_a_clipped_fragment_keep_their_derivatives() {
    let shader = clipping(1);
    let stages = Stage::both(pipeline(&shader, "sampling").clip(ClipMode::Emulate));
    let finished = shade(&stages, &bindings(&[KEEPS_RIGHT]));
    assert_eq!(kept(&finished), [false, true, false, true]);
    assert_eq!(finished.lanes[1].outputs.get::<[f32; 2]>("color(0)"), [1.0 / 8.0, 4.5 / 8.0]);

    // So do those of a discarded one.
    let finished = shade(&Stage::both(pipeline(&shader, "discarding")), &bindings(&[IN_FRONT]));
    assert_eq!(finished.lanes[1].outputs.get::<f32>("color(0)"), 1.0 / 8.0);
}

#[test]
fn the_fragment_stage_reads_any_distance() {
    let planes = [0.0, 10.0, 20.0, 30.0, 40.0, 50.0].map(|at_0| [at_0, at_0 + 8.0, at_0 + 16.0]);
    let (clipping, culling) = (clipping(6), culling(6));
    let modes = [
        (&clipping, ClipMode::Native),
        (&clipping, ClipMode::Emulate),
        (&culling, ClipMode::Native),
    ];
    for (shader, mode) in modes {
        let stages = Stage::both(pipeline(shader, "reading").clip(mode));
        for (which, expected) in [(0, 6.5), (3, 36.5), (4, 46.5), (u32::MAX, 56.5)] {
            let finished = shade(&stages, &bindings(&planes).words(1, [which]));
            assert_eq!(finished.lanes[0].outputs.get::<f32>("color(0)"), expected, "{mode:?}");
        }
    }
}

#[test]
fn a_triangle_is_culled_only_if_one_plane_has_all_its_vertices_behind_it() {
    let stages = Stage::both(pipeline(&culling(5), "writing"));
    let with =
        |first, last| shade(&stages, &bindings(&[first, IN_FRONT, IN_FRONT, IN_FRONT, last]));

    let culled = with(IN_FRONT, [-1.0, -2.0, -0.001]);
    assert_eq!((kept(&culled), culled.words(2)), (vec![false; 4], vec![0; 5]));
    for whole in [with([-9.0, -9.0, 0.0], IN_FRONT), with([-9.0, -9.0, 1.0], [1.0, -9.0, -9.0])] {
        assert_eq!((kept(&whole), whole.words(2)), (vec![true; 4], vec![4, 1, 1, 1, 1]));
    }
}
