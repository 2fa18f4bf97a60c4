struct Vertex {
    position: vec4<f32>,
}

struct Arc {
    height: f32,
}

struct evaluate_outputs {
    position: vec4<f32>,
}

struct Patch {
    outer: vec4<i32>,
    inner: vec2<i32>,
}

struct Output {
    item: u32,
    primitive: u32,
}

struct evaluate_outputs_1 {
    @builtin(position) position: vec4<f32>,
}

const HEADER_WORDS: u32 = 16u;
const VERTICES_PER_PRIMITIVE: u32 = 2u;
const INVOCATIONS: u32 = 1u;
const RECORDS_REGION: u32 = 11u;
const RECORD_WORDS: u32 = 21u;
const FRACTIONAL_ODD: bool = false;
const NEGATIVE_AREA: bool = false;
const SEGMENTS_SHIFT: u32 = 24u;
const GROWING_SHIFT: u32 = 17u;

@group(0) @binding(1)
var<storage> scratch: array<u32>;

fn evaluate_1(points: array<Vertex, 2>, tess_coord: vec3<f32>, per_patch: Arc) -> Vertex {
    let t = tess_coord.x;
    let lift = vec4<f32>(0f, ((per_patch.height * t) * (1f - t)), 0f, 0f);
    return Vertex((mix(points[0].position, points[1].position, t) + lift));
}

fn evaluate_stage(position: array<vec4<f32>, 2>, tess_coord_1: vec3<f32>, height: f32) -> evaluate_outputs {
    let _e9 = evaluate_1(array<Vertex, 2>(Vertex(position[0]), Vertex(position[1])), tess_coord_1, Arc(height));
    return evaluate_outputs(_e9.position);
}

fn region(words_before: u32) -> u32 {
    let _e12 = scratch[min(7u, (max(arrayLength((&scratch)), 1u) - 1u))];
    return (HEADER_WORDS + (((_e12 / VERTICES_PER_PRIMITIVE) * INVOCATIONS) * words_before));
}

fn start_address(item: u32) -> u32 {
    return (HEADER_WORDS + item);
}

fn guide_address(entry: u32) -> u32 {
    let _e2 = region(2u);
    return (_e2 + entry);
}

fn record_address(item_1: u32) -> u32 {
    let _e2 = region(RECORDS_REGION);
    return (_e2 + (item_1 * RECORD_WORDS));
}

fn segments(subdivision: i32) -> i32 {
    return (subdivision >> SEGMENTS_SHIFT);
}

fn segment_length(count: i32) -> i32 {
    return i32(((65536f / f32(max(count, 1i))) + 0.5f));
}

fn point_at(subdivision_1: i32, index: i32) -> i32 {
    var distance_: i32;
    var local: bool;

    let _e2 = segments(subdivision_1);
    let from_end = min(index, (_e2 - index));
    let _e5 = segment_length(_e2);
    distance_ = (from_end * _e5);
    if true {
        local = FRACTIONAL_ODD;
    } else {
        local = true;
    }
    let _e13 = local;
    if _e13 {
        let growing = ((subdivision_1 >> GROWING_SHIFT) & 63i);
        let growth = (subdivision_1 & 131071i);
        let _e27 = segment_length(max((_e2 - 2i), 1i));
        let before = ((from_end - i32((from_end > growing))) * _e27);
        let _e29 = distance_;
        distance_ = min((before + ((((_e29 - before) * growth) + 32768i) >> 16u)), 32768i);
    }
    let _e39 = distance_;
    let _e40 = distance_;
    return select(select(_e39, (65536i - _e40), ((2i * index) > _e2)), 32768i, ((2i * index) == _e2));
}

fn quotient(dividend: i32, divisor: i32) -> i32 {
    return i32(((f32(dividend) + 0.5f) / f32(max(divisor, 1i))));
}

fn to_float(fixed_point: vec3<i32>) -> vec3<f32> {
    return (vec3<f32>(fixed_point) * 0.000015258789f);
}

fn position_1(levels: Patch, vertex: vec2<i32>) -> vec3<i32> {
    let _e5 = point_at(levels.outer.y, vertex.x);
    let _e9 = point_at(levels.outer.x, vertex.y);
    return vec3<i32>(_e5, _e9, 0i);
}

fn corner_vertex(levels_1: Patch, primitive: i32, corner: i32) -> vec2<i32> {
    let _e5 = segments(levels_1.outer.y);
    let _e6 = quotient(primitive, _e5);
    return vec2<i32>(((primitive - (_e6 * _e5)) + corner), _e6);
}

fn wound_vertex(levels_2: Patch, primitive_1: u32, corner_1: u32) -> vec2<i32> {
    let wound = select(corner_1, (3u - corner_1), (NEGATIVE_AREA & (corner_1 != 0u)));
    let _e12 = corner_vertex(levels_2, i32(primitive_1), i32(wound));
    return _e12;
}

fn coordinate(levels_3: Patch, primitive_2: u32, corner_2: u32) -> vec3<f32> {
    let _e3 = wound_vertex(levels_3, primitive_2, corner_2);
    let _e4 = position_1(levels_3, _e3);
    let _e5 = to_float(_e4);
    return _e5;
}

fn find_output(primitive_3: u32) -> Output {
    var item_2: u32;
    var stride: u32;

    let _e19 = scratch[min(14u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e21 = guide_address((primitive_3 >> _e19));
    let _e25 = (max(arrayLength((&scratch)), 1u) - 1u);
    let _e28 = scratch[min(_e21, _e25)];
    item_2 = _e28;
    let last = scratch[min((_e21 + 1u), _e25)];
    let _e33 = item_2;
    if (last > _e33) {
        let _e35 = item_2;
        stride = (1u << firstLeadingBit((last - _e35)));
        loop {
            let _e39 = stride;
            if (_e39 > 0u) {
            } else {
                break;
            }
            {
                let _e41 = item_2;
                let _e42 = stride;
                let next = min((_e41 + _e42), last);
                let _e45 = item_2;
                let _e46 = start_address(next);
                let _e49 = scratch[min(_e46, _e25)];
                item_2 = select(_e45, next, (_e49 <= primitive_3));
            }
            continuing {
                let _e52 = stride;
                stride = (_e52 >> 1u);
            }
        }
    }
    let _e54 = item_2;
    let _e55 = item_2;
    let _e56 = start_address(_e55);
    let _e59 = scratch[min(_e56, _e25)];
    return Output(_e54, (primitive_3 - _e59));
}

fn tess_coord_2(output: Output, corner_3: u32) -> vec3<f32> {
    let _e11 = record_address(output.item);
    let _e15 = (max(arrayLength((&scratch)), 1u) - 1u);
    let _e18 = scratch[min(_e11, _e15)];
    let _e22 = scratch[min((_e11 + 1u), _e15)];
    let _e26 = scratch[min((_e11 + 2u), _e15)];
    let _e30 = scratch[min((_e11 + 3u), _e15)];
    let outer = vec4<i32>(vec4<u32>(_e18, _e22, _e26, _e30));
    let _e35 = coordinate(Patch(outer, vec2<i32>()), output.primitive, corner_3);
    return _e35;
}

@vertex
fn evaluate(@builtin(vertex_index) vertex_index: u32) -> evaluate_outputs_1 {
    let _e23 = find_output((vertex_index >> 1u));
    let _e25 = record_address(_e23.item);
    let _e26 = tess_coord_2(_e23, (vertex_index % 2u));
    let _e27 = (_e25 + 13u);
    let _e31 = (max(arrayLength((&scratch)), 1u) - 1u);
    let _e34 = scratch[min(_e27, _e31)];
    let _e39 = scratch[min((_e27 + 1u), _e31)];
    let _e44 = scratch[min((_e27 + 2u), _e31)];
    let _e49 = scratch[min((_e27 + 3u), _e31)];
    let _e52 = (_e25 + 17u);
    let _e55 = scratch[min(_e52, _e31)];
    let _e60 = scratch[min((_e52 + 1u), _e31)];
    let _e65 = scratch[min((_e52 + 2u), _e31)];
    let _e70 = scratch[min((_e52 + 3u), _e31)];
    let _e77 = scratch[min((_e25 + 12u), _e31)];
    let _e79 = evaluate_stage(array<vec4<f32>, 2>(vec4<f32>(bitcast<f32>(_e34), bitcast<f32>(_e39), bitcast<f32>(_e44), bitcast<f32>(_e49)), vec4<f32>(bitcast<f32>(_e55), bitcast<f32>(_e60), bitcast<f32>(_e65), bitcast<f32>(_e70))), _e26, bitcast<f32>(_e77));
    return evaluate_outputs_1(_e79.position);
}
