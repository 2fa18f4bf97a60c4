const HEADER_WORDS: u32 = 16u;
const LANES: u32 = 64u;
const BLOCK_ITEMS: u32 = 64u;
const GROUPS_PER_ROW: u32 = 65535u;
const INPUT_CORNERS: u32 = 2u;
const VERTICES_PER_PRIMITIVE: u32 = 2u;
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

fn block_address(block: u32) -> u32 {
    let _e2 = region(1u);
    return (_e2 + block);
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

fn sum_blocks_1(group_2: vec3<u32>, lane_1: u32) {
    var sum: u32 = 0u;
    var item_1: u32;

    let _e8 = invocation_number(group_2, lane_1);
    let _e9 = items_of(_e8);
    if (_e9.x == _e9.y) {
        return;
    }
    item_1 = _e9.x;
    loop {
        let _e14 = item_1;
        if (_e14 < _e9.y) {
        } else {
            break;
        }
        {
            let _e17 = sum;
            let _e18 = item_1;
            let _e19 = start_address(_e18);
            let _e26 = scratch[min(_e19, (max(arrayLength((&scratch)), 1u) - 1u))];
            sum = (_e17 + _e26);
        }
        continuing {
            let _e28 = item_1;
            item_1 = (_e28 + 1u);
        }
    }
    let _e30 = block_address(_e8);
    let _e37 = sum;
    scratch[min(_e30, (max(arrayLength((&scratch)), 1u) - 1u))] = _e37;
    return;
}

@compute @workgroup_size(64, 1, 1)
fn sum_blocks(@builtin(local_invocation_index) local_invocation_index: u32, @builtin(workgroup_id) workgroup_id: vec3<u32>) {
    _ = &indices;
    sum_blocks_1(workgroup_id, local_invocation_index);
    return;
}
