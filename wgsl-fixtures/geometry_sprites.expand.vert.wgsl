struct expand_outputs {
    @location(0) uv: vec2<f32>,
    @builtin(position) position: vec4<f32>,
}

const HEADER_WORDS: u32 = 16u;
const OUTPUT_CORNERS: u32 = 3u;
const VERTICES_PER_PRIMITIVE: u32 = 1u;
const INVOCATIONS: u32 = 1u;
const EMITTED_WORDS: u32 = 6u;

@group(0) @binding(1)
var<storage> scratch: array<u32>;

fn region(words_before: u32) -> u32 {
    let _e12 = scratch[min(7u, (max(arrayLength((&scratch)), 1u) - 1u))];
    return (HEADER_WORDS + (((_e12 / VERTICES_PER_PRIMITIVE) * INVOCATIONS) * words_before));
}

fn guide_address(entry: u32) -> u32 {
    let _e2 = region(2u);
    return (_e2 + entry);
}

fn strip_triangle_offset(n: u32, corner: u32) -> u32 {
    return select(corner, (3u - corner), (((n % 2u) == 1u) & (corner != 0u)));
}

fn corner_offset(place: u32, corner_1: u32) -> u32 {
    let _e2 = strip_triangle_offset(place, corner_1);
    return select(corner_1, _e2, true);
}

fn drawn_address(vertex: u32) -> u32 {
    let _e7 = guide_address((vertex / OUTPUT_CORNERS));
    let place_1 = scratch[min(_e7, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e17 = corner_offset(place_1, (vertex % OUTPUT_CORNERS));
    return ((place_1 / 2u) + (_e17 * EMITTED_WORDS));
}

@vertex
fn expand(@builtin(vertex_index) vertex_index: u32) -> expand_outputs {
    let _e12 = drawn_address(vertex_index);
    let _e16 = (max(arrayLength((&scratch)), 1u) - 1u);
    let _e19 = scratch[min(_e12, _e16)];
    let _e24 = scratch[min((_e12 + 1u), _e16)];
    let _e29 = scratch[min((_e12 + 2u), _e16)];
    let _e34 = scratch[min((_e12 + 3u), _e16)];
    let _e40 = scratch[min((_e12 + 4u), _e16)];
    let _e45 = scratch[min((_e12 + 5u), _e16)];
    return expand_outputs(vec2<f32>(bitcast<f32>(_e40), bitcast<f32>(_e45)), vec4<f32>(bitcast<f32>(_e19), bitcast<f32>(_e24), bitcast<f32>(_e29), bitcast<f32>(_e34)));
}
