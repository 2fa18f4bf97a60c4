// The primitives in the strips that a geometry stage has emitted.
//
// Each is known by its *place*: its strip's first vertex, and in the upper half, its number in that
// strip.

const NO_PRIMITIVE = 0xffffffffu;

// The place of the primitive that `vertex` completes, in a strip that begins at `start`.
fn completed_by(vertex: u32, start: u32) -> u32 {
    let so_far = vertex + 1 - start;
    return select(NO_PRIMITIVE, start | ((so_far - OUTPUT_CORNERS) << 16), so_far >= OUTPUT_CORNERS);
}

// Which emitted vertex is `corner` of the primitive at `place`.
fn emitted_corner(place: u32, corner: u32) -> u32 {
    let n = place >> 16;
    return (place & 0xffff) + select(n + corner, strip_triangle_corner(n, corner), OUTPUT_CORNERS == 3);
}

fn nth_place(count: u32, ends: array<bool, MOST_EMITTED>, n: u32) -> u32 {
    var start = 0u;
    var primitives = 0u;
    var found = NO_PRIMITIVE;
    for (var vertex = 0u; vertex < MOST_EMITTED; vertex++) {
        let place = completed_by(vertex, start);
        if vertex < count && place != NO_PRIMITIVE {
            if primitives == n { found = place; }
            primitives++;
        }
        if ends[vertex] { start = vertex + 1; }
    }
    return found;
}

// Without tessellation, an item's record holds the place of each primitive, and then the vertices.
fn emitted_address(item: u32, vertex: u32) -> u32 {
    return record_address(item) + MOST_EMITTED_PRIMITIVES + vertex * EMITTED_WORDS;
}

fn drawn_address(vertex: u32) -> u32 {
    let output = find_output(vertex / OUTPUT_CORNERS);
    let place = scratch[record_address(output.item) + output.primitive];
    return emitted_address(output.item, emitted_corner(place, vertex % OUTPUT_CORNERS));
}
