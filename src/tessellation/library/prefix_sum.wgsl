// Three steps that give each item the index of its first primitive, which keeps them in order.

fn items_of(block: u32) -> vec2u {
    return min(vec2(block, block + 1) * BLOCK_ITEMS, vec2(item_count()));
}

fn divide_up(value: u32, shift: u32) -> u32 {
    return select(((value - 1) >> shift) + 1, 0u, value == 0);
}

// One invocation for each block of items.
fn sum_blocks(group: vec3u, lane: u32) {
    let block = invocation_number(group, lane);
    let items = items_of(block);
    if items.x == items.y { return; }
    var sum = 0u;
    for (var item = items.x; item < items.y; item++) { sum += scratch[start_address(item)]; }
    scratch[block_address(block)] = sum;
}

// One workgroup. It also writes the arguments of the final draw.
fn place_blocks(group: vec3u, lane: u32) {
    let share = share_of(lane, (item_count() + BLOCK_ITEMS - 1) / BLOCK_ITEMS);
    let blocks = block_address(0);
    var sum = 0u;
    for (var block = share.x; block < share.y; block++) { sum += scratch[blocks + block]; }
    var total = sum_before(lane, sum);
    for (var block = share.x; block < share.y; block++) {
        let own = scratch[blocks + block];
        scratch[blocks + block] = total;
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

// One invocation for each block of items. It also writes the guide.
fn place_items(group: vec3u, lane: u32) {
    let block = invocation_number(group, lane);
    let items = items_of(block);
    if items.x == items.y { return; }
    let guide = guide_address(0);
    let shift = scratch[GUIDE_SHIFT];
    var start = scratch[block_address(block)];
    for (var item = items.x; item < items.y; item++) {
        let end = start + min(scratch[start_address(item)], MOST_PRIMITIVES);
        scratch[start_address(item)] = start;
        let entries_end = divide_up(end, shift);
        for (var entry = divide_up(start, shift); entry < entries_end; entry++) {
            scratch[guide + entry] = item;
        }
        start = end;
    }
    // The last entry ends the search for the last primitives.
    if items.y == item_count() { scratch[guide + divide_up(start, shift)] = items.y - 1; }
}
