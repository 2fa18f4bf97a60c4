// Three steps that give each item the index of its first primitive, which keeps them in order.

// The primitives before an item in its block. The first item has none, and its word holds the
// block's sum, and then the primitives before the block.
fn partial_sum_address(item: u32) -> u32 { return region(1) + item; }

fn divide_up(value: u32, shift: u32) -> u32 {
    return select(((value - 1) >> shift) + 1, 0u, value == 0);
}

// One invocation for each block of items.
fn sum_blocks(group: vec3u, lane: u32) {
    let items = block_range(invocation_number(group, lane), item_count());
    if items.x == items.y { return; }
    let sums = partial_sum_address(0);
    var sum = 0u;
    for (var item = items.x; item < items.y; item++) {
        scratch[sums + item] = sum;
        sum += scratch[start_address(item)];
    }
    scratch[sums + items.x] = sum;
}

// One workgroup. It also writes the arguments of the final draw.
fn place_blocks(group: vec3u, lane: u32) {
    let share = share_of(lane, block_count(item_count()));
    let sums = partial_sum_address(0);
    var sum = 0u;
    for (var block = share.x; block < share.y; block++) { sum += scratch[sums + block * BLOCK_ITEMS]; }
    var total = sum_before(lane, sum);
    for (var block = share.x; block < share.y; block++) {
        let own = scratch[sums + block * BLOCK_ITEMS];
        scratch[sums + block * BLOCK_ITEMS] = total;
        total += own;
    }
    if lane != LANES - 1 { return; }

    // The least shift for which the guide has room.
    let excess = (max(total, 1u) - 1) / max(item_count() * GUIDE_ENTRIES, 1u);
    scratch[GUIDE_SHIFT] = 32 - countLeadingZeros(excess);
    // With both tessellation and a geometry stage, each tessellated primitive is an instance.
    scratch[FINAL_DRAW] = select(total * OUTPUT_CORNERS, VERTICES_PER_INSTANCE, VERTICES_PER_INSTANCE > 0);
    scratch[FINAL_DRAW + 1] = select(1u, total, VERTICES_PER_INSTANCE > 0);
    scratch[FINAL_DRAW + 2] = 0;
    scratch[FINAL_DRAW + 3] = 0;
    let overflows = scratch[1] > 0xffffffffu / max(draw_count(), 1u);
    scratch[NEEDED_CAPACITY] = select(select(draw_count() * scratch[1], 0xffffffffu, overflows), 0u, draw_fits());
}

// One invocation for each item. It also writes the guide.
fn place_items(group: vec3u, lane: u32) {
    let item = invocation_number(group, lane);
    let items = item_count();
    if item >= items { return; }
    let in_block = item % BLOCK_ITEMS;
    let sum = partial_sum_address(item);
    let start = scratch[sum - in_block] + select(scratch[sum], 0u, in_block == 0);
    let end = start + min(scratch[start_address(item)], MOST_PRIMITIVES);
    scratch[start_address(item)] = start;

    let guide = guide_address(0);
    let shift = scratch[GUIDE_SHIFT];
    let entries_end = divide_up(end, shift);
    for (var entry = divide_up(start, shift); entry < entries_end; entry++) {
        if TESSELLATES {
            scratch[guide + entry] = item;
        } else {
            // The guide has room for every primitive, so the shift is 0.
            scratch[guide + entry] = scratch[record_address(item) + entry - start];
        }
    }
    // The last entry ends the search for the last primitives.
    if TESSELLATES && item == items - 1 { scratch[guide + entries_end] = item; }
}
