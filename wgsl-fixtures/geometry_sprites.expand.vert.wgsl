struct Output {
    item: u32,
    primitive: u32,
}

struct expand_outputs {
    @location(0) uv: vec2<f32>,
    @builtin(position) position: vec4<f32>,
}

const HEADER_WORDS: u32 = 16u;
const OUTPUT_CORNERS: u32 = 3u;
const VERTICES_PER_PRIMITIVE: u32 = 1u;
const INVOCATIONS: u32 = 1u;
const RECORDS_REGION: u32 = 5u;
const RECORD_WORDS: u32 = 26u;
const MOST_EMITTED_PRIMITIVES: u32 = 2u;
const EMITTED_WORDS: u32 = 6u;

@group(0) @binding(1)
var<storage> scratch: array<u32>;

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

fn find_output(primitive: u32) -> Output {
    var item_2: u32;
    var stride: u32;

    if true {
        let _e15 = guide_address(primitive);
        let _e19 = (max(arrayLength((&scratch)), 1u) - 1u);
        let item_4 = scratch[min(_e15, _e19)];
        let _e23 = start_address(item_4);
        let _e26 = scratch[min(_e23, _e19)];
        return Output(item_4, (primitive - _e26));
    }
    let _e36 = scratch[min(14u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e38 = guide_address((primitive >> _e36));
    let _e42 = (max(arrayLength((&scratch)), 1u) - 1u);
    let _e45 = scratch[min(_e38, _e42)];
    item_2 = _e45;
    let last = scratch[min((_e38 + 1u), _e42)];
    let _e50 = item_2;
    if (last > _e50) {
        let _e52 = item_2;
        stride = (1u << firstLeadingBit((last - _e52)));
        loop {
            let _e56 = stride;
            if (_e56 > 0u) {
            } else {
                break;
            }
            {
                let _e58 = item_2;
                let _e59 = stride;
                let next = min((_e58 + _e59), last);
                let _e62 = item_2;
                let _e63 = start_address(next);
                let _e66 = scratch[min(_e63, _e42)];
                item_2 = select(_e62, next, (_e66 <= primitive));
            }
            continuing {
                let _e69 = stride;
                stride = (_e69 >> 1u);
            }
        }
    }
    let _e71 = item_2;
    let _e72 = item_2;
    let _e73 = start_address(_e72);
    let _e76 = scratch[min(_e73, _e42)];
    return Output(_e71, (primitive - _e76));
}

fn strip_triangle_corner(n: u32, corner: u32) -> u32 {
    var local: bool;

    if ((n % 2u) == 1u) {
        local = (corner != 0u);
    } else {
        local = false;
    }
    let _e13 = local;
    return (n + select(corner, (3u - corner), _e13));
}

fn emitted_corner(place: u32, corner_1: u32) -> u32 {
    let n_1 = (place >> 16u);
    let _e7 = strip_triangle_corner(n_1, corner_1);
    return ((place & 65535u) + select((n_1 + corner_1), _e7, true));
}

fn emitted_address(item_3: u32, vertex: u32) -> u32 {
    let _e2 = record_address(item_3);
    return ((_e2 + MOST_EMITTED_PRIMITIVES) + (vertex * EMITTED_WORDS));
}

fn drawn_address(vertex_1: u32) -> u32 {
    let _e5 = find_output((vertex_1 / OUTPUT_CORNERS));
    let _e7 = record_address(_e5.item);
    let place_1 = scratch[min((_e7 + _e5.primitive), (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e19 = emitted_corner(place_1, (vertex_1 % OUTPUT_CORNERS));
    let _e20 = emitted_address(_e5.item, _e19);
    return _e20;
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
