struct Vertex {
    position: vec4<f32>,
}

struct Arc {
    height: f32,
}

struct Control {
    point: Vertex,
    outer: vec4<f32>,
    per_patch: Arc,
}

struct control_outputs {
    position: vec4<f32>,
    outer: vec4<f32>,
    height: f32,
}

struct Patch {
    outer: vec4<i32>,
    inner: vec2<i32>,
}

const HEADER_WORDS: u32 = 16u;
const LANES: u32 = 64u;
const GROUPS_PER_ROW: u32 = 65535u;
const INPUT_CORNERS: u32 = 2u;
const VERTICES_PER_PRIMITIVE: u32 = 2u;
const INVOCATIONS: u32 = 1u;
const STRIPS_REGION: u32 = 11u;
const RECORDS_REGION: u32 = 11u;
const WORDS_PER_ITEM: u32 = 32u;
const RECORD_WORDS: u32 = 21u;
const VERTEX_WORDS: u32 = 4u;
const STRIPS: bool = false;
const LAST_OF_STRIP: u32 = 2147483648u;
const FRACTIONAL_ODD: bool = false;
const SEGMENTS_SHIFT: u32 = 24u;
const GROWING_SHIFT: u32 = 17u;

@group(0) @binding(1)
var<storage, read_write> scratch: array<u32>;
@group(0) @binding(2)
var<storage> indices: array<u32>;

fn control(points: array<Vertex, 2>, invocation_id: u32) -> Control {
    let length_ = distance(points[0].position, points[1].position);
    return Control(points[invocation_id], vec4<f32>(1f, (16f * length_), 0f, 0f), Arc(length_));
}

fn control_stage(position: array<vec4<f32>, 2>, invocation_id_1: u32) -> control_outputs {
    let _e7 = control(array<Vertex, 2>(Vertex(position[0]), Vertex(position[1])), invocation_id_1);
    return control_outputs(_e7.point.position, _e7.outer, _e7.per_patch.height);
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

fn segments(subdivision: i32) -> i32 {
    return (subdivision >> SEGMENTS_SHIFT);
}

fn is_positive(level: f32) -> bool {
    let bits = bitcast<i32>(level);
    return ((bits > 0i) & (bits <= 2139095040i));
}

fn are_positive(levels: vec2<f32>) -> bool {
    let _e2 = is_positive(levels.x);
    let _e4 = is_positive(levels.y);
    return (_e2 & _e4);
}

fn fixed_level(level_1: f32) -> i32 {
    let _e9 = is_positive(level_1);
    let bits_1 = select(0i, bitcast<i32>(level_1), _e9);
    let operand = f32(1f);
    let operand_1 = f32(64f);
    let clamped = bitcast<f32>(clamp(bits_1, bitcast<i32>(operand), bitcast<i32>(operand_1)));
    return max(i32(round((clamped * 65536f))), (((i32(ceil(clamped)) - 1i) * 65536i) + 1i));
}

fn subdivide_equally(level_2: i32) -> i32 {
    return (((((level_2 + 65536i) - 1i) >> 16u) << SEGMENTS_SHIFT) | 65536i);
}

fn power_of_two_below(value: i32) -> i32 {
    return i32(bitcast<f32>((bitcast<i32>(f32(max(value, 1i))) & 2139095040i)));
}

fn subdivide(level_3: i32) -> i32 {
    var local_1: bool;

    if true {
        local_1 = FRACTIONAL_ODD;
    } else {
        local_1 = true;
    }
    let _e6 = local_1;
    if !(_e6) {
        let _e8 = subdivide_equally(level_3);
        return _e8;
    }
    let clamped_1 = clamp(level_3, 65536i, 4194304i);
    let whole = (((clamped_1 + 65536i) - 1i) >> 16u);
    let count = select(((whole + 1i) & -2i), (whole | 1i), FRACTIONAL_ODD);
    let growth = (((clamped_1 + 1i) >> 1u) - ((count - 2i) * 32768i));
    let others = ((count >> 1u) - 1i);
    let _e39 = power_of_two_below(others);
    let growing = select(0i, ((2i * (others - _e39)) + 1i), (others > 0i));
    return (((count << SEGMENTS_SHIFT) | (growing << GROWING_SHIFT)) | growth);
}

fn is_culled(levels_1: Patch) -> bool {
    return (levels_1.outer.x == 0i);
}

fn prepare(outer: vec4<f32>) -> Patch {
    let _e2 = are_positive(outer.xy);
    if !(_e2) {
        return Patch();
    }
    let _e6 = fixed_level(outer.x);
    let _e7 = subdivide_equally(_e6);
    let _e9 = fixed_level(outer.y);
    let _e10 = subdivide(_e9);
    return Patch(vec4<i32>(_e7, _e10, 0i, 0i), vec2<i32>());
}

fn count_primitives(levels_2: Patch) -> i32 {
    let _e3 = segments(levels_2.outer.x);
    let _e6 = segments(levels_2.outer.y);
    return (_e3 * _e6);
}

fn primitive_count(levels_3: Patch) -> u32 {
    let _e1 = count_primitives(levels_3);
    let _e4 = is_culled(levels_3);
    return select(u32(_e1), 0u, _e4);
}

fn store_levels(item_4: u32, outer_1: vec4<f32>) {
    var edge: u32 = 0u;

    let _e12 = prepare(outer_1);
    let _e13 = record_address(item_4);
    loop {
        let _e14 = edge;
        if (_e14 < 4u) {
        } else {
            break;
        }
        {
            let _e16 = edge;
            let _e25 = edge;
            scratch[min((_e13 + _e16), (max(arrayLength((&scratch)), 1u) - 1u))] = u32(_e12.outer[_e25]);
        }
        continuing {
            let _e28 = edge;
            edge = (_e28 + 1u);
        }
    }
    let _e34 = (max(arrayLength((&scratch)), 1u) - 1u);
    scratch[min((_e13 + 4u), _e34)] = u32(_e12.inner.x);
    scratch[min((_e13 + 5u), _e34)] = u32(_e12.inner.y);
    let _e46 = start_address(item_4);
    let _e49 = primitive_count(_e12);
    scratch[min(_e46, _e34)] = _e49;
    return;
}

@compute @workgroup_size(64, 1, 1)
fn control_control(@builtin(local_invocation_index) local_invocation_index: u32, @builtin(workgroup_id) workgroup_id: vec3<u32>) {
    _ = &indices;
    let _e47 = invocation_number(workgroup_id, local_invocation_index);
    let _e48 = (_e47 >> 1u);
    let _e49 = (_e47 % 2u);
    let _e50 = item_count();
    if !((_e48 < _e50)) {
        return;
    }
    let _e53 = input_address(_e48, 0u);
    let _e54 = input_address(_e48, 1u);
    let _e57 = (max(arrayLength((&scratch)), 1u) - 1u);
    let _e60 = scratch[min(_e53, _e57)];
    let _e65 = scratch[min((_e53 + 1u), _e57)];
    let _e70 = scratch[min((_e53 + 2u), _e57)];
    let _e75 = scratch[min((_e53 + 3u), _e57)];
    let _e80 = scratch[min(_e54, _e57)];
    let _e85 = scratch[min((_e54 + 1u), _e57)];
    let _e90 = scratch[min((_e54 + 2u), _e57)];
    let _e95 = scratch[min((_e54 + 3u), _e57)];
    let _e99 = control_stage(array<vec4<f32>, 2>(vec4<f32>(bitcast<f32>(_e60), bitcast<f32>(_e65), bitcast<f32>(_e70), bitcast<f32>(_e75)), vec4<f32>(bitcast<f32>(_e80), bitcast<f32>(_e85), bitcast<f32>(_e90), bitcast<f32>(_e95))), _e49);
    let _e100 = record_address(_e48);
    let _e103 = (_e100 + (13u + (_e49 * 4u)));
    scratch[min(_e103, _e57)] = bitcast<u32>(_e99.position.x);
    scratch[min((_e103 + 1u), _e57)] = bitcast<u32>(_e99.position.y);
    scratch[min((_e103 + 2u), _e57)] = bitcast<u32>(_e99.position.z);
    scratch[min((_e103 + 3u), _e57)] = bitcast<u32>(_e99.position.w);
    if (_e49 == 0u) {
        store_levels(_e48, _e99.outer);
        scratch[min((_e100 + 6u), _e57)] = bitcast<u32>(_e99.outer.x);
        scratch[min((_e100 + 7u), _e57)] = bitcast<u32>(_e99.outer.y);
        scratch[min((_e100 + 8u), _e57)] = bitcast<u32>(_e99.outer.z);
        scratch[min((_e100 + 9u), _e57)] = bitcast<u32>(_e99.outer.w);
        let operand_2 = vec2<f32>().x;
        scratch[min((_e100 + 10u), _e57)] = bitcast<u32>(operand_2);
        let operand_3 = vec2<f32>().y;
        scratch[min((_e100 + 11u), _e57)] = bitcast<u32>(operand_3);
        scratch[min((_e100 + 12u), _e57)] = bitcast<u32>(_e99.height);
    }
    return;
}
