// The step that lists the primitives of strips, which restart indices can put anywhere.

// The vertices from one primitive of a strip to the next.
const ADVANCE = select(1u, 2u, INPUT_CORNERS == 6);

// Where the last strip that starts in each lane's share does so, or 0.
var<workgroup> strip_starts: array<u32, LANES>;

// Runs as one workgroup.
fn list_strip_primitives(group: vec3u, lane: u32) {
    let count = select(draw_count(), 0u, instance_count() == 0);
    let share = share_of(lane, count);
    var start = 0u;
    for (var position = share.x; position < share.y; position++) {
        if is_restart(position) { start = position + 1; }
    }
    strip_starts[lane] = start;
    workgroupBarrier();
    start = 0;
    for (var other = 0u; other < lane; other++) { start = max(start, strip_starts[other]); }

    let first = sum_before(lane, walk_strips(share, count, start, 0, false));
    let end = walk_strips(share, count, start, first, true);
    if lane == LANES - 1 { scratch[STRIP_PRIMITIVES] = end; }
}

// Numbers the primitives that end within `share` from `first` on, and returns the next number.
fn walk_strips(share: vec2u, count: u32, first_start: u32, first: u32, writes: bool) -> u32 {
    var start = first_start;
    var primitive = first;
    for (var position = share.x; position < share.y; position++) {
        let so_far = position + 1 - start;
        if is_restart(position) {
            start = position + 1;
        } else if so_far >= INPUT_CORNERS && (so_far - INPUT_CORNERS) % ADVANCE == 0 {
            if writes {
                // Only triangles with adjacency ask, and the next of those needs two more vertices.
                let is_last = position + 2 >= count || is_restart(position + 1) || is_restart(position + 2);
                let entry = strip_address(primitive);
                scratch[entry] = start;
                scratch[entry + 1] = (so_far - INPUT_CORNERS) / ADVANCE + select(0u, LAST_OF_STRIP, is_last);
            }
            primitive++;
        }
    }
    return primitive;
}
