const HEADER_WORDS: u32 = 16u;
const LANES: u32 = 64u;
const BLOCK_ITEMS: u32 = 64u;
const INPUT_CORNERS: u32 = 1u;
const OUTPUT_CORNERS: u32 = 3u;
const VERTICES_PER_PRIMITIVE: u32 = 1u;
const VERTICES_PER_INSTANCE: u32 = 0u;
const INVOCATIONS: u32 = 1u;
const GUIDE_ENTRIES: u32 = 2u;
const STRIPS: bool = false;

@group(0) @binding(1)
var<storage, read_write> scratch: array<u32>;
@group(0) @binding(2)
var<storage> indices: array<u32>;
var<workgroup> lane_sums: array<u32, 64>;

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

fn block_address(block: u32) -> u32 {
    let _e2 = region(1u);
    return (_e2 + block);
}

fn share_of(lane: u32, count: u32) -> vec2<u32> {
    let each = ((count / LANES) + 1u);
    return min((vec2<u32>(lane, (lane + 1u)) * each), vec2(count));
}

fn sum_before(lane_1: u32, value: u32) -> u32 {
    var sum: u32 = 0u;
    var other: u32 = 0u;

    lane_sums[lane_1] = value;
    workgroupBarrier();
    loop {
        let _e8 = other;
        if (_e8 < lane_1) {
        } else {
            break;
        }
        {
            let _e10 = sum;
            let _e12 = other;
            let _e14 = lane_sums[_e12];
            sum = (_e10 + _e14);
        }
        continuing {
            let _e17 = other;
            other = (_e17 + 1u);
        }
    }
    let _e19 = sum;
    return _e19;
}

fn place_blocks_1(lane_2: u32) {
    var sum_1: u32 = 0u;
    var block_1: u32;
    var total: u32;
    var block_2: u32;

    let _e40 = item_count();
    let _e44 = share_of(lane_2, (((_e40 + BLOCK_ITEMS) - 1u) / BLOCK_ITEMS));
    let _e45 = block_address(0u);
    block_1 = _e44.x;
    loop {
        let _e47 = block_1;
        if (_e47 < _e44.y) {
        } else {
            break;
        }
        {
            let _e50 = sum_1;
            let _e51 = block_1;
            let _e59 = scratch[min((_e45 + _e51), (max(arrayLength((&scratch)), 1u) - 1u))];
            sum_1 = (_e50 + _e59);
        }
        continuing {
            let _e61 = block_1;
            block_1 = (_e61 + 1u);
        }
    }
    let _e63 = sum_1;
    let _e64 = sum_before(lane_2, _e63);
    total = _e64;
    block_2 = _e44.x;
    loop {
        let _e66 = block_2;
        if (_e66 < _e44.y) {
        } else {
            break;
        }
        {
            let _e69 = block_2;
            let _e75 = min((_e45 + _e69), (max(arrayLength((&scratch)), 1u) - 1u));
            let own = scratch[_e75];
            let _e78 = block_2;
            let _e81 = total;
            scratch[_e75] = _e81;
            let _e82 = total;
            total = (_e82 + own);
        }
        continuing {
            let _e84 = block_2;
            block_2 = (_e84 + 1u);
        }
    }
    if (lane_2 != 63u) {
        return;
    }
    let _e87 = total;
    let _e90 = item_count();
    let excess = ((max(_e87, 1u) - 1u) / max((_e90 * GUIDE_ENTRIES), 1u));
    scratch[min(14u, (max(arrayLength((&scratch)), 1u) - 1u))] = (32u - countLeadingZeros(excess));
    let _e110 = total;
    scratch[min(8u, (max(arrayLength((&scratch)), 1u) - 1u))] = select((_e110 * OUTPUT_CORNERS), VERTICES_PER_INSTANCE, false);
    let _e120 = total;
    scratch[min(9u, (max(arrayLength((&scratch)), 1u) - 1u))] = select(1u, _e120, false);
    scratch[min(10u, (max(arrayLength((&scratch)), 1u) - 1u))] = 0u;
    scratch[min(11u, (max(arrayLength((&scratch)), 1u) - 1u))] = 0u;
    let _e143 = scratch[min(1u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e144 = draw_count();
    let overflows = (_e143 > (4294967295u / max(_e144, 1u)));
    let _e155 = draw_count();
    let _e163 = scratch[min(1u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e166 = draw_fits();
    scratch[min(12u, (max(arrayLength((&scratch)), 1u) - 1u))] = select(select((_e155 * _e163), 4294967295u, overflows), 0u, _e166);
    return;
}

@compute @workgroup_size(64, 1, 1)
fn place_blocks(@builtin(local_invocation_index) local_invocation_index: u32, @builtin(workgroup_id) workgroup_id: vec3<u32>) {
    _ = &indices;
    place_blocks_1(local_invocation_index);
    return;
}
