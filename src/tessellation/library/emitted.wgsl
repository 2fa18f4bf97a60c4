// The primitives in the strips that a geometry stage has emitted.
//
// Each is known by its *place*: twice its first vertex, plus 1 if it is at an odd position in its
// strip.

const NO_PRIMITIVE = 0xffffffffu;

// The place of the primitive that `vertex` completes, in a strip that begins at `start`.
fn completed_by(vertex: u32, start: u32) -> u32 {
    let so_far = vertex + 1 - start;
    let place = 2 * (vertex + 1 - OUTPUT_CORNERS) + (so_far - OUTPUT_CORNERS) % 2;
    return select(NO_PRIMITIVE, place, so_far >= OUTPUT_CORNERS);
}

// How many vertices `corner` of the primitive at `place` is behind its first.
fn corner_offset(place: u32, corner: u32) -> u32 {
    return select(corner, strip_triangle_offset(place, corner), OUTPUT_CORNERS == 3);
}

// Which emitted vertex that corner is.
fn emitted_corner(place: u32, corner: u32) -> u32 { return place / 2 + corner_offset(place, corner); }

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
// These places have the vertex's address for its number, and the guide lists them all in order.
fn emitted_address(item: u32, vertex: u32) -> u32 {
    return record_address(item) + MOST_EMITTED_PRIMITIVES + vertex * EMITTED_WORDS;
}

fn drawn_address(vertex: u32) -> u32 {
    let place = scratch[guide_address(vertex / OUTPUT_CORNERS)];
    return place / 2 + corner_offset(place, vertex % OUTPUT_CORNERS) * EMITTED_WORDS;
}
