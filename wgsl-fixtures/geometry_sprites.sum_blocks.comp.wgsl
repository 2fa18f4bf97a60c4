const HEADER_WORDS: u32 = 16u;
const LANES: u32 = 64u;
const BLOCK_ITEMS: u32 = 64u;
const GROUPS_PER_ROW: u32 = 65535u;
const INPUT_CORNERS: u32 = 1u;
const VERTICES_PER_PRIMITIVE: u32 = 1u;
const INVOCATIONS: u32 = 1u;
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

fn group_number(group: vec3<u32>) -> u32 {
    return ((group.y * GROUPS_PER_ROW) + group.x);
}

fn invocation_number(group_1: vec3<u32>, lane: u32) -> u32 {
    let _e2 = group_number(group_1);
    return ((_e2 * LANES) + lane);
}

fn block_range(block: u32, count: u32) -> vec2<u32> {
    return min((vec2<u32>(block, (block + 1u)) * BLOCK_ITEMS), vec2(count));
}

fn partial_sum_address(item_1: u32) -> u32 {
    let _e2 = region(1u);
    return (_e2 + item_1);
}

fn sum_blocks_1(group_2: vec3<u32>, lane_1: u32) {
    var sum: u32 = 0u;
    var item_2: u32;

    let _e10 = invocation_number(group_2, lane_1);
    let _e11 = item_count();
    let _e12 = block_range(_e10, _e11);
    if (_e12.x == _e12.y) {
        return;
    }
    let _e16 = partial_sum_address(0u);
    item_2 = _e12.x;
    loop {
        let _e18 = item_2;
        if (_e18 < _e12.y) {
        } else {
            break;
        }
        {
            let _e21 = item_2;
            let _e26 = (max(arrayLength((&scratch)), 1u) - 1u);
            let _e29 = sum;
            scratch[min((_e16 + _e21), _e26)] = _e29;
            let _e30 = sum;
            let _e31 = item_2;
            let _e32 = start_address(_e31);
            let _e35 = scratch[min(_e32, _e26)];
            sum = (_e30 + _e35);
        }
        continuing {
            let _e37 = item_2;
            item_2 = (_e37 + 1u);
        }
    }
    let _e47 = sum;
    scratch[min((_e16 + _e12.x), (max(arrayLength((&scratch)), 1u) - 1u))] = _e47;
    return;
}

@compute @workgroup_size(64, 1, 1)
fn sum_blocks(@builtin(local_invocation_index) local_invocation_index: u32, @builtin(workgroup_id) workgroup_id: vec3<u32>) {
    _ = &indices;
    sum_blocks_1(workgroup_id, local_invocation_index);
    return;
}
