struct Point {
    position: vec4<f32>,
}

const HEADER_WORDS: u32 = 16u;
const LANES: u32 = 64u;
const GROUPS_PER_ROW: u32 = 65535u;
const VERTICES_PER_PRIMITIVE: u32 = 1u;
const INVOCATIONS: u32 = 1u;
const WORDS_PER_ITEM: u32 = 31u;
const VERTEX_WORDS: u32 = 4u;
const STRIPS: bool = false;

@group(0) @binding(1)
var<storage, read_write> scratch: array<u32>;
@group(0) @binding(2)
var<storage> indices: array<u32>;

fn is_indexed() -> bool {
    let _e9 = scratch[min(5u, (max(arrayLength((&scratch)), 1u) - 1u))];
    return (_e9 != 0u);
}

fn draw_count() -> u32 {
    let _e2 = scratch[0];
    return _e2;
}

fn base_vertex() -> u32 {
    let _e9 = scratch[min(2u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e17 = scratch[min(3u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e18 = is_indexed();
    return select(_e9, _e17, _e18);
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

fn region(words_before: u32) -> u32 {
    let _e12 = scratch[min(7u, (max(arrayLength((&scratch)), 1u) - 1u))];
    return (HEADER_WORDS + (((_e12 / VERTICES_PER_PRIMITIVE) * INVOCATIONS) * words_before));
}

fn vertex_address(vertex: u32) -> u32 {
    let _e2 = region(WORDS_PER_ITEM);
    return (_e2 + (vertex * VERTEX_WORDS));
}

fn group_number(group: vec3<u32>) -> u32 {
    return ((group.y * GROUPS_PER_ROW) + group.x);
}

fn invocation_number(group_1: vec3<u32>, lane: u32) -> u32 {
    let _e2 = group_number(group_1);
    return ((_e2 * LANES) + lane);
}

fn index_at(position: u32) -> u32 {
    let _e18 = scratch[min(6u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e26 = scratch[min(2u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e35 = scratch[min(5u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let byte = (_e18 + ((_e26 + position) * _e35));
    let word = indices[min((byte / 4u), (max(arrayLength((&indices)), 1u) - 1u))];
    let _e57 = scratch[min(5u, (max(arrayLength((&scratch)), 1u) - 1u))];
    return select(word, ((word >> ((byte % 4u) * 8u)) & 65535u), (_e57 == 2u));
}

fn is_restart(position_1: u32) -> bool {
    var local_1: bool;
    var local_2: bool;

    if STRIPS {
        let _e12 = is_indexed();
        local_1 = _e12;
    } else {
        local_1 = false;
    }
    let _e13 = local_1;
    if _e13 {
        let _e14 = index_at(position_1);
        let _e22 = scratch[min(5u, (max(arrayLength((&scratch)), 1u) - 1u))];
        local_2 = (_e14 == select(4294967295u, 65535u, (_e22 == 2u)));
    } else {
        local_2 = false;
    }
    let _e26 = local_2;
    return _e26;
}

fn has_vertex(vertex_1: u32) -> bool {
    var local_3: bool;

    let _e1 = draw_count();
    let _e2 = instance_count();
    if (vertex_1 < (_e1 * _e2)) {
        let _e7 = draw_count();
        let _e9 = is_restart((vertex_1 % _e7));
        local_3 = !(_e9);
    } else {
        local_3 = false;
    }
    let _e12 = local_3;
    return _e12;
}

fn vertex_index(vertex_2: u32) -> u32 {
    let _e1 = draw_count();
    let position_2 = (vertex_2 % _e1);
    let _e3 = is_indexed();
    if _e3 {
        let _e4 = base_vertex();
        let _e5 = index_at(position_2);
        return (_e4 + _e5);
    }
    let _e7 = base_vertex();
    return (_e7 + position_2);
}

fn vs_inner(index: u32) -> Point {
    return Point(vec4<f32>((0.25f * f32(index)), 0f, 0f, 1f));
}

@compute @workgroup_size(64, 1, 1)
fn vs_vertices(@builtin(local_invocation_index) local_invocation_index: u32, @builtin(workgroup_id) workgroup_id: vec3<u32>) {
    let _e9 = invocation_number(workgroup_id, local_invocation_index);
    let _e10 = has_vertex(_e9);
    if !(_e10) {
        return;
    }
    let _e12 = vertex_index(_e9);
    let _e13 = vs_inner(_e12);
    let _e15 = vertex_address(_e9);
    let _e23 = (max(arrayLength((&scratch)), 1u) - 1u);
    scratch[min(_e15, _e23)] = bitcast<u32>(_e13.position.x);
    scratch[min((_e15 + 1u), _e23)] = bitcast<u32>(_e13.position.y);
    scratch[min((_e15 + 2u), _e23)] = bitcast<u32>(_e13.position.z);
    scratch[min((_e15 + 3u), _e23)] = bitcast<u32>(_e13.position.w);
    return;
}
