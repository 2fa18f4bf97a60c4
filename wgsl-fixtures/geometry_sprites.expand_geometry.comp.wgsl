struct Point {
    position: vec4<f32>,
}

struct Corner {
    position: vec4<f32>,
    uv: vec2<f32>,
}

struct Sprite {
    vertices: array<Corner, 4>,
    count: u32,
}

struct expand_outputs {
    position: array<vec4<f32>, 4>,
    uv: array<vec2<f32>, 4>,
    count: u32,
}

const HEADER_WORDS: u32 = 16u;
const LANES: u32 = 64u;
const GROUPS_PER_ROW: u32 = 65535u;
const INPUT_CORNERS: u32 = 1u;
const OUTPUT_CORNERS: u32 = 3u;
const VERTICES_PER_PRIMITIVE: u32 = 1u;
const INVOCATIONS: u32 = 1u;
const STRIPS_REGION: u32 = 5u;
const RECORDS_REGION: u32 = 5u;
const WORDS_PER_ITEM: u32 = 31u;
const RECORD_WORDS: u32 = 26u;
const VERTEX_WORDS: u32 = 4u;
const MOST_EMITTED: u32 = 4u;
const MOST_EMITTED_PRIMITIVES: u32 = 2u;
const EMITTED_WORDS: u32 = 6u;
const STRIPS: bool = false;
const LAST_OF_STRIP: u32 = 2147483648u;
const NO_PRIMITIVE: u32 = 4294967295u;

@group(0) @binding(1)
var<storage, read_write> scratch: array<u32>;
@group(0) @binding(2)
var<storage> indices: array<u32>;

fn expand(vertices: array<Point, 1>) -> Sprite {
    var sprite: Sprite;
    var i_1: u32 = 0u;

    loop {
        let _e9 = i_1;
        if (_e9 < 4u) {
        } else {
            break;
        }
        let uv = vec2<f32>(vec2<u32>((_e9 % 2u), (_e9 / 2u)));
        sprite.vertices[_e9] = Corner((vertices[0].position + vec4<f32>((0.1f * uv), 0f, 0f)), uv);
        continuing {
            let _e23 = i_1;
            i_1 = (_e23 + 1u);
        }
    }
    sprite.count = select(0u, 4u, (vertices[0].position.w > 0f));
    let _e31 = sprite;
    return _e31;
}

fn expand_stage(position: array<vec4<f32>, 1>) -> expand_outputs {
    let _e4 = expand(array<Point, 1>(Point(position[0])));
    return expand_outputs(array<vec4<f32>, 4>(_e4.vertices[0].position, _e4.vertices[1].position, _e4.vertices[2].position, _e4.vertices[3].position), array<vec2<f32>, 4>(_e4.vertices[0].uv, _e4.vertices[1].uv, _e4.vertices[2].uv, _e4.vertices[3].uv), _e4.count);
}

fn draw_count() -> u32 {
    let _e2 = scratch[0];
    return _e2;
}

fn draw_fits() -> bool {
    var local: bool;

    let _e6 = draw_count();
    if !((_e6 == 0u)) {
        let _e16 = scratch[min(1u, (max(arrayLength((&scratch)), 1u) - 1u))];
        let _e24 = scratch[min(7u, (max(arrayLength((&scratch)), 1u) - 1u))];
        let _e25 = draw_count();
        local = (_e16 <= (_e24 / _e25));
    } else {
        local = true;
    }
    let _e28 = local;
    return _e28;
}

fn instance_count() -> u32 {
    let _e9 = scratch[min(1u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e10 = draw_fits();
    return select(0u, _e9, _e10);
}

fn primitives_per_instance() -> u32 {
    if STRIPS {
        let _e10 = scratch[min(13u, (max(arrayLength((&scratch)), 1u) - 1u))];
        return _e10;
    }
    let _e11 = draw_count();
    return (_e11 / INPUT_CORNERS);
}

fn item_count() -> u32 {
    let _e0 = primitives_per_instance();
    let _e1 = instance_count();
    return ((_e0 * _e1) * INVOCATIONS);
}

fn primitive_id(item: u32) -> u32 {
    let _e3 = primitives_per_instance();
    return ((item / INVOCATIONS) % _e3);
}

fn region(words_before: u32) -> u32 {
    let _e12 = scratch[min(7u, (max(arrayLength((&scratch)), 1u) - 1u))];
    return (HEADER_WORDS + (((_e12 / VERTICES_PER_PRIMITIVE) * INVOCATIONS) * words_before));
}

fn start_address(item_1: u32) -> u32 {
    return (HEADER_WORDS + item_1);
}

fn strip_address(primitive: u32) -> u32 {
    let _e2 = region(STRIPS_REGION);
    return (_e2 + (2u * primitive));
}

fn record_address(item_2: u32) -> u32 {
    let _e2 = region(RECORDS_REGION);
    return (_e2 + (item_2 * RECORD_WORDS));
}

fn vertex_address(vertex: u32) -> u32 {
    let _e2 = region(WORDS_PER_ITEM);
    return (_e2 + (vertex * VERTEX_WORDS));
}

fn strip_triangle_offset(n: u32, corner: u32) -> u32 {
    return select(corner, (3u - corner), (((n % 2u) == 1u) & (corner != 0u)));
}

fn group_number(group: vec3<u32>) -> u32 {
    return ((group.y * GROUPS_PER_ROW) + group.x);
}

fn invocation_number(group_1: vec3<u32>, lane: u32) -> u32 {
    let _e2 = group_number(group_1);
    return ((_e2 * LANES) + lane);
}

fn input_corner(n_1: u32, is_last: bool, corner_1: u32) -> u32 {
    if false {
        let _e19 = strip_triangle_offset(n_1, corner_1);
        return (n_1 + _e19);
    }
    if true {
        return (n_1 + corner_1);
    }
    let first = (2u * n_1);
    let behind = select((first - 2u), 1u, (n_1 == 0u));
    let ahead = (first + select(6u, 5u, is_last));
    let even = array<u32, 6>(first, behind, (first + 2u), ahead, (first + 4u), (first + 3u));
    let odd = array<u32, 6>(first, (first + 3u), (first + 4u), ahead, (first + 2u), behind);
    let _e37 = min(corner_1, 5u);
    return select(even[_e37], odd[_e37], ((n_1 % 2u) == 1u));
}

fn input_address(item_3: u32, corner_2: u32) -> u32 {
    var position_1: u32;

    let _e11 = primitive_id(item_3);
    position_1 = ((_e11 * INPUT_CORNERS) + corner_2);
    if STRIPS {
        let _e14 = strip_address(_e11);
        let number = scratch[min((_e14 + 1u), (max(arrayLength((&scratch)), 1u) - 1u))];
        let _e29 = scratch[min(_e14, (max(arrayLength((&scratch)), 1u) - 1u))];
        let _e32 = input_corner((number & 2147483647u), (number >= LAST_OF_STRIP), corner_2);
        position_1 = (_e29 + _e32);
    }
    let _e35 = primitives_per_instance();
    let instance = ((item_3 / INVOCATIONS) / _e35);
    let _e37 = draw_count();
    let _e39 = position_1;
    let _e41 = vertex_address(((instance * _e37) + _e39));
    return _e41;
}

fn completed_by(vertex_1: u32, start: u32) -> u32 {
    let so_far = ((vertex_1 + 1u) - start);
    let place = ((2u * ((vertex_1 + 1u) - OUTPUT_CORNERS)) + ((so_far - OUTPUT_CORNERS) % 2u));
    return select(NO_PRIMITIVE, place, (so_far >= OUTPUT_CORNERS));
}

fn emitted_address(item_4: u32, vertex_2: u32) -> u32 {
    let _e2 = record_address(item_4);
    return ((_e2 + MOST_EMITTED_PRIMITIVES) + (vertex_2 * EMITTED_WORDS));
}

fn store_places(item_5: u32, count: u32, ends: array<bool, 4>) {
    var start_1: u32 = 0u;
    var primitives: u32 = 0u;
    var vertex_3: u32 = 0u;
    var local_1: bool;

    let _e22 = record_address(item_5);
    loop {
        let _e23 = vertex_3;
        if (_e23 < MOST_EMITTED) {
        } else {
            break;
        }
        {
            let _e25 = vertex_3;
            let _e26 = start_1;
            let _e27 = completed_by(_e25, _e26);
            let _e28 = vertex_3;
            if (_e28 < count) {
                local_1 = (_e27 != NO_PRIMITIVE);
            } else {
                local_1 = false;
            }
            let _e31 = local_1;
            if _e31 {
                let _e32 = primitives;
                let _e41 = emitted_address(item_5, (_e27 / 2u));
                scratch[min((_e22 + _e32), (max(arrayLength((&scratch)), 1u) - 1u))] = ((2u * _e41) + (_e27 % 2u));
                let _e45 = primitives;
                primitives = (_e45 + 1u);
            }
            let _e47 = vertex_3;
            if ends[_e47] {
                let _e49 = vertex_3;
                start_1 = (_e49 + 1u);
            }
        }
        continuing {
            let _e51 = vertex_3;
            vertex_3 = (_e51 + 1u);
        }
    }
    let _e53 = start_address(item_5);
    let _e60 = primitives;
    scratch[min(_e53, (max(arrayLength((&scratch)), 1u) - 1u))] = _e60;
    return;
}

@compute @workgroup_size(64, 1, 1)
fn expand_geometry(@builtin(local_invocation_index) local_invocation_index: u32, @builtin(workgroup_id) workgroup_id: vec3<u32>) {
    _ = &indices;
    var i: u32;

    let _e27 = invocation_number(workgroup_id, local_invocation_index);
    let _e28 = item_count();
    if !((_e27 < _e28)) {
        return;
    }
    let _e31 = input_address(_e27, 0u);
    let _e35 = (max(arrayLength((&scratch)), 1u) - 1u);
    let _e38 = scratch[min(_e31, _e35)];
    let _e43 = scratch[min((_e31 + 1u), _e35)];
    let _e48 = scratch[min((_e31 + 2u), _e35)];
    let _e53 = scratch[min((_e31 + 3u), _e35)];
    let _e57 = expand_stage(array<vec4<f32>, 1>(vec4<f32>(bitcast<f32>(_e38), bitcast<f32>(_e43), bitcast<f32>(_e48), bitcast<f32>(_e53))));
    store_places(_e27, _e57.count, array<bool, 4>());
    let _e59 = emitted_address(_e27, 0u);
    loop {
        let _e62 = i;
        if (_e62 < 4u) {
        } else {
            break;
        }
        if (_e62 < _e57.count) {
            let _e66 = (_e59 + (_e62 * 6u));
            scratch[min(_e66, _e35)] = bitcast<u32>(_e57.position[_e62].x);
            scratch[min((_e66 + 1u), _e35)] = bitcast<u32>(_e57.position[_e62].y);
            scratch[min((_e66 + 2u), _e35)] = bitcast<u32>(_e57.position[_e62].z);
            scratch[min((_e66 + 3u), _e35)] = bitcast<u32>(_e57.position[_e62].w);
            scratch[min((_e66 + 4u), _e35)] = bitcast<u32>(_e57.uv[_e62].x);
            scratch[min((_e66 + 5u), _e35)] = bitcast<u32>(_e57.uv[_e62].y);
        }
        continuing {
            let _e98 = i;
            i = (_e98 + 1u);
        }
    }
    return;
}
