const HEADER_WORDS: u32 = 16u;
const LANES: u32 = 64u;
const BLOCK_ITEMS: u32 = 64u;
const GROUPS_PER_ROW: u32 = 65535u;
const INPUT_CORNERS: u32 = 1u;
const VERTICES_PER_PRIMITIVE: u32 = 1u;
const INVOCATIONS: u32 = 1u;
const MOST_PRIMITIVES: u32 = 2u;
const RECORDS_REGION: u32 = 5u;
const RECORD_WORDS: u32 = 26u;
const STRIPS: bool = false;
const TESSELLATES: bool = false;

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

fn guide_address(entry: u32) -> u32 {
    let _e2 = region(2u);
    return (_e2 + entry);
}

fn record_address(item_1: u32) -> u32 {
    let _e2 = region(RECORDS_REGION);
    return (_e2 + (item_1 * RECORD_WORDS));
}

fn group_number(group: vec3<u32>) -> u32 {
    return ((group.y * GROUPS_PER_ROW) + group.x);
}

fn invocation_number(group_1: vec3<u32>, lane: u32) -> u32 {
    let _e2 = group_number(group_1);
    return ((_e2 * LANES) + lane);
}

fn partial_sum_address(item_2: u32) -> u32 {
    let _e2 = region(1u);
    return (_e2 + item_2);
}

fn divide_up(value: u32, shift: u32) -> u32 {
    return select((((value - 1u) >> shift) + 1u), 0u, (value == 0u));
}

fn place_items_1(group_2: vec3<u32>, lane_1: u32) {
    var entry_1: u32;
    var local_1: bool;

    let _e24 = invocation_number(group_2, lane_1);
    let _e25 = item_count();
    if (_e24 >= _e25) {
        return;
    }
    let in_block = (_e24 % BLOCK_ITEMS);
    let _e28 = partial_sum_address(_e24);
    let _e33 = (max(arrayLength((&scratch)), 1u) - 1u);
    let _e36 = scratch[min((_e28 - in_block), _e33)];
    let _e39 = scratch[min(_e28, _e33)];
    let start = (_e36 + select(_e39, 0u, (in_block == 0u)));
    let _e43 = start_address(_e24);
    let _e46 = scratch[min(_e43, _e33)];
    let end = (start + min(_e46, MOST_PRIMITIVES));
    let _e49 = start_address(_e24);
    scratch[min(_e49, _e33)] = start;
    let _e52 = guide_address(0u);
    let shift_1 = scratch[min(14u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e61 = divide_up(end, shift_1);
    let _e62 = divide_up(start, shift_1);
    entry_1 = _e62;
    loop {
        let _e63 = entry_1;
        if (_e63 < _e61) {
        } else {
            break;
        }
        {
            if TESSELLATES {
                let _e65 = entry_1;
                scratch[min((_e52 + _e65), (max(arrayLength((&scratch)), 1u) - 1u))] = _e24;
            } else {
                let _e73 = entry_1;
                let _e77 = record_address(_e24);
                let _e78 = entry_1;
                let _e83 = scratch[min(((_e77 + _e78) - start), _e33)];
                scratch[min((_e52 + _e73), _e33)] = _e83;
            }
        }
        continuing {
            let _e84 = entry_1;
            entry_1 = (_e84 + 1u);
        }
    }
    if TESSELLATES {
        local_1 = (_e24 == (_e25 - 1u));
    } else {
        local_1 = false;
    }
    let _e88 = local_1;
    if _e88 {
        scratch[min((_e52 + _e61), (max(arrayLength((&scratch)), 1u) - 1u))] = _e24;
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
