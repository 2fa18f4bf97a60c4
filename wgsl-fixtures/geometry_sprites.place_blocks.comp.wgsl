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

fn block_count(count: u32) -> u32 {
    return (((count + BLOCK_ITEMS) - 1u) / BLOCK_ITEMS);
}

fn share_of(lane: u32, count_1: u32) -> vec2<u32> {
    let each = ((count_1 / LANES) + 1u);
    return min((vec2<u32>(lane, (lane + 1u)) * each), vec2(count_1));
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

fn partial_sum_address(item: u32) -> u32 {
    let _e2 = region(1u);
    return (_e2 + item);
}

fn place_blocks_1(lane_2: u32) {
    var sum_1: u32 = 0u;
    var block: u32;
    var total: u32;
    var block_1: u32;

    let _e40 = item_count();
    let _e41 = block_count(_e40);
    let _e42 = share_of(lane_2, _e41);
    let _e43 = partial_sum_address(0u);
    block = _e42.x;
    loop {
        let _e45 = block;
        if (_e45 < _e42.y) {
        } else {
            break;
        }
        {
            let _e48 = sum_1;
            let _e49 = block;
            let _e58 = scratch[min((_e43 + (_e49 * BLOCK_ITEMS)), (max(arrayLength((&scratch)), 1u) - 1u))];
            sum_1 = (_e48 + _e58);
        }
        continuing {
            let _e60 = block;
            block = (_e60 + 1u);
        }
    }
    let _e62 = sum_1;
    let _e63 = sum_before(lane_2, _e62);
    total = _e63;
    block_1 = _e42.x;
    loop {
        let _e65 = block_1;
        if (_e65 < _e42.y) {
        } else {
            break;
        }
        {
            let _e68 = block_1;
            let _e75 = min((_e43 + (_e68 * BLOCK_ITEMS)), (max(arrayLength((&scratch)), 1u) - 1u));
            let own = scratch[_e75];
            let _e78 = block_1;
            let _e82 = total;
            scratch[_e75] = _e82;
            let _e83 = total;
            total = (_e83 + own);
        }
        continuing {
            let _e85 = block_1;
            block_1 = (_e85 + 1u);
        }
    }
    if (lane_2 != 63u) {
        return;
    }
    let _e88 = total;
    let _e91 = item_count();
    let excess = ((max(_e88, 1u) - 1u) / max((_e91 * GUIDE_ENTRIES), 1u));
    scratch[min(14u, (max(arrayLength((&scratch)), 1u) - 1u))] = (32u - countLeadingZeros(excess));
    let _e111 = total;
    scratch[min(8u, (max(arrayLength((&scratch)), 1u) - 1u))] = select((_e111 * OUTPUT_CORNERS), VERTICES_PER_INSTANCE, false);
    let _e121 = total;
    scratch[min(9u, (max(arrayLength((&scratch)), 1u) - 1u))] = select(1u, _e121, false);
    scratch[min(10u, (max(arrayLength((&scratch)), 1u) - 1u))] = 0u;
    scratch[min(11u, (max(arrayLength((&scratch)), 1u) - 1u))] = 0u;
    let _e144 = scratch[min(1u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e145 = draw_count();
    let overflows = (_e144 > (4294967295u / max(_e145, 1u)));
    let _e156 = draw_count();
    let _e164 = scratch[min(1u, (max(arrayLength((&scratch)), 1u) - 1u))];
    let _e167 = draw_fits();
    scratch[min(12u, (max(arrayLength((&scratch)), 1u) - 1u))] = select(select((_e156 * _e164), 4294967295u, overflows), 0u, _e167);
    return;
}

@compute @workgroup_size(64, 1, 1)
fn place_blocks(@builtin(local_invocation_index) local_invocation_index: u32, @builtin(workgroup_id) workgroup_id: vec3<u32>) {
    _ = &indices;
    place_blocks_1(local_invocation_index);
    return;
}
