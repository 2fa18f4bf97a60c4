// Three steps that list the primitives of strips, which restart indices can put anywhere.
//
// They work on blocks of the draw's positions. A block's *head* is what comes before its first
// restart, and continues an earlier strip.

// The vertices from one primitive of a strip to the next.
const ADVANCE = select(1u, 2u, INPUT_CORNERS == 6);

// The words about a block. They borrow the memory of the prefix sum, which runs later.
const HEAD_END = 0u;
// Where the last strip that starts in the block does so, or 0. Then where its head's strip does.
const STRIP_START = 1u;
// The primitives that end in the block behind its head. Then all those that end before the block.
const PRIMITIVES = 2u;

fn summary_address(block: u32) -> u32 { return HEADER_WORDS + 3 * block; }

fn position_count() -> u32 { return select(draw_count(), 0u, instance_count() == 0); }

fn primitives_in_strip(vertices: u32) -> u32 {
    return select(0u, (vertices - INPUT_CORNERS) / ADVANCE + 1, vertices >= INPUT_CORNERS);
}

// One invocation for each block.
fn find_restarts(group: vec3u, lane: u32) {
    let block = invocation_number(group, lane);
    let positions = block_range(block, position_count());
    if positions.x == positions.y { return; }
    var head_end = positions.y;
    var start = 0u;
    var primitives = 0u;
    for (var position = positions.x; position < positions.y; position++) {
        if is_restart(position) {
            if start > 0 { primitives += primitives_in_strip(position - start); }
            head_end = min(head_end, position);
            start = position + 1;
        }
    }
    if start > 0 { primitives += primitives_in_strip(positions.y - start); }
    let summary = summary_address(block);
    scratch[summary + HEAD_END] = head_end;
    scratch[summary + STRIP_START] = start;
    scratch[summary + PRIMITIVES] = primitives;
}

// Where the last strip that starts in each lane's share does so, or 0.
var<workgroup> strip_starts: array<u32, LANES>;

// One workgroup.
fn join_strips(group: vec3u, lane: u32) {
    let share = share_of(lane, block_count(position_count()));
    var start = 0u;
    for (var block = share.x; block < share.y; block++) {
        start = max(start, scratch[summary_address(block) + STRIP_START]);
    }
    strip_starts[lane] = start;
    workgroupBarrier();
    start = 0;
    for (var other = 0u; other < lane; other++) { start = max(start, strip_starts[other]); }

    let first = sum_before(lane, walk_blocks(share, start, 0, false));
    let end = walk_blocks(share, start, first, true);
    if lane == LANES - 1 { scratch[STRIP_PRIMITIVES] = end; }
}

// Numbers the primitives that end within `blocks` from `first` on, and returns the next number.
fn walk_blocks(blocks: vec2u, first_start: u32, first: u32, writes: bool) -> u32 {
    var start = first_start;
    var primitive = first;
    for (var block = blocks.x; block < blocks.y; block++) {
        let summary = summary_address(block);
        let in_head = primitives_in_strip(scratch[summary + HEAD_END] - start)
            - primitives_in_strip(block * BLOCK_ITEMS - start);
        let behind_head = scratch[summary + PRIMITIVES];
        let last_start = scratch[summary + STRIP_START];
        if writes {
            scratch[summary + STRIP_START] = start;
            scratch[summary + PRIMITIVES] = primitive;
        }
        start = max(start, last_start);
        primitive += in_head + behind_head;
    }
    return primitive;
}

// One invocation for each block.
fn list_strip_primitives(group: vec3u, lane: u32) {
    let block = invocation_number(group, lane);
    let count = position_count();
    let positions = block_range(block, count);
    if positions.x == positions.y { return; }
    var start = scratch[summary_address(block) + STRIP_START];
    var entry = strip_address(scratch[summary_address(block) + PRIMITIVES]);
    for (var position = positions.x; position < positions.y; position++) {
        let number = primitives_in_strip(position - start);
        if is_restart(position) {
            start = position + 1;
        } else if primitives_in_strip(position + 1 - start) > number {
            // Only triangles with adjacency ask, and the next of those needs two more vertices.
            let is_last = INPUT_CORNERS == 6
                && (position + 2 >= count || is_restart(position + 1) || is_restart(position + 2));
            scratch[entry] = start;
            scratch[entry + 1] = number + select(0u, LAST_OF_STRIP, is_last);
            entry += 2;
        }
    }
}
