const HEADER_WORDS: u32 = 16u;
const LANES: u32 = 64u;
const BLOCK_ITEMS: u32 = 64u;
const GROUPS_PER_ROW: u32 = 65535u;
const INPUT_CORNERS: u32 = 1u;
const VERTICES_PER_PRIMITIVE: u32 = 1u;
const INVOCATIONS: u32 = 1u;
const MOST_PRIMITIVES: u32 = 2u;
const STRIPS: bool = false;

@group(0) @binding(1)
var<storage, read_write> scratch: array<u32>;
@group(0) @binding(2)
var<storage> indices: array<u32>;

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

fn region(words_before: u32) -> u32 {
    let _e12 = scratch[min(7u, (max(arrayLength((&scratch)), 1u) - 1u))];
    return (HEADER_WORDS + (((_e12 / VERTICES_PER_PRIMITIVE) * INVOCATIONS) * words_before));
}

fn start_address(item: u32) -> u32 {
    return (HEADER_WORDS + item);
}

fn block_address(block: u32) -> u32 {
    let _e2 = region(1u);
    return (_e2 + block);
}

fn guide_address(entry: u32) -> u32 {
    let _e2 = region(2u);
    return (_e2 + entry);
}

fn group_number(group: vec3<u32>) -> u32 {
    return ((group.y * GROUPS_PER_ROW) + group.x);
}

fn invocation_number(group_1: vec3<u32>, lane: u32) -> u32 {
    let _e2 = group_number(group_1);
    return ((_e2 * LANES) + lane);
}

fn items_of(block_1: u32) -> vec2<u32> {
    let _e6 = item_count();
    return min((vec2<u32>(block_1, (block_1 + 1u)) * BLOCK_ITEMS), vec2(_e6));
}

fn divide_up(value: u32, shift: u32) -> u32 {
    return select((((value - 1u) >> shift) + 1u), 0u, (value == 0u));
}

fn place_items_1(group_2: vec3<u32>, lane_1: u32) {
    var start: u32;
    var item_1: u32;
    var entry_1: u32;

    let _e16 = invocation_number(group_2, lane_1);
    let _e17 = items_of(_e16);
    if (_e17.x == _e17.y) {
        return;
    }
    let _e21 = guide_address(0u);
    let shift_1 = scratch[min(14u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e30 = block_address(_e16);
    let _e34 = (max(arrayLength((&scratch)), 1u) - 1u);
    let _e37 = scratch[min(_e30, _e34)];
    start = _e37;
    item_1 = _e17.x;
    loop {
        let _e39 = item_1;
        if (_e39 < _e17.y) {
        } else {
            break;
        }
        {
            let _e42 = start;
            let _e43 = item_1;
            let _e44 = start_address(_e43);
            let _e47 = scratch[min(_e44, _e34)];
            let end = (_e42 + min(_e47, MOST_PRIMITIVES));
            let _e50 = item_1;
            let _e51 = start_address(_e50);
            let _e54 = start;
            scratch[min(_e51, _e34)] = _e54;
            let _e55 = divide_up(end, shift_1);
            let _e56 = start;
            let _e57 = divide_up(_e56, shift_1);
            entry_1 = _e57;
            loop {
                let _e58 = entry_1;
                if (_e58 < _e55) {
                } else {
                    break;
                }
                {
                    let _e60 = entry_1;
                    let _e64 = item_1;
                    scratch[min((_e21 + _e60), _e34)] = _e64;
                }
                continuing {
                    let _e65 = entry_1;
                    entry_1 = (_e65 + 1u);
                }
            }
            start = end;
        }
        continuing {
            let _e67 = item_1;
            item_1 = (_e67 + 1u);
        }
    }
    let _e70 = item_count();
    if (_e17.y == _e70) {
        let _e72 = start;
        let _e73 = divide_up(_e72, shift_1);
        scratch[min((_e21 + _e73), _e34)] = (_e17.y - 1u);
        return;
    } else {
        return;
    }
}

@compute @workgroup_size(64, 1, 1)
fn place_items(@builtin(local_invocation_index) local_invocation_index: u32, @builtin(workgroup_id) workgroup_id: vec3<u32>) {
    _ = &indices;
    place_items_1(workgroup_id, local_invocation_index);
    return;
}
